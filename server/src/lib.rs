//! The `grasp` program: the server and the command line.

/// As `eprintln!`, which would panic halfway through a command if its reader, such as `head`, had gone.
macro_rules! tell {
    ($($message:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($message)*);
    }};
}

mod api;
mod assets;
mod cli;
mod commands;
mod logging;

use std::io::ErrorKind;
use std::process::ExitCode;

use app::web::{App, OtherRoutes};
use axum::Router;
use axum::routing::get;
use clap::Parser;

pub fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    cli.logging.start();
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

pub fn router(app: App) -> Router {
    let assets = Router::new().route(&format!("{}/{{*name}}", assets::ROOT), get(assets::serve));
    app::web::router(app, OtherRoutes { pages: staff::routes(), api: api::routes(), assets })
}

fn run(cli: cli::Cli) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(commands::dispatch(cli));
    // A check that is still under way has stored nothing, and will be made again.
    runtime.shutdown_background();
    outcome
}
