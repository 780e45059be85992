//! How much of its folder's checks of one kind a run took in.

use super::Observation;
use crate::util::string_enum;

string_enum! {
    pub enum Extent { Part, Unknown, Whole }
}

impl Observation {
    /// Whole only if nothing in its name, arguments, variables or summary can have left a part out.
    pub fn extent(&self) -> Extent {
        let check = &self.check;
        let is_named_part = (check.is_task() || check.script().is_some()) && !check.is_main_task();
        if is_named_part || self.tally().is_some_and(|tally| tally.left_out > 0) {
            Extent::Part
        } else {
            check.scope.extent()
        }
    }
}
