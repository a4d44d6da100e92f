//! The rows of the settings form that give a study its waves.

use engine::model::{Recruiting, Study, Wave};
use engine::time::Millis;
use leptos::prelude::*;

use crate::components::{Field, Select, options};
use app::web::{Fields, Html, html};

const MOST_WAVES: usize = 8;
const PARTS: [(&str, &str); 4] =
    [("name", "name"), ("opens_at", "opens"), ("closes_at", "closes"), ("forms", "form set")];

/// Each of a row's fields, with what the page calls it.
fn row(place: usize) -> [(String, String); 4] {
    PARTS.map(|(name, label)| {
        (format!("wave.{place}.{name}"), format!("Wave {}: {label}", place + 1))
    })
}

pub fn labels() -> impl Iterator<Item = (String, String)> {
    (0..MOST_WAVES).flat_map(row)
}

/// A row that is empty is no wave.
pub fn read(fields: &Fields, clock: &Recruiting) -> engine::Result<Vec<Wave>> {
    let (fields, mut waves) = (fields.tidied(), Vec::new());
    let time = |text: Option<&str>| text.map(|text| clock.read_time(text)).transpose();
    for place in 0..MOST_WAVES {
        let [name, opens, closes, forms] = row(place).map(|(name, _)| fields.get(&name));
        if name.or(opens).or(closes).is_some() {
            waves.push(Wave {
                name: name.unwrap_or_default().to_owned(),
                opens_at: time(opens)?,
                closes_at: time(closes)?,
                forms: forms.map(str::to_owned),
            });
        }
    }
    Ok(waves)
}

pub fn write(recruiting: &Recruiting, fields: &mut Fields) {
    let time = |time: Option<Millis>| time.map(|time| recruiting.written(time));
    for (place, wave) in recruiting.waves.iter().enumerate() {
        let values = [
            Some(wave.name.clone()),
            time(wave.opens_at),
            time(wave.closes_at),
            wave.forms.clone(),
        ];
        for ((name, _), value) in row(place).into_iter().zip(values) {
            fields.set(&name, value.unwrap_or_default());
        }
    }
}

pub fn fields(study: &Study, typed: &Fields) -> Html {
    let is_used = |place: &usize| row(*place).iter().any(|(name, _)| !typed.text(name).is_empty());
    let used = (0..MOST_WAVES).rfind(is_used).map_or(0, |last| last + 1);
    let sets = study.definition.form_sets();
    let wave = |place: usize| {
        let [name, opens, closes, forms] = &row(place);
        html! {
            <div class="pair wraps-early">
                <Field name=&name.0 label=name.1.as_str() typed />
                {match sets.len() > 1 {
                    true => html! {
                        <Select name=&forms.0 label=forms.1.as_str() none="The usual" options=options(&sets) chosen=typed.text(&forms.0) />
                    },
                    false => html! { <div></div> },
                }}
                <Field name=&opens.0 label=opens.1.as_str() kind="datetime-local" typed />
                <Field name=&closes.0 label=closes.1.as_str() kind="datetime-local" typed />
            </div>
        }
    };
    html! {
        <details class="ruled" open={used > 0}>
            <summary>"Waves, such as before and after teaching"</summary>
            <p class="hint">
                "Their times replace those above. One personal link serves them all, and results pair each person’s waves. "
                "Those who have taken part already are in the first."
            </p>
            {(0..(used + 1).clamp(2, MOST_WAVES)).map(wave).collect_view()}
        </details>
    }
}
