//! One form, exactly as a model gets it. Nothing is stored or sent.

use engine::Error;
use engine::access::Permit;
use engine::attempts::{Script, ScriptLine};
use engine::llm::Speaker;
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{FigureView, Step, Verbatim, link};
use app::web::{Query, Reply, html, paths};

#[derive(Deserialize)]
pub struct Draw {
    seed: Option<u32>,
}

pub async fn show(
    permit: Permit,
    path: paths::AsModel,
    Query(Draw { seed }): Query<Draw>,
) -> Reply {
    let (definition, seed) = (&permit.study.definition, seed.unwrap_or(0));
    let form = definition.form(&path.form).map_err(|error| Error::NotFound(format!("{error}.")))?;
    let script = Script::draw(definition, form, u64::from(seed).into())?;
    let siblings = definition
        .forms
        .iter()
        .filter(|other| other.written_as == form.written_as && other.id != form.id);
    let siblings = Vec::from_iter(siblings.map(|other| {
        html! {
            <li>{link(format!("{}?seed={seed}", other.id), &other.id)}</li>
        }
    }));
    let turn = |title: &str, line: ScriptLine<'_>| {
        html! {
            <section class="turn">
                <p class="eyebrow">{title}</p>
                {line.picture.map(|figure| html! { <FigureView figure /> })}
                <Verbatim text=&line.text />
            </section>
        }
    };
    let opening = script.opening().into_iter().map(|line| {
        let title = match line.role {
            Speaker::System => "System prompt",
            Speaker::User => "Worked example",
            Speaker::Assistant => "Its solution, as the model’s own turn",
        };
        turn(title, line)
    });
    let questions = (1_u32..)
        .zip(&script.items)
        .map(|(position, item)| turn(&format!("Question {position}"), script.asking(item)));
    let as_student = paths::with_query(paths::Preview::to(path.study), [("form", &form.id)]);
    let body = html! {
        <h2>{format!("Form {}, as a model sees it", form.id)}</h2>
        <p class="muted">
            "Each question is one call, which also carries the turns before it and the model’s replies."
        </p>
        <div class="actions">
            <a class="button" href=format!("?seed={}", seed.wrapping_add(1))>"Draw it again"</a>
            <a class="button" href=as_student>"Preview as a student"</a>
        </div>
        {(!siblings.is_empty()).then(|| html! {
            <details><summary>"In other conditions"</summary><ul>{siblings}</ul></details>
        })}
        {opening.chain(questions).collect_view()}
    };
    Step::Design.page(&permit, body).reply()
}
