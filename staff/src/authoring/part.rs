//! Editing, adding and removing one part of a study.

use engine::access::Permit;
use engine::authoring::{self, PartEdit};
use engine::import::uploads;
use engine::model::{Account, Study};
use engine::quiz::edit::{Part, Values};
use engine::{Error, studies};
use leptos::prelude::*;

use super::earlier::{self, Saving};
use super::{VersioningNote, fields, saved};
use crate::components::{
    Badge, Field, Hidden, Notice, Once, QuestionText, Reference, Step, count, link,
};
use app::web::{Confirmation, Fields, Html, Problem, Query, Reply, Upload, go_to, html, paths};

const HELD_IMAGE: &str = "held_image";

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
    page(&permit, &path.kind, &query, Ok(None)).await
}

pub async fn save(
    permit: Permit,
    account: Account,
    path: paths::EditPart,
    upload: Upload,
) -> Reply {
    let (Upload { mut fields, file }, engine) = (upload, &permit.engine);
    // A browser does not send its file a second time.
    let image = match (file, fields.get(HELD_IMAGE)) {
        (None, Some(token)) => Some(uploads::fetch(engine, &account, token).await?),
        (file, _) => file,
    };
    let (id, values) = (fields.text("id").trim().to_owned(), &values_of(&fields));
    let edit = PartEdit { values, image: image.as_deref(), base: fields.text("base") };
    let revision = authoring::edit(&permit, part_of(&path.kind, &id)?, edit).await;
    match earlier::save(revision, &fields).await {
        Ok(Saving::Saved(study)) if fields.get("stay").is_some() => {
            go_to(&(edit_path(&study, &path.kind, &id) + "&saved#as-asked"))
        }
        Ok(Saving::Saved(study)) => saved(&study),
        Ok(Saving::Asks(questions)) => {
            if let Some(image) = image {
                fields.set(HELD_IMAGE, uploads::keep(engine, &account, &image).await?);
            }
            let held = fields
                .get(HELD_IMAGE)
                .map(|token| html! { <Hidden name=HELD_IMAGE value=token /> });
            page(&permit, &path.kind, &fields, Ok(Some(html! { {questions} {held} }))).await
        }
        Err(error) => {
            let mut problem = Problem::from(error);
            problem.message.extend(image.map(|_| " (Choose the image again, too.)"));
            page(&permit.renewed().await?, &path.kind, &fields, Err(problem)).await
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
        Err(error) => page(&permit, kind, &fields, Err(error.into())).await,
    }
}

/// `given` is the address's query, or what was sent if `outcome` has a problem or questions to answer first.
async fn page(
    permit: &Permit,
    kind: &str,
    given: &Fields,
    outcome: Result<Option<Html>, Problem>,
) -> Reply {
    let (problem, questions) = (outcome.as_ref().err().cloned(), outcome.ok().flatten());
    let (study, definition) = (&permit.study, &permit.study.definition);
    let id = if given.get("is_new").is_some() { "" } else { given.text("id") };
    let part = part_of(kind, id)?;
    let opened = authoring::open(permit, part).await?;
    let (is_new, mut values) = (opened.values.is_none(), opened.values.unwrap_or_default());
    if is_new || problem.is_some() || questions.is_some() {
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
    let resting = definition.questions.iter().filter(|question| match part {
        Part::Question(id) => question.id == id,
        Part::Rubric(id) => question.rubric == id,
        _ => false,
    });
    let resting: Vec<String> = resting.map(|question| question.id.clone()).collect();
    let (answers, grades) = studies::at_stake(permit, &resting).await?;
    let at_stake =
        format!("It has {} and {} so far.", count(answers, "answer"), count(grades, "grade"));
    let body = html! {
        <h2>{if is_new { format!("New {kind}") } else { title }}</h2>
        {(answers > 0).then(|| html! { <p class="muted">{at_stake}</p> })}
        {problem.as_ref().map(|Problem { message, .. }| html! {
            <Notice tone="error" role="alert" text=format!("Not saved: {message}") />
        })}
        <div class="editor">
            <div>
                <form method="post" action=paths::EditPart::to(&study.name, kind) enctype="multipart/form-data">
                    <Once />
                    <Hidden name="base" value=opened.base />
                    {questions}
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
