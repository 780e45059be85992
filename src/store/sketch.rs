//! A summary of many named values, of fixed size, from which a few changes can be recovered.
//!
//! Each name falls in one bucket, which holds the sum of its values and the sum of each value
//! times its name. If one value in a bucket changes, the second sum moves by the first sum's move
//! times that name, which picks the name out.

use serde::{Deserialize, Serialize};

use crate::util::digest;

const BUCKETS: usize = 128;

/// Names and values are hashes. The order in which they are added does not matter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sketch(Vec<(u64, u64)>);

impl Default for Sketch {
    fn default() -> Self {
        Self(vec![(0, 0); BUCKETS])
    }
}

impl Sketch {
    pub fn add(&mut self, name: u64, value: u64) {
        let (sum, weighted) = &mut self.0[bucket(name)];
        *sum = sum.wrapping_add(value);
        *weighted = weighted.wrapping_add(value.wrapping_mul(name));
    }

    pub fn hash(&self) -> String {
        let sums = self.0.iter().flat_map(|(sum, _)| sum.to_le_bytes());
        digest::hex(sums.collect::<Vec<_>>())
    }

    /// Whether this name's value is known to differ. Two changes in one bucket hide each other.
    pub fn differs_at(&self, name: u64, other: &Self) -> bool {
        let (Some(new), Some(old)) = (self.0.get(bucket(name)), other.0.get(bucket(name))) else {
            return false;
        };
        let moved = new.0.wrapping_sub(old.0);
        moved != 0 && moved.wrapping_mul(name) == new.1.wrapping_sub(old.1)
    }
}

fn bucket(name: u64) -> usize {
    (name % BUCKETS as u64) as usize
}

#[test]
fn picks_out_what_was_changed_added_or_removed_among_thousands() {
    let name = |number: u32| digest::number(number.to_string());
    let value = |number: u32| digest::number(format!("value {number}"));
    let mut before = Sketch::default();
    let mut after = Sketch::default();
    for number in 0..5000 {
        before.add(name(number), value(number));
    }
    for number in (1..=5000).rev() {
        after.add(
            name(number),
            value(if number == 77 { 9999 } else { number }),
        );
    }
    let changed = (0..=5000).filter(|number| after.differs_at(name(*number), &before));
    assert_eq!(changed.collect::<Vec<_>>(), [0, 77, 5000]);
    assert_ne!(before.hash(), after.hash());
}
