//! Editing, adding and removing one part of a study.

use std::sync::Arc;

use engine::access::Permit;
use engine::authoring::{self, PartEdit};
use engine::import::uploads;
use engine::model::{Account, Study};
use engine::quiz::Definition;
use engine::quiz::edit::{Part, Values};
use engine::studies;
use leptos::prelude::*;

use super::earlier::{self, Saving};
use super::sample::{self, SHOW, TRIED};
use super::{VersioningNote, fields, question_fields, saved};
use crate::components::{Field, Hidden, Notice, Once, Step, count, link};
use app::web::{Confirmation, Fields, Html, Problem, Query, Reply, Upload, go_to, html, paths};

const HELD_IMAGE: &str = "held_image";

/// Why the form is shown.
enum Outcome {
    Opened,
    /// Its item is to be seen before it is saved.
    Shown(Arc<Definition>),
    Asks(Html),
    Refused(Problem),
}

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
        "background" => Part::Background(id),
        "condition" => Part::Condition(id),
        "range" => Part::Range,
        "rules" => Part::Rules,
        _ => return Err(Problem::no_such_page()),
    })
}

fn values_of(fields: &Fields) -> Values {
    fields.pairs().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub async fn show(permit: Permit, path: paths::EditPart, Query(query): Query<Fields>) -> Reply {
    page(&permit, &path.kind, &query, Outcome::Opened).await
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
    let shown = revision
        .as_ref()
        .ok()
        .filter(|_| fields.get(SHOW).is_some())
        .map(|revision| revision.definition());
    let saving = match shown {
        Some(_) => Ok(Saving::Asks(Html::new(""))),
        None => earlier::save(revision, &fields).await,
    };
    if let Some(image) = image.filter(|_| !matches!(saving, Ok(Saving::Saved(_)))) {
        fields.set(HELD_IMAGE, uploads::keep(engine, &account, &image).await?);
    }
    let outcome = match (saving, shown) {
        (Ok(Saving::Saved(study)), _) if fields.get("stay").is_some() => {
            return go_to(&(edit_path(&study, &path.kind, &id) + "&saved#as-asked"));
        }
        (Ok(Saving::Saved(study)), _) => return saved(&study),
        (Ok(_), Some(definition)) => Outcome::Shown(definition),
        (Ok(Saving::Asks(questions)), None) => Outcome::Asks(questions),
        (Err(error), _) => Outcome::Refused(error.into()),
    };
    page(&permit.renewed().await?, &path.kind, &fields, outcome).await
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
        Err(error) => page(&permit, kind, &fields, Outcome::Refused(error.into())).await,
    }
}

/// `given` is the address's query if it was just opened, and else what was sent.
async fn page(permit: &Permit, kind: &str, given: &Fields, outcome: Outcome) -> Reply {
    let (study, is_sent) = (&permit.study, !matches!(outcome, Outcome::Opened));
    let (definition, questions, problem) = match outcome {
        Outcome::Opened => (study.definition.clone(), None, None),
        Outcome::Shown(unsaved) => (unsaved, None, None),
        Outcome::Asks(questions) => (study.definition.clone(), Some(questions), None),
        Outcome::Refused(problem) => (study.definition.clone(), None, Some(problem)),
    };
    let definition = &definition;
    let id = if given.get("is_new").is_some() { "" } else { given.text("id") };
    let part = part_of(kind, id)?;
    let opened = authoring::open(permit, part).await?;
    let (is_new, mut values) = (opened.values.is_none(), opened.values.unwrap_or_default());
    if is_new || is_sent {
        values.extend(values_of(given));
    }
    let typed = &Fields::of(values.iter().map(|(name, value)| (name.as_str(), value)));
    let (title, own_fields) = match part {
        Part::Basics => {
            ("Title, consent and instructions".to_owned(), fields::basics(definition, typed))
        }
        Part::Level(_) => (format!("Level {id}"), fields::level(typed)),
        Part::Question(_) => {
            (format!("Question {id}"), question_fields::question(definition, id, typed))
        }
        Part::Rubric(_) => (format!("Rubric {id}"), fields::rubric(typed)),
        Part::Form(_) => (format!("Form {id}"), fields::form(definition, typed)),
        Part::Background(_) => (format!("Background question {id}"), fields::background(typed)),
        Part::Condition(_) => (format!("Condition {id}"), fields::condition(typed)),
        Part::Rules => ("Flags and exclusion rules".to_owned(), fields::rules(typed)),
        Part::Range => ("The range of scores".to_owned(), fields::range(typed)),
    };
    let naming = match is_new {
        true => html! {
            <Hidden name="is_new" value="true" />
            <Field name="id" label="Id" typed=given hint=fields::id_hint(kind) required=true />
        },
        false => html! { <Hidden name="id" value=id /> },
    };
    let question = if problem.is_some() { id } else { given.text("id").trim() };
    let mut example = None;
    if kind == "question" && definition.question(question).is_ok() {
        let seed = given.text(SHOW).parse().unwrap_or_default();
        let answer = if problem.is_some() { "" } else { given.text(TRIED) };
        example = Some(
            authoring::sample(permit, definition.clone(), question.into(), seed, answer.into())
                .await?,
        );
    }
    let held = given.get(HELD_IMAGE).filter(|_| is_sent).map(|token| html! {
        <Hidden name=HELD_IMAGE value=token /> <p class="hint">"The image that you chose is kept for when you save."</p>
    });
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
        <h2>{if is_new { format!("New {}", kind.replace("background", "background question")) } else { title }}</h2>
        {(answers > 0).then(|| html! { <p class="muted">{at_stake}</p> })}
        {problem.as_ref().map(|Problem { message, .. }| html! {
            <Notice tone="error" role="alert" text=format!("Not saved: {message}") />
        })}
        <form class="editor" method="post" action=paths::EditPart::to(&study.name, kind) enctype="multipart/form-data">
            <div>
                <Once />
                <Hidden name="base" value=opened.base />
                {questions}
                {naming}
                {own_fields}
                {held}
                <div class="actions">
                    <button class="primary">"Save"</button>
                    {(kind == "question").then(|| html! {
                        <button name="stay">"Save and see it"</button> {sample::button("See it without saving", 0)}
                    })}
                    {link(Step::Design.path(study), "Back to the study")}
                </div>
                <VersioningNote />
            </div>
            {example.map(|example| sample::sample(&example, given, problem.is_none()))}
        </form>
        {(!is_new && !["basics", "range", "rules"].contains(&kind)).then(|| removal(study, kind, id))}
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
