//! Recording a live session, one hook event at a time.

mod handler;
mod messages;
mod recorder;

pub use handler::handle;
