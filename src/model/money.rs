//! Amounts of money.

use std::fmt;

use serde::{Deserialize, Serialize};

/// US dollars. They are held as whole billionths, so a sum is the same in any order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Usd(u64);

const BILLION: f64 = 1e9;

impl Usd {
    /// An amount that a host wrote down. Hosts write 0 where they have no price.
    pub fn recorded(dollars: f64) -> Option<Self> {
        (dollars.is_finite() && dollars > 0.0).then(|| dollars.into())
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    pub fn midpoint(self, other: Self) -> Self {
        Self(self.0.midpoint(other.0))
    }
}

impl From<f64> for Usd {
    fn from(dollars: f64) -> Self {
        Self((dollars * BILLION + 0.5) as u64)
    }
}

impl From<Usd> for f64 {
    fn from(usd: Usd) -> Self {
        usd.0 as f64 / BILLION
    }
}

impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match f64::from(*self) {
            dollars if dollars > 0.0 && dollars < 0.005 => f.write_str("<$0.01"),
            dollars => write!(f, "${dollars:.2}"),
        }
    }
}
