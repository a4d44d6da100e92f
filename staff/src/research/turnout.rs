//! How far people get.

use engine::model::Study;
use engine::recruiting::{PositionTurnout, Turnout};
use engine::time::Millis;
use leptos::prelude::*;

use crate::components::{Headline, Table, or_dash, row};
use app::web::{Html, html, rendered};

pub fn counts(study: &Study, turnout: &Turnout) -> Html {
    let mut figures = vec![
        ("Started", turnout.started.to_string()),
        ("Finished", turnout.finished.to_string()),
        ("Under way", turnout.under_way.to_string()),
        ("Left", turnout.left.to_string()),
    ];
    figures.extend((study.withdrawn > 0).then(|| ("Withdrew", study.withdrawn.to_string())));
    figures.extend(study.recruiting.most_attempts.map(|most| ("Cap", most.to_string())));
    html! { <Headline figures /> }
}

pub fn by_position(turnout: &Turnout) -> Html {
    let page_row =
        |name: &str, left: usize| (left > 0).then(|| row(name, ["–", "–", &left.to_string(), "–"]));
    let rows: Vec<Html> = page_row("Before the questions", turnout.left_before_questions)
        .into_iter()
        .chain(turnout.positions.iter().map(question_row))
        .chain(page_row("The last page", turnout.left_at_last_page))
        .collect();
    rendered((!rows.is_empty()).then(|| html! {
        <h2>"Drop-off and time"</h2>
        <Table label="Drop-off and time" columns=&["Page", "Reached", "Answered", "Left here", "Median time"] rows />
        <p class="hint">
            "These count people. Someone has left after three hours of silence, or once the study is closed. "
            "Times are of those who answered, without breaks of over 30 minutes."
        </p>
    }))
}

fn question_row(found: &PositionTurnout) -> Html {
    let counts = [found.reached, found.answered, found.left_here].map(|count| count.to_string());
    let levels: Vec<&str> = found.levels.iter().map(String::as_str).collect();
    let level = match levels.len() {
        1 | 2 => format!(" (level {})", levels.join(" or ")),
        _ => String::new(),
    };
    row(
        format!("Question {}{level}", found.position),
        counts.into_iter().chain([or_dash(found.median_time, duration)]),
    )
}

fn duration(time: Millis) -> String {
    match (time + 500) / 1000 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}
