//! How far a run is, beside those that were started with it.

use engine::Engine;
use engine::runs::{self, Progress, Run, Spending, Status};
use leptos::prelude::*;

use crate::components::{Badge, Headline, Notice, Table, count, link, money, row, thousands};
use app::web::{Html, html, paths, rendered};

/// The runs that were started together, oldest first.
pub struct Launch(Vec<(Run, Progress)>);

impl Launch {
    pub async fn of(engine: &Engine, run: &Run) -> engine::Result<Self> {
        let mut all = Vec::new();
        for run in runs::together(engine, run).await? {
            let progress = runs::progress(engine, &run).await?;
            all.push((run, progress));
        }
        Ok(Self(all))
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.0.iter().map(|(run, _)| run)
    }

    pub fn find(&self, run: &Run) -> Option<&(Run, Progress)> {
        self.0.iter().find(|(own, _)| own.id == run.id)
    }

    /// That run if there is something to do about it, and otherwise any other for which there is.
    pub fn most_pressing(&self, run: &Run) -> Option<&(Run, Progress)> {
        let is_open = |(run, progress): &&(Run, Progress)| match run.status {
            _ if run.is_set_aside => false,
            Status::Running | Status::Paused => true,
            Status::Finished => progress.failed_sessions > 0,
            Status::Cancelled => false,
        };
        let own = self.find(run);
        own.into_iter().chain(&self.0).find(is_open).or(own)
    }

    pub fn moving(&self) -> usize {
        self.runs().filter(|run| run.is_moving()).count()
    }

    pub fn has_several(&self) -> bool {
        self.0.len() > 1
    }

    pub fn meter(&self) -> Html {
        let sum = |part: fn(&Run, &Progress) -> u64| {
            self.0.iter().map(|(run, own)| part(run, own)).sum::<u64>()
        };
        let (stored, turns) = (sum(|_, own| own.stored_turns), sum(|run, _| run.plan.turns));
        let (finished, sessions) =
            (sum(|_, own| own.finished_sessions), sum(|run, _| run.plan.sessions));
        let mut figures = vec![
            ("Answers stored", format!("{stored} of {turns}")),
            ("Sessions finished", format!("{finished} of {sessions}")),
            ("Sessions failed", sum(|_, own| own.failed_sessions).to_string()),
            ("Answers cut short", sum(|_, own| own.truncated_turns).to_string()),
        ];
        let Spending { tokens, cost } =
            self.runs().map(Run::spent).fold(Spending::NOTHING, Spending::and);
        let cap = self
            .runs()
            .filter(|run| run.status != Status::Cancelled)
            .find_map(|run| run.plan.limits.spending_cap);
        figures.extend(cost.map(|cost| ("Spent", spent(cost, cap))));
        let mut used =
            format!("{} tokens in and {} out.", thousands(tokens.input), thousands(tokens.output));
        if let estimated @ 1.. = sum(|run, _| run.estimated_calls) {
            used += &format!(
                " The provider gave no count for {}, so those are estimated.",
                count(estimated, "call")
            );
        }
        html! {
            <progress value=stored max=turns aria-label="Answers stored"></progress>
            <Headline figures />
            {(tokens.input > 0).then(|| html! { <p class="hint">{used}</p> })}
            {self.has_several().then(|| self.table())}
            {self.runs().map(|run| self.notices(run)).collect_view()}
        }
    }

    fn table(&self) -> Html {
        let run_row = |(run, progress): &(Run, Progress)| {
            let cells = [
                status_badge(run, progress),
                rendered(format!("{} of {}", progress.stored_turns, run.plan.turns)),
                rendered(run.spent().cost.map_or("–".to_owned(), money)),
            ];
            row(
                link(paths::OneRun::to(run.id), format!("Run {}: {}", run.id, run.plan.population)),
                cells,
            )
        };
        html! {
            <Table label="Runs that were started together" columns=&["Run", "State", "Answers", "Spent"]
                rows=self.0.iter().map(run_row).collect() />
        }
    }

    fn notices(&self, run: &Run) -> Html {
        let name =
            if self.has_several() { format!("{}: ", run.plan.population) } else { String::new() };
        let waiting = run
            .waiting
            .iter()
            .map(|text| html! { <p class="notice">{format!("{name}{text}")}</p> });
        let paused =
            run.pause_reason.as_deref().filter(|_| self.has_several() && self.moving() > 0);
        let notices = run.notice.iter().flat_map(|all| all.lines()).chain(paused);
        let notices =
            notices.map(|text| html! { <Notice tone="warning" text=format!("{name}{text}") /> });
        rendered((waiting.collect_view(), notices.collect_view()))
    }
}

pub fn spent(cost: f64, cap: Option<f64>) -> String {
    money(cost) + &cap.map(|cap| format!(" of {}", money(cap))).unwrap_or_default()
}

pub fn status_badge(run: &Run, progress: &Progress) -> Html {
    let failed = format!("{} failed", progress.failed_sessions);
    let (tone, text) = match run.status {
        _ if run.is_set_aside => ("warning", "Set aside"),
        Status::Running if run.is_interrupted => ("warning", "Interrupted"),
        Status::Running => ("", "Running"),
        Status::Paused => ("warning", "Paused"),
        Status::Cancelled => ("", "Cancelled"),
        Status::Finished if progress.failed_sessions > 0 => ("warning", failed.as_str()),
        Status::Finished => ("good", "Finished"),
    };
    html! { <Badge text tone /> }
}
