//! How far people get.

use engine::recruiting::{QuestionTurnout, Turnout};
use engine::studies::Study;
use engine::time::Millis;
use leptos::prelude::*;

use crate::components::{headline, row, table};

pub fn counts(study: &Study, turnout: &Turnout) -> AnyView {
    let of_cap =
        study.recruiting.most_attempts.map(|most| format!(" of {most}")).unwrap_or_default();
    let mut figures = vec![
        ("Started", format!("{}{of_cap}", turnout.started)),
        ("Finished", turnout.finished.to_string()),
        ("Under way", turnout.under_way.to_string()),
        ("Left", (turnout.started - turnout.finished - turnout.under_way).to_string()),
    ];
    figures.extend((study.withdrawn > 0).then(|| ("Withdrew", study.withdrawn.to_string())));
    headline(figures)
}

pub fn by_question(turnout: &Turnout) -> AnyView {
    let question_row = |found: &QuestionTurnout| {
        let counts =
            [found.reached, found.answered, found.left_here].map(|count| count.to_string());
        row(
            format!("{} (level {})", found.question, found.level),
            counts.into_iter().chain([found.median_time.map_or("–".into(), duration)]),
        )
    };
    let page_row = |name: &'static str, left: usize| {
        (left > 0).then(|| row(name, ["–".into(), "–".into(), left.to_string(), "–".into()]))
    };
    let rows: Vec<AnyView> = page_row("Before the questions", turnout.left_before_questions)
        .into_iter()
        .chain(turnout.questions.iter().map(question_row))
        .chain(page_row("The last page", turnout.left_at_last_page))
        .collect();
    (!rows.is_empty())
        .then(|| view! {
            <h2>"Drop-off and time"</h2>
            {table("Drop-off and time", ["Question", "Reached", "Answered", "Left here", "Median time"], rows)}
            <p class="hint">"Someone has left after three hours of silence, or once the study is closed. Times are of those who answered, without breaks of over 30 minutes."</p>
        })
        .into_any()
}

fn duration(time: Millis) -> String {
    match (time + 500) / 1000 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}
