//! Recording a live session, one hook event at a time.

mod activity;
mod briefing;
mod catch_up;
mod handler;
mod lost;
mod messages;
mod own_call;
mod recorder;
mod turn_end;
mod turn_report;
mod unmarked;
mod unrecorded;
mod watch;

pub use handler::handle;
pub use lost::note_lost;
