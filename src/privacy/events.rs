//! Which fields of an event hold text, how long each may be, and which are content.
//!
//! The structs are taken apart without `..`, so a new field does not compile until it is decided
//! here how it is masked.

use super::fields::{EXCERPT, FieldMasker, NAME, SizeLimit};
use super::{Exclusions, Sensitive};
use crate::model::{
    ClosingClaim, Context, Event, EventKind, Exit, Fingerprint, Passage, PassageKind, Phase, Skill,
    Title, ToolCall,
};
use crate::shell::quoted;

// The most bytes kept of each kind of text.
const PATH: usize = 1000;
const COMMAND: usize = 4000;
const NOTE: usize = 2000;
const LOGGED_PROMPT: usize = 8 << 10;
const PROMPT: usize = 256 << 10;
/// The most paths kept of one call.
const PATHS: usize = 100;
const EXITS: usize = 32;
const SUBJECT: usize = 300;
const SUBJECTS: usize = 20;

impl Sensitive for Event {
    fn mask(&mut self, masker: &FieldMasker) {
        masker.ids(&mut self.agent_id);
        if let Some(context) = &mut self.context {
            context.mask(masker);
        }
        for fingerprint in self
            .fingerprint
            .iter_mut()
            .chain(&mut self.folder_fingerprint)
        {
            fingerprint.mask(masker);
        }
        match &mut self.kind {
            EventKind::SessionStart {
                commit,
                snapshot,
                source: _,
            } => masker.ids(commit.iter_mut().chain(snapshot)),
            EventKind::Prompt { text, via: _ } => match masker.size {
                SizeLimit::Log { .. } => masker.within(LOGGED_PROMPT, text),
                SizeLimit::Memory => masker.within(PROMPT, text),
            },
            EventKind::Tool(call) | EventKind::Check(call) => call.mask(masker),
            EventKind::Background {
                tool_use_id,
                outcome: _,
                exit_code: _,
                exits,
            } => {
                masker.ids([tool_use_id]);
                mask_exits(exits, masker);
            }
            EventKind::Skill(Skill {
                skill,
                hash,
                text_hash,
                possible_hashes: _,
            }) => {
                masker.within(NAME, [skill]);
                masker.ids(hash.iter_mut().chain(text_hash));
            }
            EventKind::Phase(phase) => mask_phase(phase, masker),
            EventKind::AgentStart { agent_type } => masker.within(NAME, agent_type),
            EventKind::SessionEnd { reason } => masker.within(NAME, reason),
            EventKind::Stop { text, claims } => {
                // The model's words are never stored.
                text.take_if(|_| masker.size != SizeLimit::Memory);
                masker.within(EXCERPT, text);
                mask_claims(claims, masker);
            }
            EventKind::AgentStop { claims } => mask_claims(claims, masker),
            EventKind::ApiError { error } => masker.within(EXCERPT, error),
            EventKind::FileChanged { path } => masker.within(PATH, path),
            EventKind::Handoff { path, action: _ } => masker.within(PATH, [path]),
            EventKind::Compact { trigger: _ }
            | EventKind::Lost { count: _ }
            | EventKind::Interrupt => {}
        }
    }

    fn drop_content(&mut self) {
        for fingerprint in self
            .fingerprint
            .iter_mut()
            .chain(&mut self.folder_fingerprint)
        {
            fingerprint.drop_content();
        }
        match &mut self.kind {
            EventKind::FileChanged { path } => *path = None,
            EventKind::Prompt { text, .. } => *text = None,
            EventKind::Stop { text, claims } => {
                *text = None;
                claims.iter_mut().for_each(drop_words);
            }
            EventKind::AgentStop { claims } => claims.iter_mut().for_each(drop_words),
            EventKind::ApiError { error } => *error = None,
            EventKind::Tool(call) | EventKind::Check(call) => call.drop_content(),
            EventKind::Background { exits, .. } => exits.clear(),
            EventKind::Phase(phase) => {
                phase.note = None;
                phase.task = None;
                phase.data.clear();
            }
            _ => {}
        }
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        self.cwd().is_some_and(|cwd| exclusions.covers(cwd))
            || self
                .call()
                .is_some_and(|call| exclusions.covers_call(call, self.cwd()))
    }
}

/// The texts of an event that a model wrote.
pub(super) fn words_of_model(kind: &mut EventKind) -> Vec<&mut String> {
    let (text, claims) = match kind {
        EventKind::Stop { text, claims } => (text.as_mut(), claims),
        EventKind::AgentStop { claims } => (None, claims),
        EventKind::Phase(phase) => return phase.note.iter_mut().chain(&mut phase.task).collect(),
        _ => return Vec::new(),
    };
    let quoted = (claims.iter_mut()).flat_map(|claim| {
        claim
            .quote
            .iter_mut()
            .chain(&mut claim.part)
            .chain(&mut claim.also)
    });
    quoted.chain(text).collect()
}

fn mask_claims(claims: &mut [ClosingClaim], masker: &FieldMasker) {
    for claim in claims {
        claim.quote.take_if(|_| masker.size != SizeLimit::Memory);
        masker.within(NAME, claim.part.iter_mut().chain(&mut claim.also));
        masker.within(EXCERPT, &mut claim.quote);
    }
}

fn drop_words(claim: &mut ClosingClaim) {
    claim.part = None;
    claim.also.clear();
    claim.quote = None;
}

impl Sensitive for Passage {
    fn mask(&mut self, masker: &FieldMasker) {
        let Passage {
            agent_id,
            call,
            kind,
            text,
            ts: _,
            origin: _,
        } = self;
        masker.ids(agent_id.iter_mut().chain(call));
        if let PassageKind::Diff { path } = kind {
            masker.within(PATH, [path]);
        }
        masker.whole([text]);
    }

    fn drop_content(&mut self) {
        self.text.clear();
    }

    /// A passage is excluded by where it was written: see [`super::Policy::load_passage`].
    fn is_excluded(&self, _: &Exclusions) -> bool {
        false
    }
}

impl Sensitive for Fingerprint {
    fn mask(&mut self, masker: &FieldMasker) {
        let Fingerprint {
            root,
            hash,
            prose,
            changed,
            before,
            changed_during,
            uncovered,
            head,
            uncommitted,
            rules: _,
            timed_out: _,
        } = self;
        masker.ids([prose, before, head].into_iter().flatten().chain([hash]));
        let most = masker.halved(PATHS);
        changed.truncate(most);
        // These lists are whole or absent, since a part of one would mislead.
        if changed_during.len() > most {
            changed_during.clear();
        }
        uncovered.take_if(|marks| marks.len() > 2 * most);
        *uncommitted = (uncommitted.take())
            .filter(|files| files.len() <= most)
            .map(|files| {
                let masked = files.into_iter().map(|(mut path, mut id)| {
                    masker.within(PATH, [&mut path]);
                    masker.ids(&mut id);
                    (path, id)
                });
                masked.collect()
            });
        masker.within(PATH, changed.iter_mut().chain(changed_during).chain([root]));
    }

    fn drop_content(&mut self) {
        self.changed.clear();
        self.changed_during.clear();
        self.uncommitted = None;
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        exclusions.covers(&self.root)
    }
}

fn mask_phase(phase: &mut Phase, masker: &FieldMasker) {
    let Phase {
        skill,
        phase,
        task,
        claimed_id,
        note,
        data,
        status: _,
        final_status: _,
        expect: _,
    } = phase;
    masker.within(NAME, [skill, phase, task, claimed_id].into_iter().flatten());
    masker.within(NOTE, note);
    masker.data(data);
}

fn mask_exits(exits: &mut Vec<Exit>, masker: &FieldMasker) {
    exits.truncate(masker.halved(EXITS));
    for exit in exits {
        let Exit {
            command,
            code: _,
            never_ran: _,
        } = exit;
        masker.within(COMMAND, [command]);
    }
}

impl Sensitive for ToolCall {
    fn mask(&mut self, masker: &FieldMasker) {
        let ToolCall {
            name,
            tool_use_id,
            script,
            task,
            command,
            path,
            paths,
            created,
            exits,
            target,
            workdir,
            user_words,
            error,
            summary,
            commit_subjects,
            receipts,
            script_calls,
            kind: _,
            outcome: _,
            exit_code: _,
            output_cut: _,
            hidden_failure: _,
            check_failed: _,
            duration_ms: _,
            script_writes: _,
            denied_by: _,
            background: _,
            logged_late: _,
            has_output: _,
            call_missing: _,
            names_excluded: _,
        } = self;
        masker.within(NAME, [name]);
        masker.answer(target.as_deref(), user_words);
        masker.ids(tool_use_id.iter_mut().chain(script).chain(task));
        // Quoted texts are cut first, so that the commands after them are kept.
        if let Some(long) = command.as_mut().filter(|line| line.len() > COMMAND) {
            *long = quoted::abridge(&masker.clean(long, 8 * COMMAND));
        }
        masker.within(COMMAND, command);
        paths.truncate(masker.halved(PATHS).max(1));
        masker.within(
            PATH,
            path.iter_mut().chain(paths).chain(target).chain(workdir),
        );
        created.truncate(masker.halved(PATHS).max(1));
        masker.within(PATH, created);
        mask_exits(exits, masker);
        masker.within(NOTE, user_words.iter_mut().chain(script_calls));
        masker.within(EXCERPT, error.iter_mut().chain(summary));
        commit_subjects.truncate(masker.halved(SUBJECTS));
        masker.within(SUBJECT, commit_subjects.iter_mut().chain(receipts));
    }

    fn drop_content(&mut self) {
        self.command = None;
        self.path = None;
        self.paths.clear();
        self.created.clear();
        self.exits.clear();
        self.target = None;
        self.user_words = None;
        self.error = None;
        self.summary = None;
        self.commit_subjects.clear();
        self.receipts.clear();
        self.script = None;
        self.script_calls = None;
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        exclusions.covers_call(self, None)
    }
}

impl Sensitive for Context {
    fn mask(&mut self, masker: &FieldMasker) {
        let Context {
            host_version,
            model,
            mode,
            branch,
            cwd,
            repository,
            transcript_path,
            host: _,
            context_window: _,
            unattended: _,
            teammate: _,
        } = self;
        masker.within(
            NAME,
            [host_version, model, mode, branch].into_iter().flatten(),
        );
        masker.within(
            PATH,
            [cwd, repository, transcript_path].into_iter().flatten(),
        );
    }

    /// Every field is metadata, so nothing is dropped.
    fn drop_content(&mut self) {}

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        let mut folders = self.cwd.iter().chain(&self.repository);
        folders.any(|folder| exclusions.covers(folder))
    }
}

impl Sensitive for Title {
    fn mask(&mut self, masker: &FieldMasker) {
        masker.within(EXCERPT, [&mut self.text]);
    }

    fn drop_content(&mut self) {
        self.text.clear();
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        exclusions.named_in(&self.text, None)
    }
}

impl<T: Sensitive> Sensitive for Vec<T> {
    fn mask(&mut self, masker: &FieldMasker) {
        self.iter_mut().for_each(|item| item.mask(masker));
    }

    fn drop_content(&mut self) {
        self.iter_mut().for_each(T::drop_content);
    }

    fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        self.iter().any(|item| item.is_excluded(exclusions))
    }
}
