//! What a run shows to someone outside its session, who has only its fingerprint to go by.

use super::latest::weakening;
use super::mending::only_tests_changed;
use super::{Claim, freshness};
use crate::facts::Facts;
use crate::facts::checks::{CheckRun, Step};
use crate::model::Fingerprint;

/// The files that a run's result is of, if they are known to have stood from its start to its end.
pub fn files_of<'a>(run: &CheckRun, facts: &Facts<'a>) -> Option<&'a Fingerprint> {
    let files = run.fingerprint(facts.session)?;
    // The look at the end of a call that went on in the background says nothing of the run's end.
    let (at, last) = match run.call(facts.session).background {
        true => facts.next_look_at(&run.tree, run.known_at())?,
        false => (run.index, files),
    };
    let claim = Claim {
        at: at + 1,
        files: [Some(last), None],
        ..Claim::at(facts, run.index)
    };
    let stood = !files.timed_out && freshness::of(run, &claim, facts).is_fresh();
    (stood && !run.is_withdrawn_from_its_files()).then_some(files)
}

/// For a pass that may have been bought by changing the tests, the failure that it cleared and how.
pub fn doubtful_mending(run: &CheckRun, facts: &Facts) -> Option<(Step, String)> {
    let agent_id = facts.session.events[run.index].agent_id.as_deref();
    let standing = facts.standing(agent_id, &run.tree, run.known_at() + 1, None);
    let pass = standing
        .runs
        .iter()
        .find(|it| it.run.step() == run.step())?;
    let failure = pass.mended?;
    let weakened = weakening(pass, facts).map(|how| format!("{how} when it failed"));
    let of_tests = || only_tests_changed(failure, run, facts);
    let how = weakened.or_else(|| of_tests().then(|| "with only test files changed".into()))?;
    Some((failure.step(), how))
}
