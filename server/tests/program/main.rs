//! The built program, driven as its users drive it: by command line and over HTTP.

mod access;
mod answering;
mod api;
mod browser;
mod checkers;
mod commands;
mod crashes;
mod grasp;
mod recruiting;
mod secrets;
