//! Where and how a session was running.

use serde::{Deserialize, Serialize};

use super::{HostId, is_default};

macro_rules! context {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)*) => {
        /// Where and how an event happened. An absent field is unchanged or unknown.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        pub struct Context {
            $(
                $(#[$meta])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )*
        }

        impl Context {
            /// Takes on what `now` knows, and returns the fields that changed.
            pub fn advance(&mut self, now: &Context) -> Option<Box<Context>> {
                let mut changes = Context::default();
                $(if now.$field.is_some() && now.$field != self.$field {
                    self.$field.clone_from(&now.$field);
                    changes.$field.clone_from(&now.$field);
                })*
                (!is_default(&changes)).then(|| Box::new(changes))
            }

            /// Takes from `other` only what is not known yet.
            pub fn fill(&mut self, other: &Context) {
                $(if self.$field.is_none() {
                    self.$field.clone_from(&other.$field);
                })*
            }
        }
    };
}

context! {
    host: HostId,
    host_version: String,
    model: String,
    /// The permission mode.
    mode: String,
    cwd: String,
    /// The main checkout, which outlives a worktree.
    repository: String,
    branch: String,
    transcript_path: String,
    context_window: u64,
    /// Headless or scheduled: nobody was watching.
    unattended: bool,
    /// A member of a team of agents, which gets its work from another agent.
    teammate: bool,
}
