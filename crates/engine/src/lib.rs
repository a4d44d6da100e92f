//! Grasp's use cases, each in one module with its SQL. Pages and commands are thin callers of
//! these functions, which take the caller's authority as an argument.
//!
//! Each paragraph of modules is a layer, and may use only those before it. `tests/layers.rs` holds
//! them to that.

mod error;
pub mod time;
pub mod token;

mod sealing;
mod word;
pub mod work;

pub mod model;

mod db;

mod recent;

mod context;
mod data_sets;

mod catalogue;
mod ledger;
pub mod pictures;

pub mod access;
mod corrections;
pub mod populations;
pub mod providers;
mod standing;
pub mod submissions;

pub mod activity;
pub mod calling;
mod removal;

pub mod accounts;
pub mod checking;
pub mod grading;
pub mod planning;
mod records;
pub mod recruiting;

pub mod attempts;
pub mod judging;
pub mod studies;

pub mod authoring;
pub mod backup;
pub mod data;
pub mod runs;

pub mod batches;
pub mod demo;
pub mod import;
pub mod results;

pub mod agreement;
pub mod erasing;
pub mod simulation;

pub mod export;
mod lifecycle;

pub use context::{Engine, Environment};
pub use db::Location;
pub use error::{Busy, Error, Result};
pub use word::Word;
pub(crate) use work::{Lane, in_background, off_thread};
pub use {drafts, figures, llm, quiz, stats, tables};
