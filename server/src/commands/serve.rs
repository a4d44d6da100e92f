use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use app::web::{App, Site};
use engine::accounts::invitations;
use engine::model::Caller::Operator;
use engine::{Engine, access, checking, judging, runs, studies};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use url::Url;

use crate::assets;
use crate::cli::{Serve, Storage};
use crate::logging::LogFormat;

/// How long requests and model calls under way may take to end, once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(20);
const MOST_FILES: u64 = 65_536;
/// A whole class may connect in one moment.
const BACKLOG: u32 = 4096;

pub async fn serve(storage: &Storage, options: Serve, format: LogFormat) -> Result<()> {
    any_spawner::Executor::init_tokio()?;
    let site = Site {
        leptos: leptos::config::get_config_from_str(include_str!("../../../Leptos.toml"))?,
        asset_root: assets::ROOT.to_owned(),
        missing_browser_half: assets::MISSING_BROWSER_HALF,
        public_origin: options.public_url.as_deref().map(origin_of).transpose()?,
    };
    let address = options.addr.as_deref().unwrap_or("127.0.0.1:3000");
    let listener = listen(address).await.with_context(|| {
        format!("Cannot listen on {address}; choose another HOST:PORT with --addr")
    })?;
    // Listening for the signal begins here, before anyone is told that the server is up.
    let (stop, stopping) = watch::channel(false);
    let signal = tokio::spawn(async move {
        stop_requested().await;
        tracing::info!("stopping, once the requests and model calls under way are stored");
        stop.send_replace(true);
    });
    let stopped = || {
        let mut stopping = stopping.clone();
        async move { drop(stopping.wait_for(|is_stopping| *is_stopping).await) }
    };
    let served = storage
        .with_engine(async |engine| {
            studies::prepare_first_start(engine).await?;
            announce(engine, &site, &listener, format).await?;
            let mut runs = tokio::spawn(runs::supervise(engine.for_staff(), stopped()));
            let mut judge = tokio::spawn(judging::supervise(engine.for_staff(), stopped()));
            let background = [
                tokio::spawn(checking::supervise(engine.for_staff(), None)),
                tokio::spawn(engine.for_staff().tidy()),
                tokio::spawn(probe_sandbox(engine.clone())),
            ];
            let router = crate::router(App::new(engine.clone(), site));
            let serving = app::web::serve(listener, router, Box::pin(stopped()));
            tokio::select! {
                _ = async { tokio::join!(serving, &mut runs, &mut judge) } => {}
                () = async { stopped().await; tokio::time::sleep(DRAIN).await } => {
                    tracing::warn!("some requests or model calls did not end in time; the calls will be made again");
                }
            }
            background.iter().chain([&runs, &judge]).for_each(JoinHandle::abort);
            Ok(())
        })
        .await;
    signal.abort();
    served
}

async fn listen(address: &str) -> std::io::Result<TcpListener> {
    // Each student holds a connection, and many systems allow a process only 1,024 unless it asks.
    let _ = rlimit::increase_nofile_limit(MOST_FILES);
    let mut outcome = Err(std::io::ErrorKind::AddrNotAvailable.into());
    for address in tokio::net::lookup_host(address).await? {
        outcome = outcome.or_else(|_| {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            socket.set_reuseaddr(cfg!(unix))?;
            socket.bind(address)?;
            socket.listen(BACKLOG)
        });
    }
    outcome
}

async fn announce(
    engine: &Engine,
    site: &Site,
    listener: &TcpListener,
    format: LogFormat,
) -> Result<()> {
    let address = listener.local_addr()?;
    let own = if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    };
    if format == LogFormat::Json {
        tracing::info!(address = own, database = engine.database_name(), "listening");
        site.missing_browser_half.inspect(|warning| tracing::warn!("{warning}"));
        // This log is kept, so it must not hold the set-up link.
        if !engine::accounts::admin_exists(engine).await? {
            tracing::warn!(
                "there is no admin yet; add one with `grasp user add NAME --role admin`"
            );
        }
        return Ok(());
    }
    let origin = site.public_origin.as_ref().unwrap_or(&own);
    let mut lines = vec![format!("Grasp is listening on {own}, with {}.", engine.database_name())];
    lines.extend(site.missing_browser_half.map(|warning| format!("warning: {warning}")));
    for (study, _) in
        access::studies_of(engine, Operator).await?.iter().filter(|(study, _)| study.is_open())
    {
        lines.push(format!("Students take {} at {origin}/s/{0}", study.name));
    }
    if let Some(token) = invitations::set_up(engine).await? {
        lines.push(format!(
            "\nCreate the admin account with this one-time link:\n\n    {origin}/setup/{token}\n"
        ));
    }
    tell!("{}", lines.join("\n"));
    Ok(())
}

async fn probe_sandbox(engine: Engine) {
    let warn = |problem| tracing::warn!("{problem}. Until then, such answers go to a person.");
    if let Ok(Some(problem)) = checking::sandbox_problem(&engine).await {
        return warn(problem);
    }
    // After a restart a whole class reconnects, and the compilers would take a core from it.
    tokio::time::sleep(Duration::from_secs(60)).await;
    let findings = checking::findings(&engine, Operator).await.unwrap_or_default();
    findings.into_iter().filter_map(|finding| finding.problem).for_each(warn);
}

pub fn origin_of(public_url: &str) -> Result<String> {
    Url::parse(public_url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/")
        .map(|url| url.origin().ascii_serialization())
        .ok_or_else(|| {
            anyhow!(
                "--public-url must be an address without a path, such as https://quiz.example.edu."
            )
        })
}

/// Ctrl-C, or SIGTERM where there is one.
pub async fn stop_requested() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        tokio::select! {
            _ = terminate.recv() => return,
            Ok(()) = tokio::signal::ctrl_c() => return,
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
