//! The built program, driven as its users drive it: by command line and over HTTP.

mod access;
mod answering;
mod api;
mod backups;
mod checkers;
mod commands;
mod crashes;
mod crowds;
mod erasing;
mod faults;
mod kills;
mod launches;
mod limits;
mod logs;
mod recruiting;
mod routes;
mod scripted;
mod secrets;
mod several_servers;
mod twice;
