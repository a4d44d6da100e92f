//! Editing, adding and removing one part of a study.

use engine::Error;
use engine::access::Permit;
use engine::authoring::{self, PartEdit};
use engine::model::Study;
use engine::quiz::edit::{Part, Values};
use leptos::prelude::*;

use super::{VersioningNote, fields, saved};
use crate::components::{Badge, Field, Hidden, Notice, Once, QuestionText, Reference, Step, link};
use app::web::{Confirmation, Fields, Html, Problem, Query, Reply, Upload, go_to, html, paths};

pub fn edit_path(study: &Study, kind: &str, id: &str) -> String {
    paths::with_query(
        paths::EditPart::to(&study.name, kind),
        (!id.is_empty()).then_some(("id", id)),
    )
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

fn values_of(fields: &Fields) -> Values {
    fields.pairs().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub async fn show(permit: Permit, path: paths::EditPart, Query(query): Query<Fields>) -> Reply {
    page(&permit, &path.kind, &query, None).await
}

pub async fn save(permit: Permit, path: paths::EditPart, Upload { fields, file }: Upload) -> Reply {
    let (id, values) = (fields.text("id").trim(), &values_of(&fields));
    let edit = PartEdit { values, image: file.as_deref(), base: fields.text("base") };
    match authoring::save(&permit, part_of(&path.kind, id)?, edit).await {
        Ok(study) if fields.get("stay").is_some() => {
            go_to(&(edit_path(&study, &path.kind, id) + "&saved#as-asked"))
        }
        Ok(study) => saved(&study),
        Err(error) => {
            let mut problem = Problem::from(error);
            problem.message.extend(file.map(|_| " (Choose the image again, too.)"));
            page(&permit.renewed().await?, &path.kind, &fields, Some(problem)).await
        }
    }
}

pub async fn remove(permit: Permit, path: paths::RemovePart, fields: Fields) -> Reply {
    let (kind, id) = (&path.kind, fields.text("id"));
    if !fields.is_confirmed() {
        let (heading, back) =
            (&format!("Remove the {kind} {id}?"), &edit_path(&permit.study, kind, id));
        let consequence = "Answers that were given already stay. To have it back, you would have to write it again.";
        return Confirmation { heading, consequence, yes: "Remove it", back }
            .ask(&permit.account, &fields);
    }
    match authoring::remove(&permit, part_of(kind, id)?).await {
        Ok(study) => saved(&study),
        Err(error) => page(&permit, kind, &fields, Some(error.into())).await,
    }
}

/// `given` is the address's query, or with a problem what was sent.
async fn page(permit: &Permit, kind: &str, given: &Fields, problem: Option<Problem>) -> Reply {
    let (study, definition) = (&permit.study, &permit.study.definition);
    let id = if given.get("is_new").is_some() { "" } else { given.text("id") };
    let part = part_of(kind, id)?;
    let opened = authoring::open(permit, part).await?;
    let (is_new, mut values) = (opened.values.is_none(), opened.values.unwrap_or_default());
    if is_new || problem.is_some() {
        values.extend(values_of(given));
    }
    let typed = &Fields::of(values.iter().map(|(name, value)| (name.as_str(), value)));
    let (title, own_fields) = match part {
        Part::Basics => {
            ("Title, consent and instructions".to_owned(), fields::basics(definition, typed))
        }
        Part::Level(_) => (format!("Level {id}"), fields::level(typed)),
        Part::Question(_) => (format!("Question {id}"), fields::question(definition, id, typed)),
        Part::Rubric(_) => (format!("Rubric {id}"), fields::rubric(typed)),
        Part::Form(_) => (format!("Form {id}"), fields::form(definition, typed)),
    };
    let naming = match is_new {
        true => html! {
            <Hidden name="is_new" value="true" />
            <Field name="id" label="Id" typed=given hint=fields::id_hint(kind) required=true />
        },
        false => html! { <Hidden name="id" value=id /> },
    };
    let examples = definition.examples().map_err(Error::from)?;
    let example = examples.iter().find(|item| kind == "question" && item.question == id);
    let body = html! {
        <h2>{if is_new { format!("New {kind}") } else { title }}</h2>
        {problem.as_ref().map(|Problem { message, .. }| html! {
            <Notice tone="error" role="alert" text=format!("Not saved: {message}") />
        })}
        <div class="editor">
            <div>
                <form method="post" action=paths::EditPart::to(&study.name, kind) enctype="multipart/form-data">
                    <Once />
                    <Hidden name="base" value=opened.base />
                    {naming}
                    {own_fields}
                    <div class="actions">
                        <button class="primary">"Save"</button>
                        {(kind == "question").then(|| html! { <button name="stay">"Save and see it"</button> })}
                        {link(Step::Design.path(study), "Back to the study")}
                    </div>
                    <VersioningNote />
                </form>
                {(!is_new && kind != "basics").then(|| removal(study, kind, id))}
            </div>
            {example.map(|item| html! {
                <section class="card" id="as-asked">
                    <h3>"As it is asked " <Badge when=given.get("saved").is_some() text="Saved" tone="good" /></h3>
                    <QuestionText prompt=&item.prompt figure=&item.figure />
                    <Reference title="Reference answer" text=&item.reference />
                </section>
            })}
        </div>
    };
    Step::Design.page(permit, body).status_of(&problem).reply()
}

fn removal(study: &Study, kind: &str, id: &str) -> Html {
    html! {
        <form method="post" action=paths::RemovePart::to(&study.name, kind)>
            <Once />
            <Hidden name="id" value=id />
            <button class="link">{format!("Remove this {kind}")}</button>
        </form>
    }
}
