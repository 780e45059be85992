//! A check that went from failing to passing with no change but to its tests.

use std::collections::BTreeSet;

use crate::facts::Facts;
use crate::facts::checks::CheckRun;
use crate::shell::effects::is_test_file;

pub fn only_tests_changed(failure: &CheckRun, pass: &CheckRun, facts: &Facts) -> bool {
    let are_tests =
        |files: BTreeSet<&str>| !files.is_empty() && files.into_iter().all(is_test_file);
    pass.seen_before(usize::MAX).ran_tests()
        && files_changed(failure, pass, facts).is_some_and(are_tests)
}

/// `None` unless they are all known.
fn files_changed<'f>(
    from: &CheckRun,
    to: &CheckRun,
    facts: &'f Facts,
) -> Option<BTreeSet<&'f str>> {
    let mut files = BTreeSet::new();
    let edits = facts.edits_in(&to.tree, from.step(), to.index + 1);
    for edit in edits.filter(|edit| edit.step <= to.step()) {
        if edit.files.is_empty() {
            return None;
        }
        files.extend(edit.files_that_matter(&to.tree, facts.settings));
    }
    let looks = from.fingerprint(facts.session);
    if let Some((then, now)) = looks.zip(to.fingerprint(facts.session)) {
        if then.head == now.head && then.is_comparable_with(now) {
            files.extend(then.differences(now.uncommitted.as_ref()?)?);
        } else {
            // A commit came between them. Each look names a few of the files that it found changed.
            for (_, look) in facts.looks_at(&to.tree, from.index, to.index + 1) {
                files.extend(look.all_changed()?.iter().map(String::as_str));
            }
        }
    }
    Some(files)
}
