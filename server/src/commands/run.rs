use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use engine::access::Caller::Operator;
use engine::providers::Choice;
use engine::quiz::Conditions;
use engine::runs::{self, Estimate, Pace, Progress, Request, Run, Status, Tokens};
use engine::{Engine, checking};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::serve::stop_requested;
use super::study::{add_if_built_in, with_remedy};
use crate::cli::{self, NewRun};

/// How often progress is printed where there is no terminal to redraw.
const LOG_EVERY: Duration = Duration::from_secs(5);

pub async fn run(engine: &Engine, options: cli::Run) -> Result<()> {
    let cli::Run {
        resume,
        pause,
        cancel,
        api_key_env,
        concurrency,
        calls_per_minute,
        spending_cap,
        new,
    } = options;
    let pace = Pace { concurrency, calls_per_minute, spending_cap };
    let run = match (resume, pause, cancel) {
        (Some(id), ..) => runs::resume(engine, Operator, id, pace, api_key_env).await?,
        (_, Some(id), _) => {
            return stopped(engine, id, runs::pause(engine, Operator, id).await).await;
        }
        (.., Some(id)) => {
            return stopped(engine, id, runs::cancel(engine, Operator, id).await).await;
        }
        (None, None, None) => {
            let (study, is_dry) = (new.study.clone().unwrap_or_default(), new.dry_run);
            let request = request(new, pace, api_key_env)?;
            add_if_built_in(engine, &study).await?;
            let estimate = runs::estimate(engine, Operator, &study, request.clone())
                .await
                .map_err(with_remedy)?;
            if is_dry {
                return Ok(writeln!(std::io::stdout(), "{}", estimate_as_json(&estimate))?);
            }
            let run = runs::start(engine, Operator, &study, request).await?;
            eprintln!(
                "{} calls, of roughly {}.",
                estimate.calls,
                size(estimate.likely, estimate.prices.map(|prices| prices.of(estimate.likely)))
            );
            run
        }
    };
    let (id, plan) = (run.id, &run.plan);
    let items = plan.replay.as_ref().map_or_else(
        || format!("forms {}, seed {}", plan.forms, plan.seed),
        |people| format!("replaying {people}"),
    );
    eprintln!(
        "Run {id}: {} sessions of {} on {}, {items}.",
        plan.sessions, plan.settings.model, run.study
    );
    eprintln!("If it stops, go on with `grasp run --resume {id}`.");

    // Answers are checked while the next calls are waited for. The task ends with the command.
    tokio::spawn(checking::supervise(engine.clone()));
    let bar =
        ProgressBar::new(plan.turns).with_style(ProgressStyle::with_template("{bar:30} {msg}")?);
    let ended = tokio::select! {
        ended = runs::drive(engine, &run) => ended,
        failed = show_progress(engine, &run, &bar) => failed,
        () = stop_requested() => Ok(run.clone()),
    };
    bar.finish_and_clear();
    let run = ended?;
    let progress = runs::progress(engine, &run).await?;
    eprintln!("{}", describe(&run, &progress));
    if run.tokens.input > 0 {
        eprintln!(
            "It has used {}{}.",
            if run.estimated_calls > 0 { "roughly " } else { "" },
            size(run.tokens, run.cost())
        );
    }
    if let Some(notice) = &run.notice {
        eprintln!("warning: {notice}");
    }
    if run.status != Status::Running && progress.stored_turns > 0 {
        eprintln!("Running the checkers.");
        tokio::select! {
            checked = checking::finish_study(engine, Operator, &run.study) => checked?,
            () = stop_requested() => bail!("Checking was interrupted. A server, or `grasp run --resume {id}`, goes on with it."),
        }
    }
    report(&run, &progress)
}

pub fn conditions(pairs: Vec<(String, String)>) -> Result<Conditions> {
    let given = pairs.len();
    let conditions = Conditions::from_iter(pairs);
    ensure!(
        conditions.len() == given,
        "--condition names one condition twice. Leave it out to get all of its values."
    );
    Ok(conditions)
}

async fn stopped(engine: &Engine, id: i64, outcome: engine::Result<()>) -> Result<()> {
    outcome?;
    eprintln!("Run {id} is {}.", runs::find(engine, Operator, id).await?.status.word());
    Ok(())
}

fn request(new: NewRun, pace: Pace, api_key_env: Option<String>) -> Result<Request> {
    Ok(Request {
        model: new.model.unwrap_or_default(),
        sessions: new.sessions.unwrap_or_default(),
        replay: new.replay,
        repeats: new.repeats,
        samples: new.samples,
        provider: Choice { provider: new.provider, base_url: new.base_url, api_key_env },
        population: new.population,
        seed: new.seed,
        temperature: new.temperature,
        max_tokens: new.max_tokens,
        reasoning_effort: new.reasoning_effort,
        forms: new.forms,
        conditions: conditions(new.conditions)?,
        input_price: new.input_price,
        output_price: new.output_price,
        pace,
    })
}

fn estimate_as_json(
    &Estimate { sessions, calls, likely, most, prices }: &Estimate,
) -> serde_json::Value {
    json!({
        "sessions": sessions, "calls": calls, "input_tokens": likely.input, "output_tokens": likely.output,
        "cost": prices.map(|prices| prices.of(likely)),
        "most_cost": prices.zip(most).map(|(prices, most)| prices.of(most)),
    })
}

fn size(tokens: Tokens, cost: Option<f64>) -> String {
    let cost = cost.map(|cost| format!(", costing {cost:.4}")).unwrap_or_default();
    format!("{} tokens in and {} out{cost}", tokens.input, tokens.output)
}

/// Ends only if the database fails.
async fn show_progress<T>(engine: &Engine, run: &Run, bar: &ProgressBar) -> engine::Result<T> {
    let mut logged_at = Instant::now();
    loop {
        let started = Instant::now();
        let progress = runs::progress(engine, run).await?;
        bar.set_position(progress.stored_turns);
        bar.set_message(describe(run, &progress));
        if !std::io::stderr().is_terminal() && logged_at.elapsed() >= LOG_EVERY {
            eprintln!("{}", describe(run, &progress));
            logged_at = Instant::now();
        }
        // Counting a very large run is slow, and must not crowd out the run itself.
        tokio::time::sleep(Duration::from_millis(250).max(started.elapsed() * 10)).await;
    }
}

fn describe(run: &Run, progress: &Progress) -> String {
    let Progress { stored_turns, finished_sessions, failed_sessions, truncated_turns, .. } =
        progress;
    let (turns, sessions) = (run.plan.turns, run.plan.sessions);
    format!(
        "{stored_turns}/{turns} answers ({truncated_turns} cut short), {finished_sessions}/{sessions} sessions finished, {failed_sessions} failed"
    )
}

fn report(run: &Run, progress: &Progress) -> Result<()> {
    let resume = format!("`grasp run --resume {}`", run.id);
    match (run.status, &progress.last_error) {
        (Status::Running, _) => {
            bail!("The run was interrupted. What it stored is kept; go on with {resume}.")
        }
        (Status::Paused, _) => bail!(
            "The run is paused. {} Then go on with {resume}.",
            run.pause_reason.as_deref().unwrap_or_default()
        ),
        (Status::Cancelled, _) => bail!("The run was cancelled. What it stored is kept."),
        (Status::Finished, Some(cause)) => bail!(
            "{} of the sessions stopped at a failed call. {cause} Retry them with {resume}.",
            progress.failed_sessions
        ),
        (Status::Finished, None) => {
            eprintln!("Finished. Grade what the checkers left at /studies/{}/grade.", run.study);
            Ok(())
        }
    }
}
