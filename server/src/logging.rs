//! The log, on standard error. It takes nothing from libraries, which may quote what they send.

use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Logging")]
pub struct Logging {
    /// With json, each line of a server's log is one object
    #[arg(long, global = true, value_enum, value_name = "FORMAT", env = "GRASP_LOG_FORMAT")]
    #[arg(default_value_t = LogFormat::Text)]
    pub log_format: LogFormat,
    /// Also log each request's route, status and time
    #[arg(long, global = true, env = "GRASP_LOG_REQUESTS", value_parser = clap::builder::BoolishValueParser::new())]
    log_requests: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl Logging {
    pub fn start(self) {
        let own = Targets::new()
            .with_targets(["grasp", "staff", "app", "engine"].map(|name| (name, Level::INFO)));
        let wanted =
            own.with_target("request", if self.log_requests { Level::INFO } else { Level::WARN });
        let lines =
            tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        // A full disk under the log must not fail a request.
        let lines = lines.log_internal_errors(false);
        let log = tracing_subscriber::registry().with(wanted);
        match self.log_format {
            LogFormat::Text => log.with(lines).init(),
            LogFormat::Json => log.with(lines.json().flatten_event(true)).init(),
        }
    }
}
