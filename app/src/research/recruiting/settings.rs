use axum::extract::State;
use engine::recruiting::{self, Recruiting};
use engine::studies::Study;
use leptos::prelude::*;

use crate::components::{CollectTab, Field, TextArea, suggestions, tick};
use crate::web::{App, Fields, Origin, Reply, Segments, Staff, go_to};

pub async fn save(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    fields: Fields,
) -> Reply {
    let saved =
        async { recruiting::set(&app.engine, account.caller(), &study, &read(&fields)?).await };
    match saved.await {
        Ok(()) => go_to(&format!("{}?saved", CollectTab::Recruiting.path(&study))),
        Err(error) => super::page(&app, account, &study, origin, fields, Some(error.into())).await,
    }
}

fn read(fields: &Fields) -> engine::Result<Recruiting> {
    let recruiting = Recruiting {
        time_zone: fields.optional("time_zone").unwrap_or_default(),
        most_attempts: fields.number("most_attempts")?,
        needs_link: fields.get("needs_link").is_some(),
        gives_completion_codes: fields.get("gives_completion_codes").is_some(),
        prolific_code: fields.optional("prolific_code"),
        offers_debrief: fields.get("offers_debrief").is_some(),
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
    let ticked = |name, title, detail| tick(name, title, detail, fields.get(name).is_some());
    view! {
        <form method="post" action=CollectTab::Recruiting.path(&study.name)>
            <h2>"When and who"</h2>
            <div class="pair wraps-early">
                <Field name="opens_at" label="Opens" kind="datetime-local" value=fields.text("opens_at") hint="Open the study too, and it waits until then." />
                <Field name="closes_at" label="Closes" kind="datetime-local" value=fields.text("closes_at") hint="Nothing is saved after this." />
                <Field name="time_zone" label="Time zone" value=fields.text("time_zone") list="time-zones" hint="Such as Europe/Paris. Empty: UTC." />
                <Field name="most_attempts" label="Cap on attempts" kind="number" value=fields.text("most_attempts") hint="It counts everyone who consents." />
            </div>
            {suggestions("time-zones", recruiting::time_zones().into_iter().map(|name| (name, None)).collect())}
            {ticked("needs_link", "By invitation only.", "The open link takes nobody new.")}
            <h2 class="later">"At the end"</h2>
            {ticked("gives_completion_codes", "Give a completion code.", "It proves taking part, and cannot be tied to answers.")}
            {ticked("offers_debrief", "Offer worked solutions.", "People see them by their own link whenever the study is closed.")}
            <div class="field spaced"><TextArea name="debrief" label="Debrief text" text=fields.text("debrief") rows=3 hint="Markdown, above the solutions." /></div>
            <Field name="prolific_code" label="Prolific completion code" value=fields.text("prolific_code") hint="With one, people from Prolific are sent back there when they finish." />
            <div class="actions"><button class="primary">"Save"</button></div>
        </form>
    }
    .into_any()
}
