//! Shared set-up for property tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same cases on every run and machine.
pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 256,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Bytes spliced from a format's own fragments and noise, which reach deeper than noise alone.
pub fn spliced(fragments: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        6 => prop::sample::select(fragments).prop_map(|fragment| fragment.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..6),
        1 => any::<char>().prop_map(|c| c.to_string().into_bytes()),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

pub fn spliced_text(fragments: &'static [&'static str]) -> impl Strategy<Value = String> {
    spliced(fragments).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
