use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use engine::access::Permit;
use engine::model::Caller::Operator;
use engine::model::RunId;
use engine::quiz::Conditions;
use engine::runs::{self, CostEstimate, NewRun, Progress, Run, Status, Tokens};
use engine::{Engine, Word, checking};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::serve::stop_requested;
use super::study::{permit, with_built_in};
use crate::cli::RunOptions;

/// How often progress is printed where there is no terminal to redraw.
const LOG_EVERY: Duration = Duration::from_secs(5);

pub async fn run(engine: &Engine, options: RunOptions) -> Result<()> {
    let RunOptions {
        study,
        mut new,
        conditions: pairs,
        dry_run,
        resume,
        newest_version,
        pause,
        cancel,
    } = options;
    let run = match [resume, pause, cancel].map(|id| id.map(RunId)) {
        [Some(id), ..] => {
            if newest_version {
                runs::update(engine, Operator, id).await?;
            }
            runs::resume(engine, Operator, id, new.pace(), new.api_key_env).await?
        }
        [_, Some(id), _] => return stopped(&runs::pause(engine, Operator, id).await?),
        [.., Some(id)] => return stopped(&runs::cancel(engine, Operator, id).await?),
        [None, None, None] => {
            new.conditions = conditions(pairs)?;
            let starting = async |permit: &Permit| start(permit, new, dry_run).await;
            let started =
                with_built_in(engine, &study.unwrap_or_default(), !dry_run, starting).await?;
            let Some(run) = started else { return Ok(()) };
            run
        }
    };
    carry_out(engine, run).await
}

/// `None` for a dry run.
async fn start(permit: &Permit, new: NewRun, dry_run: bool) -> Result<Option<Run>> {
    let estimate = runs::estimate(permit, new.clone()).await?;
    if dry_run {
        writeln!(std::io::stdout(), "{}", estimate_as_json(&estimate))?;
        return Ok(None);
    }
    let run = runs::start(permit, new).await?;
    let cost = estimate.prices.map(|prices| prices.of(estimate.likely));
    eprintln!("{} calls, of roughly {}.", estimate.calls, size(estimate.likely, cost));
    Ok(Some(run))
}

async fn carry_out(engine: &Engine, run: Run) -> Result<()> {
    let (id, plan) = (run.id, &run.plan);
    let items = plan.replay.as_ref().map_or_else(
        || format!("forms {}, seed {}", plan.forms, plan.seed),
        |people| format!("replaying {people}"),
    );
    eprintln!(
        "Run {id}: {} sessions of {} on {}, {items}.",
        plan.sessions, plan.settings.model, run.study
    );
    let study = permit(engine, &run.study).await?.study;
    if run.can_be_updated(&study) {
        eprintln!(
            "warning: This run asks version {} of the study, which is now at version {}. To give that to the \
             sessions that have not begun, stop it and add --newest-version to --resume.",
            run.study_version, study.version
        );
    }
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
        let permit = permit(engine, &run.study).await?;
        tokio::select! {
            checked = checking::finish_study(&permit) => checked?,
            () = stop_requested() => bail!("Checking was interrupted. A server, or `grasp run \
                --resume {id}`, goes on with it."),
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

fn stopped(run: &Run) -> Result<()> {
    eprintln!("Run {} is {}.", run.id, run.status.word());
    Ok(())
}

fn estimate_as_json(
    &CostEstimate { sessions, calls, likely, most, prices }: &CostEstimate,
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
        "{stored_turns}/{turns} answers ({truncated_turns} cut short), \
         {finished_sessions}/{sessions} sessions finished, {failed_sessions} failed"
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
