//! One rule for text that is not saved yet. A draft remembers the version that it was typed over,
//! and is dropped only once the server holds its text or its author has chosen another.
//!
//! `Saved::after` is the server's half, and `Editor` a page's. Neither does any I/O.

mod editor;
mod result;
mod saved;

pub use editor::{Choice, Draft, Editor, Reply, Rival, Served, Shelf};
pub use result::{BETWEEN_CHOICES, joined, parted};
pub use saved::{Edit, Saved, fingerprint};
