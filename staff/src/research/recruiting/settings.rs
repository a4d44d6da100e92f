use engine::access::Permit;
use engine::model::{GRACE, Recruiting, Study, time_zones};
use engine::time::Millis;
use engine::{Error, recruiting};
use leptos::prelude::*;
use serde::Deserialize;

use super::waves;
use crate::components::{Choice, Field, Hidden, Once, Suggestions, Tab, TextArea};
use app::web::{Confirmation, Fields, Html, Origin, Reply, Sent, go_to, html};

/// The hidden field with the settings that the page was opened on.
const SEEN: &str = "seen";
/// Each field, with what the page calls it.
const LABELS: [(&str, &str); 12] = [
    ("opens_at", "Opens"),
    ("closes_at", "Closes"),
    ("time_zone", "Time zone"),
    ("most_attempts", "Cap on attempts"),
    ("time_limit", "Time limit"),
    ("releases_scores", "Release scores"),
    ("needs_link", "By invitation only"),
    ("gives_completion_codes", "Give a completion code"),
    ("gives_codes_by_any_link", "Give it by any link"),
    ("prolific_code", "Prolific completion code"),
    ("offers_debrief", "Offer worked solutions"),
    ("debrief", "Debrief text"),
];
const GRACE_MINUTES: Millis = GRACE / 60_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct RecruitingForm {
    opens_at: Option<String>,
    closes_at: Option<String>,
    time_zone: String,
    most_attempts: Option<u32>,
    needs_link: Sent,
    gives_completion_codes: Sent,
    gives_codes_by_any_link: Sent,
    prolific_code: Option<String>,
    offers_debrief: Sent,
    releases_scores: Sent,
    time_limit: Option<u32>,
}

pub async fn save(permit: Permit, Origin(origin): Origin, mut typed: Fields) -> Reply {
    let (stored, here) = (&permit.study.recruiting, &Tab::Recruiting.path(&permit.study));
    let new = read(&typed).await;
    if let Ok(new @ Recruiting { closes_at: Some(time), .. }) = &new
        && *time <= permit.engine.now()
        && new.closes_at != stored.closes_at
        && !typed.is_confirmed()
    {
        let consequence = &format!(
            "The closing time, {}, has passed. Nobody can begin after it, and those who have \
             begun are cut off {GRACE_MINUTES} minutes after it.",
            new.readable(*time),
        );
        let (heading, yes) = ("Close the study now?", "Save, and close it");
        return Confirmation { heading, consequence, yes, back: here }.ask(&permit.account, &typed);
    }
    let seen = typed.get(SEEN).map(|seen| Fields::parse(seen.as_bytes()));
    let saved = match (new, &seen) {
        (Ok(new), Some(seen)) => recruiting::set(&permit, &new, Some(&read(seen).await?)).await,
        (Ok(new), None) => recruiting::set(&permit, &new, None).await,
        (Err(error), _) => Err(error),
    };
    let error = match (saved, seen) {
        (Ok(()), _) => return go_to(&format!("{here}?saved")),
        (Err(Error::Conflict(message)), Some(seen)) => {
            let changed = merge(&mut typed, &seen, &written(stored));
            Error::Conflict(format!("{message} {changed} Check the form, and save again."))
        }
        (Err(error), _) => error,
    };
    super::page(&permit, &origin, &typed, Some(error.into())).await
}

/// Brings what someone else has saved into the fields that this person left alone, and names it.
fn merge(own: &mut Fields, seen: &Fields, stored: &Fields) -> String {
    let value = |fields: &Fields, name: &str| fields.text(name).replace("\r\n", "\n");
    let mut changes = Vec::new();
    let labels = LABELS.map(|(name, label)| (name.to_owned(), label.to_owned()));
    for (name, label) in labels.into_iter().chain(waves::labels()) {
        let name = name.as_str();
        let theirs = value(stored, name);
        if theirs == value(seen, name) {
            continue;
        }
        let shown = match theirs.as_str() {
            "" => "cleared",
            _ if name == "debrief" => "rewritten",
            other => other,
        };
        changes.push(format!("“{label}” is now {shown}."));
        if value(own, name) == value(seen, name) {
            own.set(name, theirs);
        }
    }
    own.set(SEEN, stored.encoded());
    changes.join(" ")
}

pub fn who_gets_in(recruiting: &Recruiting) -> &'static str {
    match (recruiting.needs_link, &recruiting.prolific_code) {
        (false, _) => "Anyone with the study’s address can get in.",
        (true, None) => "Only those with a shared or a personal link can get in.",
        (true, Some(_)) => {
            "Those with a shared or a personal link can get in. So can anyone who adds Prolific’s \
             parameters to the study’s address, because Grasp cannot tell real ones from \
             made-up ones."
        }
    }
}

async fn read(fields: &Fields) -> engine::Result<Recruiting> {
    let form: RecruitingForm = fields.tidied().read().await?;
    let recruiting = Recruiting {
        time_zone: form.time_zone,
        most_attempts: form.most_attempts,
        needs_link: form.needs_link.0,
        gives_completion_codes: form.gives_completion_codes.0,
        gives_codes_by_any_link: form.gives_codes_by_any_link.0,
        prolific_code: form.prolific_code,
        offers_debrief: form.offers_debrief.0,
        releases_scores: form.releases_scores.0,
        time_limit: form.time_limit,
        debrief: fields.text("debrief").replace("\r\n", "\n"),
        ..Recruiting::default()
    };
    let time = |text: Option<String>| text.map(|text| recruiting.read_time(&text)).transpose();
    Ok(Recruiting {
        opens_at: time(form.opens_at)?,
        closes_at: time(form.closes_at)?,
        waves: waves::read(fields, &recruiting)?,
        ..recruiting
    })
}

fn written(recruiting: &Recruiting) -> Fields {
    let ticked = |is_set: bool| is_set.then(|| "on".to_owned());
    let values = [
        ("opens_at", recruiting.opens_at.map(|time| recruiting.written(time))),
        ("closes_at", recruiting.closes_at.map(|time| recruiting.written(time))),
        ("time_zone", Some(recruiting.time_zone.clone())),
        ("most_attempts", recruiting.most_attempts.map(|most| most.to_string())),
        ("needs_link", ticked(recruiting.needs_link)),
        ("gives_completion_codes", ticked(recruiting.gives_completion_codes)),
        ("gives_codes_by_any_link", ticked(recruiting.gives_codes_by_any_link)),
        ("prolific_code", recruiting.prolific_code.clone()),
        ("offers_debrief", ticked(recruiting.offers_debrief)),
        ("releases_scores", ticked(recruiting.releases_scores)),
        ("time_limit", recruiting.time_limit.map(|minutes| minutes.to_string())),
        ("debrief", Some(recruiting.debrief.clone())),
    ];
    let mut fields =
        Fields::of(values.into_iter().filter_map(|(name, value)| Some((name, value?))));
    waves::write(recruiting, &mut fields);
    fields
}

pub fn form(study: &Study, given: &Fields) -> Html {
    let (recruiting, stored) = (&study.recruiting, written(&study.recruiting));
    let typed = if given.get("time_zone").is_some() { given } else { &stored };
    let has_back_door = recruiting.needs_link && recruiting.prolific_code.is_some();
    let offers_any_link = study.has_personal_links || recruiting.gives_codes_by_any_link;
    let tick = |name: &str, title: &str, detail: &str| {
        html! {
            <Choice kind="checkbox" name checked=!typed.text(name).is_empty()
                label=html! { <strong>{title}</strong> " " <span class="muted">{detail}</span> } />
        }
    };
    let zones = time_zones().into_iter().map(|name| (name, String::new())).collect();
    html! {
        <form method="post" action=Tab::Recruiting.path(study)>
            <Once />
            <Hidden name=SEEN value=typed.get(SEEN).map_or_else(|| stored.encoded(), str::to_owned) />
            <h2>"When and who"</h2>
            <div class="pair wraps-early">
                <Field name="opens_at" label="Opens" kind="datetime-local" typed
                    hint="Open the study too, and it waits until then." />
                <Field name="closes_at" label="Closes" kind="datetime-local" typed
                    hint=format!("Those who have begun get {GRACE_MINUTES} minutes more.") />
                <Field name="time_zone" label="Time zone" typed list="time-zones"
                    hint="Such as Europe/Paris. Empty: UTC." />
                <Field name="most_attempts" label="Cap on attempts" kind="number" typed
                    hint="Abandoned and empty ones free their places." />
                <Field name="time_limit" label="Time limit" kind="number" typed hint="Minutes, from a person’s first question." />
            </div>
            {waves::fields(study, typed)}
            <Suggestions id="time-zones" values=zones />
            {tick("needs_link", "By invitation only.", "The open link takes nobody new.")}
            <p class=if has_back_door { "notice warning" } else { "hint" }>{who_gets_in(recruiting)}</p>
            <h2 class="later">"At the end"</h2>
            {tick("gives_completion_codes", "Give a completion code.",
                "It proves taking part, and shows nothing of the answers.")}
            {offers_any_link.then(|| tick("gives_codes_by_any_link", "Give it by any link.",
                "Otherwise only personal links earn one, each once."))}
            {tick("offers_debrief", "Offer worked solutions.",
                "People see them by their own link whenever the study is closed.")}
            {tick("releases_scores", "Release scores.",
                "People who have finished see their own, with the comments that graders marked for them.")}
            <div class="field spaced">
                <TextArea name="debrief" label="Debrief text" text=typed.text("debrief") rows=3
                    hint="Markdown, above the solutions." />
            </div>
            <Field name="prolific_code" label="Prolific completion code" typed
                hint="With one, anyone who comes with Prolific’s parameters gets in, \
                    and is sent back there on finishing." />
            <div class="actions"><button class="primary">"Save"</button></div>
        </form>
    }
}
