//! Bubblewrap exists only on Linux.

use std::io;
use std::path::PathBuf;
use std::process::Child;

pub fn spawn(_: &str, _: &[PathBuf]) -> io::Result<Child> {
    Err(io::Error::other("it needs Linux"))
}
