//! How runs are getting on, in a terminal or a log.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use anyhow::Result;
use engine::Engine;
use engine::runs::{self, Progress, Run, Spending, Status};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// How often progress is printed where there is no terminal to redraw.
const LOG_EVERY: Duration = Duration::from_secs(5);

/// Ends only if the database fails.
pub async fn show(engine: &Engine, all: &[Run]) -> Result<()> {
    let (bars, style) = (MultiProgress::new(), ProgressStyle::with_template("{bar:30} {msg}")?);
    let bar = |run: &Run| {
        bars.add(
            ProgressBar::new(run.plan.turns)
                .with_style(style.clone())
                .with_finish(ProgressFinish::AndClear),
        )
    };
    let bars = Vec::from_iter(all.iter().map(bar));
    let (mut logged_at, mut were_waiting) = (Instant::now(), Vec::new());
    let mut logged = vec![String::new(); all.len()];
    loop {
        let started = Instant::now();
        let mut now = runs::together(engine, &all[0]).await?;
        now.retain(|run| all.iter().any(|own| own.id == run.id));
        let are_waiting = Vec::from_iter(now.iter().map(|run| run.waiting.is_some()));
        let has_news = are_waiting.contains(&true) && are_waiting != were_waiting;
        let is_logged =
            !std::io::stderr().is_terminal() && (has_news || logged_at.elapsed() >= LOG_EVERY);
        for ((run, bar), logged) in now.iter().zip(&bars).zip(&mut logged) {
            let progress = runs::progress(engine, run).await?;
            let paused = run.pause_reason.as_ref().filter(|_| run.status == Status::Paused);
            let notes = paused.into_iter().chain(&progress.last_error).chain(&run.waiting);
            let notes = String::from_iter(notes.map(|note| format!("\n  {note}")));
            let message = format!("{}{}{notes}", name(run, all), describe(run, &progress));
            if is_logged && *logged != message {
                tell!("{} {message}", engine::time::iso_8601(engine.now()));
                logged.clone_from(&message);
                logged_at = Instant::now();
            }
            bar.set_position(progress.stored_turns);
            bar.set_message(message);
        }
        were_waiting = are_waiting;
        // Counting a very large run is slow, and must not crowd out the run itself.
        tokio::time::sleep(Duration::from_millis(250).max(started.elapsed() * 10)).await;
    }
}

/// What opens a line about one of several.
pub fn name(run: &Run, all: &[Run]) -> String {
    if all.len() > 1 { format!("Run {}, {}: ", run.id, run.plan.population) } else { String::new() }
}

pub fn describe(run: &Run, progress: &Progress) -> String {
    let Progress { stored_turns, finished_sessions, failed_sessions, truncated_turns, .. } =
        progress;
    let (turns, sessions) = (run.plan.turns, run.plan.sessions);
    format!(
        "{stored_turns}/{turns} answers ({truncated_turns} cut short), \
         {finished_sessions}/{sessions} sessions finished, {failed_sessions} failed"
    )
}

pub fn size(Spending { tokens, cost }: Spending) -> String {
    let cost = cost.map(|cost| format!(", costing {cost:.4}")).unwrap_or_default();
    format!("{} tokens in and {} out{cost}", tokens.input, tokens.output)
}
