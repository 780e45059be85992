//! A name that many replies in a row have, masked once for all of them.

use std::sync::Arc;

use crate::privacy::Policy;

const LONGEST: usize = 200;

#[derive(Default)]
pub struct SharedName {
    recorded: String,
    masked: Option<Arc<str>>,
}

impl SharedName {
    /// `None` for an empty name.
    pub fn share(&mut self, name: &str, policy: &Policy) -> Option<Arc<str>> {
        if self.recorded != name {
            self.recorded = name.into();
            self.masked = (!name.is_empty()).then(|| policy.mask_within(name, LONGEST).into());
        }
        self.masked.clone()
    }
}
