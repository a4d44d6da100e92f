use axum::extract::State;
use engine::Error;
use engine::access::{Role, authorize};
use engine::recruiting::{self, Recruiting};
use engine::studies::Study;
use leptos::prelude::*;

use crate::components::{CollectTab, Field, TextArea, hidden, once, suggestions, tick};
use crate::web::{App, Fields, Origin, Question, Reply, Segments, Staff, go_to};

/// The hidden field with the settings that the page was opened on.
const SEEN: &str = "seen";
/// Each field, with what the page calls it.
const LABELS: [(&str, &str); 10] = [
    ("opens_at", "Opens"),
    ("closes_at", "Closes"),
    ("time_zone", "Time zone"),
    ("most_attempts", "Cap on attempts"),
    ("needs_link", "By invitation only"),
    ("gives_completion_codes", "Give a completion code"),
    ("gives_codes_by_any_link", "Give it by any link"),
    ("prolific_code", "Prolific completion code"),
    ("offers_debrief", "Offer worked solutions"),
    ("debrief", "Debrief text"),
];

pub async fn save(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    mut fields: Fields,
) -> Reply {
    let (engine, caller, here) =
        (&app.engine, account.caller(), CollectTab::Recruiting.path(&study));
    let stored = authorize(engine, caller, &study, Role::Researcher).await?.recruiting;
    if let Ok(new @ Recruiting { closes_at: Some(time), .. }) = read(&fields)
        && time <= engine.now()
        && new.closes_at != stored.closes_at
        && !fields.is_confirmed()
    {
        let question = Question {
            heading: "Close the study now?".into(),
            consequence: format!(
                "The closing time, {}, has passed. Nobody can begin after it, and those who have begun are cut off {} minutes after it.",
                new.readable(time),
                recruiting::GRACE / 60_000
            ),
            yes: "Save, and close it",
            back: here,
        };
        return question.ask(account, fields);
    }
    let seen = fields.get(SEEN).map(|seen| Fields::parse(seen.as_bytes()));
    let saved = async {
        let seen = seen.as_ref().map(read).transpose()?;
        recruiting::set(engine, caller, &study, &read(&fields)?, seen.as_ref()).await
    };
    let error = match (saved.await, seen) {
        (Ok(()), _) => return go_to(&format!("{here}?saved")),
        (Err(Error::Conflict(message)), Some(seen)) => {
            let changed = merge(&mut fields, &seen, &written(&stored));
            Error::Conflict(format!("{message} {changed} Check the form, and save again."))
        }
        (Err(error), _) => error,
    };
    super::page(&app, account, &study, origin, fields, Some(error.into())).await
}

/// Brings what someone else has saved into the fields that this person left alone, and names it.
fn merge(own: &mut Fields, seen: &Fields, stored: &Fields) -> String {
    let value = |fields: &Fields, name| fields.text(name).replace("\r\n", "\n");
    let mut changes = Vec::new();
    for (name, label) in LABELS {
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
            "Those with a shared or a personal link can get in. So can anyone who adds Prolific’s parameters to the study’s address, because Grasp cannot tell real ones from made-up ones."
        }
    }
}

fn read(fields: &Fields) -> engine::Result<Recruiting> {
    let recruiting = Recruiting {
        time_zone: fields.optional("time_zone").unwrap_or_default(),
        most_attempts: fields.number("most_attempts")?,
        needs_link: fields.optional("needs_link").is_some(),
        gives_completion_codes: fields.optional("gives_completion_codes").is_some(),
        gives_codes_by_any_link: fields.optional("gives_codes_by_any_link").is_some(),
        prolific_code: fields.optional("prolific_code"),
        offers_debrief: fields.optional("offers_debrief").is_some(),
        debrief: fields.text("debrief").replace("\r\n", "\n"),
        ..Recruiting::default()
    };
    let time = |name| fields.optional(name).map(|text| recruiting.read_time(&text)).transpose();
    Ok(Recruiting { opens_at: time("opens_at")?, closes_at: time("closes_at")?, ..recruiting })
}

fn written(recruiting: &Recruiting) -> Fields {
    let (mut fields, ticked) = (Fields::default(), |is_set: bool| is_set.then(|| "on".to_owned()));
    for (name, value) in [
        ("opens_at", recruiting.opens_at.map(|time| recruiting.written(time))),
        ("closes_at", recruiting.closes_at.map(|time| recruiting.written(time))),
        ("time_zone", Some(recruiting.time_zone.clone())),
        ("most_attempts", recruiting.most_attempts.map(|most| most.to_string())),
        ("needs_link", ticked(recruiting.needs_link)),
        ("gives_completion_codes", ticked(recruiting.gives_completion_codes)),
        ("gives_codes_by_any_link", ticked(recruiting.gives_codes_by_any_link)),
        ("prolific_code", recruiting.prolific_code.clone()),
        ("offers_debrief", ticked(recruiting.offers_debrief)),
        ("debrief", Some(recruiting.debrief.clone())),
    ] {
        value.into_iter().for_each(|value| fields.set(name, value));
    }
    fields
}

pub fn form(study: &Study, given: &Fields) -> AnyView {
    let fields =
        if given.get("time_zone").is_some() { given.clone() } else { written(&study.recruiting) };
    let seen = fields.optional(SEEN).unwrap_or_else(|| written(&study.recruiting).encoded());
    let closing_hint =
        format!("Those who have begun get {} minutes more.", recruiting::GRACE / 60_000);
    let has_back_door = study.recruiting.needs_link && study.recruiting.prolific_code.is_some();
    let offers_any_link = study.has_personal_links || study.recruiting.gives_codes_by_any_link;
    let ticked = |name, title, detail| tick(name, title, detail, fields.optional(name).is_some());
    view! {
        <form method="post" action=CollectTab::Recruiting.path(&study.name)>
            {once()}
            {hidden(SEEN, seen)}
            <h2>"When and who"</h2>
            <div class="pair wraps-early">
                <Field name="opens_at" label="Opens" kind="datetime-local" value=fields.text("opens_at") hint="Open the study too, and it waits until then." />
                <Field name="closes_at" label="Closes" kind="datetime-local" value=fields.text("closes_at") hint=closing_hint />
                <Field name="time_zone" label="Time zone" value=fields.text("time_zone") list="time-zones" hint="Such as Europe/Paris. Empty: UTC." />
                <Field name="most_attempts" label="Cap on attempts" kind="number" value=fields.text("most_attempts") hint="Abandoned and empty ones free their places." />
            </div>
            {suggestions("time-zones", recruiting::time_zones().into_iter().map(|name| (name, None)).collect())}
            {ticked("needs_link", "By invitation only.", "The open link takes nobody new.")}
            <p class=if has_back_door { "notice warning" } else { "hint" }>{who_gets_in(&study.recruiting)}</p>
            <h2 class="later">"At the end"</h2>
            {ticked("gives_completion_codes", "Give a completion code.", "It proves taking part, and shows nothing of the answers.")}
            {offers_any_link.then(|| ticked("gives_codes_by_any_link", "Give it by any link.", "Otherwise only personal links earn one, each once."))}
            {ticked("offers_debrief", "Offer worked solutions.", "People see them by their own link whenever the study is closed.")}
            <div class="field spaced"><TextArea name="debrief" label="Debrief text" text=fields.text("debrief") rows=3 hint="Markdown, above the solutions." /></div>
            <Field name="prolific_code" label="Prolific completion code" value=fields.text("prolific_code") hint="With one, anyone who comes with Prolific’s parameters gets in, and is sent back there on finishing." />
            <div class="actions"><button class="primary">"Save"</button></div>
        </form>
    }
    .into_any()
}
