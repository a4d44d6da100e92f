//! Which key does what.

use engine::grading::Sheet;
use engine::model::Duty;
use engine::quiz::{ScalePoint, Tag};
use leptos::prelude::*;

use app::web::{Html, html};

/// Every letter but those of Comment, Flag, Rendered (M), Return, Skip, Undo and Yes to the hint.
const FREE_LETTERS: &str = "qwetiopadghjklzxvbn";

pub struct Keys {
    pub tags: Vec<Option<char>>,
    free: Vec<char>,
}

impl Keys {
    /// Each tag gets the first free letter of its name.
    pub fn new(tags: &[Tag]) -> Self {
        let mut free: Vec<char> = FREE_LETTERS.chars().collect();
        let mut take = |tag: &Tag| {
            let own = tag
                .id
                .to_lowercase()
                .chars()
                .find_map(|letter| free.iter().position(|&key| key == letter));
            (!free.is_empty()).then(|| free.remove(own.unwrap_or(0)))
        };
        Self { tags: tags.iter().map(&mut take).collect(), free }
    }

    /// A digit gives only the score that it names, so any other score gets a letter.
    pub fn of_points(&self, points: &[ScalePoint]) -> Vec<Option<char>> {
        let mut letters = self.free.iter().copied();
        points
            .iter()
            .map(|point| point.score.to_string().parse().ok().or_else(|| letters.next()))
            .collect()
    }
}

/// The key's cap beside what it does. It shows once the keys work.
pub fn key_cap(key: Option<char>) -> Option<Html> {
    key.map(
        |key| html! { <kbd class="scripted" aria-hidden="true">{key.to_ascii_uppercase()}</kbd> },
    )
}

pub fn key_list(sheet: &Sheet) -> Html {
    let tags = &sheet.study.definition.tags;
    let fixed = |key: &str, act: &str| (key.to_owned(), act.to_owned());
    let mut rows = vec![
        fixed("0 1 2", "On a scale: give the score beside that key, and move on"),
        fixed("1 2 3", "On axes: tick or untick that axis"),
        fixed("Enter", "On axes: save, and move on"),
    ];
    let tag_keys = tags.iter().zip(Keys::new(tags).tags);
    rows.extend(tag_keys.filter_map(|(tag, key)| {
        Some((key?.to_uppercase().to_string(), format!("Tag it as {}", tag.id)))
    }));
    rows.extend([
        fixed("Y", "Give the score that the checker suggests, if it does"),
        fixed("C", "Write a comment; Esc leaves the box"),
        match sheet.duty {
            Duty::Grade => fixed("F", "Flag it for the researcher, with your comment"),
            Duty::Adjudicate => {
                fixed("R", "Return a flagged answer to its grader, with your comment")
            }
        },
        fixed("S", "Skip; it comes back at the end"),
        fixed("U", "Undo your steps since this page opened"),
        fixed("M", "Show answers rendered, or as typed"),
        fixed("?", "Show this list"),
    ]);
    let row = |(keys, act): (String, String)| {
        let caps = keys.split(' ').map(|key| html! { <kbd>{key.to_owned()}</kbd> }).collect_view();
        html! { <div><dt>{caps}</dt><dd>{act}</dd></div> }
    };
    html! {
        <dialog aria-labelledby="keys-title">
            <h2 id="keys-title">"Keys"</h2>
            <dl class="keys">{rows.into_iter().map(row).collect_view()}</dl>
            <form method="dialog" class="actions">
                <button class="primary">"Close"</button>
                <label class="inline"><input type="checkbox" id="use-keys" checked />"Use these keys"</label>
            </form>
        </dialog>
    }
}
