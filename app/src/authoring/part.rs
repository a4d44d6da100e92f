//! Editing, adding and removing one part of a study.

use axum::extract::State;
use engine::access::{Account, Role, authorize};
use engine::authoring::{self, Edit};
use engine::quiz::edit::{Part, Values};
use leptos::prelude::*;

use super::fields;
use crate::components::{Field, Step, hidden, once, posed, reference, study_page};
use crate::web::{App, Fields, Problem, Query, Question, Reply, Segments, Staff, Upload, go_to};

/// `id` is empty for a part that is to be added.
pub fn edit_path(study: &str, kind: &str, id: &str) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).append_pair("id", id).finish();
    format!(
        "/studies/{study}/edit/{kind}{}",
        if id.is_empty() { String::new() } else { format!("?{query}") }
    )
}

pub fn versioning_note() -> AnyView {
    view! { <p class="hint">"Once a study has attempts, saving makes a new version. Earlier answers keep the wording that was shown."</p> }.into_any()
}

fn part_of<'a>(kind: &str, id: &'a str) -> Result<Part<'a>, Problem> {
    Ok(match kind {
        "basics" => Part::Basics,
        "level" => Part::Level(id),
        "question" => Part::Question(id),
        "rubric" => Part::Rubric(id),
        "form" => Part::Form(id),
        _ => return Err(Problem::no_such_page()),
    })
}

type Place = Segments<(String, String)>;

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, kind)): Place,
    Query(query): Query,
) -> Reply {
    page(&app, account, (&study, &kind), query, None).await
}

pub async fn save(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, kind)): Place,
    Upload { fields, file }: Upload,
) -> Reply {
    let id = fields.text("id").trim().to_owned();
    let values: Values =
        fields.pairs().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    let edit = Edit { values: &values, image: file.as_deref(), base: &fields.text("base") };
    match authoring::save(&app.engine, account.caller(), &study, part_of(&kind, &id)?, edit).await {
        Ok(_) if fields.get("stay").is_some() => {
            go_to(&format!("{}&saved#as-asked", edit_path(&study, &kind, &id)))
        }
        Ok(_) => go_to(&format!("{}?saved", Step::Design.path(&study))),
        Err(error) => {
            let mut problem = Problem::from(error);
            problem.message.extend(file.map(|_| " (Choose the image again, too.)"));
            page(&app, account, (&study, &kind), fields, Some(problem)).await
        }
    }
}

pub async fn remove(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, kind)): Place,
    fields: Fields,
) -> Reply {
    let id = fields.text("id");
    authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    if !fields.is_confirmed() {
        let question = Question {
            heading: format!("Remove the {kind} {id}?"),
            consequence: "Answers that were given already stay. To have it back, you would have to write it again.".into(),
            yes: "Remove it",
            back: edit_path(&study, &kind, &id),
        };
        return question.ask(account, fields);
    }
    match authoring::remove(&app.engine, account.caller(), &study, part_of(&kind, &id)?).await {
        Ok(_) => go_to(&format!("{}?saved", Step::Design.path(&study))),
        Err(error) => page(&app, account, (&study, &kind), fields, Some(error.into())).await,
    }
}

/// `given` is the address's query, or with a problem what was sent.
async fn page(
    app: &App,
    account: Account,
    (study, kind): (&str, &str),
    given: Fields,
    problem: Option<Problem>,
) -> Reply {
    let id = if given.get("is_new").is_some() { String::new() } else { given.text("id") };
    let opened = authoring::open(&app.engine, account.caller(), study, part_of(kind, &id)?).await?;
    let (study, is_new) = (opened.study.clone(), opened.values.is_none());
    let mut values = opened.values.unwrap_or_default();
    values.extend(
        given
            .pairs()
            .filter(|_| is_new || problem.is_some())
            .map(|(name, value)| (name.to_owned(), value.to_owned())),
    );
    let example = study
        .definition
        .examples()
        .map_err(engine::Error::from)?
        .into_iter()
        .find(|item| kind == "question" && item.question == id);
    let (kind, message) =
        (kind.to_owned(), problem.as_ref().map(|problem| problem.message.clone()));
    let body = move || {
        let (name, definition) = (&opened.study.name, &opened.study.definition);
        let (title, own_fields) = match kind.as_str() {
            "basics" => {
                ("Title, consent and instructions".to_owned(), fields::basics(definition, &values))
            }
            "level" => (format!("Level {id}"), fields::level(&values)),
            "question" => (format!("Question {id}"), fields::question(definition, &id, &values)),
            "rubric" => (format!("Rubric {id}"), fields::rubric(&values)),
            _ => (format!("Form {id}"), fields::form(definition, &values)),
        };
        let naming = match is_new {
            true => view! { {hidden("is_new", "true")} <Field name="id" label="Id" value=given.text("id") hint=fields::id_hint(&kind) required=true /> }.into_any(),
            false => hidden("id", id.clone()),
        };
        let action = edit_path(name, &kind, "");
        view! {
            <h2>{if is_new { format!("New {kind}") } else { title }}</h2>
            {message.map(|message| view! { <p class="notice error" role="alert">{format!("Not saved: {message}")}</p> })}
            <div class="editor">
                <div>
                    <form method="post" action=action.clone() enctype="multipart/form-data">
                        {once()}
                        {hidden("base", opened.base)}
                        {naming}
                        {own_fields}
                        <div class="actions">
                            <button class="primary">"Save"</button>
                            {(kind == "question").then(|| view! { <button name="stay">"Save and see it"</button> })}
                            <a href=Step::Design.path(name)>"Back to the study"</a>
                        </div>
                        {versioning_note()}
                    </form>
                    {(!is_new && kind != "basics").then(|| view! {
                        <form method="post" action=format!("{action}/remove")>
                            {once()}
                            {hidden("id", id)}
                            <button class="link">{format!("Remove this {kind}")}</button>
                        </form>
                    })}
                </div>
                {example.map(|item| view! {
                    <section class="card" id="as-asked">
                        <h3>"As it is asked " {given.get("saved").map(|_| view! { <span class="badge good">"Saved"</span> })}</h3>
                        {posed(&item.prompt, item.figure.as_ref())}
                        {reference("Reference answer", &item.reference)}
                    </section>
                })}
            </div>
        }
    };
    study_page(account, &study, Step::Design, body).status_of(problem.as_ref()).reply()
}
