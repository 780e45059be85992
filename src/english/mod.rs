//! Every rule about words. Only English is understood.

pub mod claims;
