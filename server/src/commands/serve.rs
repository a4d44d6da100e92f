use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use app::web::{App, Site};
use engine::access::Caller::Operator;
use engine::accounts::invitations;
use engine::{Engine, checking, judging, runs, studies};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use url::Url;

use crate::cli::{Serve, Storage};
use crate::{assets, http};

/// How long requests under way may take to end, once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(10);

pub async fn serve(storage: &Storage, options: Serve) -> Result<()> {
    any_spawner::Executor::init_tokio()?;
    let site = Site {
        leptos: leptos::config::get_config_from_str(include_str!("../../../Leptos.toml"))?,
        asset_root: assets::ROOT.to_owned(),
        missing_browser_half: assets::MISSING_BROWSER_HALF,
        public_origin: options.public_url.as_deref().map(origin_of).transpose()?,
    };
    let address = options.addr.as_deref().unwrap_or("127.0.0.1:3000");
    let listener = TcpListener::bind(address).await.with_context(|| {
        format!("Cannot listen on {address}; choose another HOST:PORT with --addr")
    })?;
    storage
        .with_engine(async |engine| {
            studies::prepare_first_start(engine).await?;
            announce(engine, &site, &listener).await?;
            let background = [
                tokio::spawn(runs::supervise(engine.clone())),
                tokio::spawn(checking::supervise(engine.clone())),
                tokio::spawn(judging::supervise(engine.clone())),
                tokio::spawn(engine::import::uploads::expire(engine.clone())),
tokio::spawn(probe_sandbox(engine.clone())),
            ];
            let router = http::router(App { engine: engine.clone(), site: Arc::new(site) });
            tokio::select! {
                served = axum::serve(listener, router).with_graceful_shutdown(stop_requested()) => served?,
                () = async { stop_requested().await; tokio::time::sleep(DRAIN).await } => {}
            }
            background.iter().for_each(JoinHandle::abort);
            Ok(())
        })
        .await
}

async fn announce(engine: &Engine, site: &Site, listener: &TcpListener) -> Result<()> {
    let address = listener.local_addr()?;
    let own = if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    };
    let origin = site.public_origin.as_ref().unwrap_or(&own);
    let mut lines = vec![format!("Grasp is listening on {own}, with {}.", engine.database_name())];
    lines.extend(site.missing_browser_half.map(|warning| format!("warning: {warning}")));
    for (study, _) in
        studies::list(engine, Operator).await?.iter().filter(|(study, _)| study.is_open)
    {
        lines.push(format!("Students take {} at {origin}/s/{0}", study.name));
    }
    if let Some(token) = invitations::set_up(engine).await? {
        lines.push(format!(
            "\nCreate the admin account with this one-time link:\n\n    {origin}/setup/{token}\n"
        ));
    }
    eprintln!("{}", lines.join("\n"));
    Ok(())
}

async fn probe_sandbox(engine: Engine) {
    let findings = checking::findings(&engine, Operator).await.unwrap_or_default();
    for problem in findings.into_iter().filter_map(|finding| finding.problem) {
        eprintln!("warning: {problem}. Until then, such answers go to a person.");
    }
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
