//! Recording a live session, one hook event at a time.

mod handler;
mod messages;
mod recorder;
mod turn_end;

pub use handler::handle;
