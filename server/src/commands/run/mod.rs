mod options;
mod progress;

pub use options::RunOptions;

use std::io::Write;

use anyhow::{Result, bail, ensure};
use engine::access::Permit;
use engine::model::Caller::Operator;
use engine::model::RunId;
use engine::quiz::Conditions;
use engine::results::counted;
use engine::runs::{self, CostEstimate, NewRun, Plan, Progress, Run, Spending, Status};
use engine::{Engine, Word, checking};
use futures::future::try_join_all;
use serde_json::json;

use super::serve::stop_requested;
use super::study::{permit, with_built_in};
use progress::{describe, name, size};

pub async fn run(engine: &Engine, mut options: RunOptions) -> Result<()> {
    let pace = options.pace.pace();
    let all = match [options.resume, options.pause, options.cancel].map(|id| id.map(RunId)) {
        [Some(id), ..] => {
            if options.newest_version {
                runs::update(engine, Operator, id).await?;
            }
            let run =
                runs::resume(engine, Operator, id, pace, options.models.api_key_env()?).await?;
            let mut all = runs::together(engine, &run).await?;
            all.retain(|run| run.status != Status::Cancelled && !run.is_set_aside);
            all
        }
        [_, Some(id), _] => {
            return stopped(engine, &runs::pause(engine, Operator, id).await?).await;
        }
        [.., Some(id)] => return stopped(engine, &runs::cancel(engine, Operator, id).await?).await,
        [None, None, None] => {
            options.new.conditions = conditions(options.conditions)?;
            let requests = options.models.requests(&options.new, pace)?;
            let starting = async |permit: &Permit| start(permit, requests, options.dry_run).await;
            with_built_in(engine, &options.study.unwrap_or_default(), !options.dry_run, starting)
                .await?
        }
    };
    if all.is_empty() { Ok(()) } else { carry_out(engine, &all).await }
}

/// A dry run starts none.
async fn start(permit: &Permit, requests: Vec<NewRun>, dry_run: bool) -> Result<Vec<Run>> {
    let estimate = runs::estimate(permit, requests.clone()).await?;
    if dry_run {
        writeln!(std::io::stdout(), "{}", estimate_as_json(&estimate))?;
        return Ok(Vec::new());
    }
    let all = runs::start(permit, requests).await?;
    let most = estimate.most.and_then(|most| most.cost);
    let most =
        most.map(|most| format!(" If every reply reaches its limit, that becomes {most:.4}."));
    tell!(
        "{} calls, of roughly {}.{}",
        estimate.calls,
        size(estimate.likely),
        most.unwrap_or_default()
    );
    Ok(all)
}

async fn carry_out(engine: &Engine, all: &[Run]) -> Result<()> {
    let study = permit(engine, &all[0].study).await?.study;
    for Run { id, plan, .. } in all {
        let items = plan.replay.as_ref().map_or_else(
            || format!("forms {}, seed {}", plan.forms, plan.seed),
            |people| format!("replaying {people}"),
        );
        let (sessions, model) = (counted(plan.sessions, "session"), &plan.settings.model);
        tell!("Run {id}: {sessions} of {model} on {}, {items}, {}.", study.name, settings(plan));
    }
    if let Some(run) = all.iter().find(|run| run.can_be_updated(&study)) {
        tell!(
            "warning: This run asks version {} of the study, which is now at version {}. To give that to the \
             sessions that have not begun, stop it and add --newest-version to --resume.",
            run.study_version,
            study.version
        );
    }
    let cap = all[0].plan.limits.spending_cap;
    cap.inspect(|cap| tell!("The spending cap is {cap}."));
    tell!("If it stops, go on with `grasp run --resume {}`.", all[0].id);

    // Answers are checked while the next calls are waited for. The task ends with the command.
    tokio::spawn(checking::supervise(engine.clone(), Some(all[0].study_id)));
    tokio::select! {
        ended = try_join_all(all.iter().map(|run| runs::drive(engine, run))) => drop(ended?),
        failed = progress::show(engine, all) => failed?,
        stopped = interruption(engine, &all[0]) => stopped?,
    }
    let mut ended = runs::together(engine, &all[0]).await?;
    ended.retain(|run| all.iter().any(|own| own.id == run.id));
    conclude(engine, &ended).await
}

/// Under a cap, calls that are dropped count at their worst case, so it first lets them end.
async fn interruption(engine: &Engine, run: &Run) -> Result<()> {
    stop_requested().await;
    if run.plan.limits.spending_cap.is_some() {
        runs::pause(engine, Operator, run.id).await?;
        tell!(
            "Pausing once the calls under way have ended. Press Ctrl-C again to drop them, which counts them at their worst case."
        );
        stop_requested().await;
    }
    Ok(())
}

fn settings(plan: &Plan) -> String {
    let (settings, prices) = (&plan.settings, plan.limits.prices);
    let parts = [
        Some(format!("at {}", plan.route.base_url)),
        settings.temperature.map(|temperature| format!("temperature {temperature}")),
        settings.max_tokens.map(|limit| format!("token limit {limit}")),
        settings.reasoning_effort.as_ref().map(|effort| format!("effort {effort}")),
        prices.map(|prices| format!("prices {} and {}", prices.input, prices.output)),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

async fn conclude(engine: &Engine, all: &[Run]) -> Result<()> {
    let launch = runs::together(engine, &all[0]).await?;
    let spent = launch.iter().map(Run::spent).fold(Spending::NOTHING, Spending::and);
    let mut problems = Vec::new();
    for run in all {
        let progress = runs::progress(engine, run).await?;
        tell!("{}{}", name(run, all), describe(run, &progress));
        for notice in run.notice.iter().flat_map(|notices| notices.lines()) {
            tell!("warning: {notice}");
        }
        problems.extend(problem(run, &progress).map(|problem| name(run, all) + &problem));
    }
    if spent.tokens.input > 0 {
        let is_estimated = all.iter().any(|run| run.estimated_calls > 0);
        tell!("It has used {}{}.", if is_estimated { "roughly " } else { "" }, size(spent));
        if all.iter().all(|run| run.status != Status::Running) {
            tell!("Running the checkers.");
            let permit = permit(engine, &all[0].study).await?;
            tokio::select! {
                checked = checking::finish_study(&permit) => checked?,
                () = stop_requested() => bail!(
                    "Checking was interrupted. A server, or `grasp run --resume {}`, goes on with it.",
                    all[0].id
                ),
            }
        }
    }
    ensure!(problems.is_empty(), problems.join("\n"));
    tell!("Finished. Grade what the checkers left at /studies/{}/grade.", all[0].study);
    Ok(())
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

async fn stopped(engine: &Engine, run: &Run) -> Result<()> {
    for run in runs::together(engine, run).await? {
        tell!("Run {} is {}.", run.id, run.status.word());
    }
    Ok(())
}

fn estimate_as_json(
    &CostEstimate { sessions, calls, likely, most }: &CostEstimate,
) -> serde_json::Value {
    json!({
        "sessions": sessions, "calls": calls,
        "input_tokens": likely.tokens.input, "output_tokens": likely.tokens.output,
        "cost": likely.cost, "most_cost": most.and_then(|most| most.cost),
    })
}

fn problem(run: &Run, progress: &Progress) -> Option<String> {
    let resume = format!("`grasp run --resume {}`", run.id);
    Some(match run.status {
        Status::Running => {
            format!("The run was interrupted. What it stored is kept; go on with {resume}.")
        }
        Status::Paused => format!(
            "The run is paused. {} To go on with this run, use {resume}.",
            run.pause_reason.as_deref().unwrap_or_default()
        ),
        Status::Cancelled => "The run was cancelled. What it stored is kept.".to_owned(),
        Status::Finished => format!(
            "{} of the sessions stopped at a failed call. {} Retry them with {resume}.",
            progress.failed_sessions,
            progress.last_error.as_ref()?
        ),
    })
}
