//! One form, exactly as a model gets it. Nothing is stored or sent.

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::llm;
use engine::runs::Script;
use leptos::prelude::*;

use crate::components::{Step, link, study_page, verbatim};
use crate::web::{App, Query, Reply, Segments, Staff};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, form)): Segments<(String, String)>,
    Query(query): Query,
) -> Reply {
    let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let seed: u32 = query.number("seed")?.unwrap_or(0);
    let found = study
        .definition
        .form(&form)
        .map_err(|error| engine::Error::NotFound(format!("{error}.")))?;
    let script = Script::draw(&study.definition, found, u64::from(seed).into())?;
    let siblings = study
        .definition
        .forms
        .iter()
        .filter(|other| other.written_as == found.written_as && other.id != found.id);
    let siblings: Vec<String> = siblings.map(|other| other.id.clone()).collect();
    let name = study.name.clone();
    let body = move || {
        let turn = |title: String, text: String| view! { <section class="turn"><p class="eyebrow">{title}</p>{verbatim(text)}</section> };
        let opening = script.opening().into_iter().map(|message| {
            let title = match message.role {
                llm::Role::System => "System prompt",
                llm::Role::User => "Worked example",
                llm::Role::Assistant => "Its solution, as the model’s own turn",
            };
            turn(title.to_owned(), message.content)
        });
        view! {
            <h2>{format!("Form {form}, as a model sees it")}</h2>
            <p class="muted">"Each question is one call, which also carries the turns before it and the model’s replies."</p>
            <div class="actions">
                <a class="button" href=format!("?seed={}", seed.wrapping_add(1))>"Draw it again"</a>
                <a class="button" href=format!("/preview/{name}/new?form={form}")>"Preview as a student"</a>
            </div>
            {(!siblings.is_empty()).then(|| view! {
                <details>
                    <summary>"In other conditions"</summary>
                    <ul>{siblings.into_iter().map(|id| view! { <li>{link(format!("{id}?seed={seed}"), id.clone())}</li> }).collect_view()}</ul>
                </details>
            })}
            {opening.collect_view()}
            {(1..).zip(&script.items).map(|(position, item): (u32, _)| turn(format!("Question {position}"), item.text())).collect_view()}
        }
    };
    study_page(account, &study, Step::Design, body).reply()
}
