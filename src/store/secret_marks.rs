//! The marks of the secrets that a session has shown, which one process leaves for the next.

use std::io::Write;

use crate::config::Paths;
use crate::model::SessionId;
use crate::privacy::Policy;
use crate::privacy::masker::Mark;
use crate::store::error_log::or_note;
use crate::util::files;

/// Most sessions have none.
pub fn load(paths: &Paths, id: &SessionId) -> Vec<Mark> {
    let bytes = files::read(&paths.secret_marks(id)).unwrap_or_default();
    bytes.as_chunks().0.iter().copied().map(Mark).collect()
}

/// Adds those that the policy has learnt. One append is whole, so no lock is needed.
pub fn save(paths: &Paths, id: &SessionId, policy: &Policy) {
    let mut new = policy.known_secrets();
    if !new.is_empty() {
        let stored = load(paths, id);
        new.retain(|mark| !stored.contains(mark));
    }
    if !new.is_empty() {
        let bytes = Vec::from_iter(new.iter().flat_map(|mark| mark.0));
        let file = files::create(&paths.secret_marks(id), files::options().append(true));
        or_note(
            paths,
            file.and_then(|mut it| it.write_all(&bytes))
                .map_err(Into::into),
        );
    }
}
