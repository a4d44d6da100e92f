//! What a study asks, with the way to edit each part.

use engine::access::Permit;
use engine::model::Study;
use engine::quiz::analysis::Hypothesis;
use engine::quiz::{self, Item, Level, Question, Rubric, Slot};
use engine::{Error, authoring, studies};
use leptos::prelude::*;

use super::part::edit_path;
use super::{earlier, saved};
use crate::components::{
    ActionButton, Badge, LinkButton, Markdown, Notice, QuestionText, Reference, Step, Table, count,
    fraction, row,
};
use app::web::{Fields, Html, Query, Reply, html, paths};

pub async fn show(permit: Permit, Query(query): Query<Fields>) -> Reply {
    let study = &permit.study;
    let examples = study.definition.examples().map_err(Error::from)?;
    let (doubts, decisions) = (studies::doubts(&permit).await?, studies::decisions(&permit).await?);
    let body = html! {
        <Notice when=query.get("saved").is_some() tone="good" role="status" text="Saved." />
        {earlier::doubts(study, &doubts)}
        {if study.definition.asks_nothing() { imported(study) } else { design(study, &examples) }}
        {earlier::decisions(study, &decisions)}
    };
    Step::Design.page(&permit, body).reply()
}

pub async fn take_newer(permit: Permit) -> Reply {
    saved(&authoring::take_newer_results(&permit).await?)
}

pub async fn take_directions(permit: Permit) -> Reply {
    saved(&authoring::take_newer_directions(&permit).await?)
}

/// For hypotheses that say nothing of which way their tests should come out.
fn missing_directions(study: &Study) -> Option<Html> {
    let is_silent =
        |hypothesis: &&Hypothesis| hypothesis.tests.iter().all(|test| test.expect.is_none());
    let silent =
        Vec::from_iter(study.definition.hypotheses.iter().filter(is_silent).map(|one| &one.id));
    (!silent.is_empty()).then(|| html! {
        <div class="notice">
            <p>
                {format!("There is no verdict on {} until the tests say what they expect. ", engine::results::listed(&silent))}
                "Under Edit as TOML, add " <code>"expect = \"higher\""</code> " or " <code>"\"lower\""</code> " to each."
            </p>
            {(!authoring::newer_directions(study).is_empty()).then(|| html! {
                <ActionButton to=paths::TakeDirections::to(&study.name) label="Use the built-in study’s directions" class="small" />
            })}
        </div>
    })
}

fn newer_version(study: &Study) -> Option<Html> {
    let newer = authoring::newer_results(study).len();
    let offer = format!(
        "The built-in study now asks for the result apart from the working, in {}, so that fewer \
         answers need a grader. Taking that over makes a new version, and keeps your edits and \
         all earlier answers.",
        count(newer, "question")
    );
    (newer > 0).then(|| html! {
        <div class="notice">
            <p>{offer}</p>
            <ActionButton to=paths::TakeNewer::to(&study.name) label="Use the newer version" class="small" />
        </div>
    })
}

#[component]
fn EditButton<'a>(
    study: &'a Study,
    kind: &'a str,
    id: &'a str,
    #[prop(default = "Edit")] text: &'a str,
) -> Html {
    html! { <LinkButton href=edit_path(study, kind, id) text label=format!("Edit {kind} {id}") /> }
}

fn imported(study: &Study) -> Html {
    html! {
        <h2>"Made from a table"</h2>
        <p>"This study holds imported answers, and has no questions of its own to put to anyone."</p>
        <a class="button primary" href=Step::Results.path(study)>"See the results"</a>
        {rubrics(study)}
    }
}

fn design(study: &Study, examples: &[Item]) -> Html {
    let (name, definition) = (&study.name, &study.definition);
    let drafts =
        definition.questions.iter().filter(|question| definition.is_to_write(question)).count();
    let to_write = format!(
        "{} still to write. Each level below says what to ask; remove a question that you do not need.",
        count(drafts, "question")
    );
    let hypotheses = definition.hypotheses.iter().map(|found| {
        html! {
            <p><strong>{format!("{}. ", found.id)}</strong>{found.statement.as_str()}</p>
        }
    });
    let heading = |title: &str, kind: &str, text: &str| {
        html! {
            <div class="figure-title"><h2>{title}</h2><LinkButton href=paths::EditPart::to(name, kind) text /></div>
        }
    };
    html! {
        <p class="lead">{definition.summary.as_str()}</p>
        <div class="actions">
            <a class="button primary" href=paths::Preview::to(name)>"Preview as a student"</a>
            <a class="button" href=paths::Planning::to(name)>"Plan the sample size"</a>
            <a class="button" href=paths::EditFile::to(name)>"Edit as TOML"</a>
            <span class="muted">{format!("Version {}", study.version)}</span>
        </div>
        {newer_version(study)}
        <Notice when={drafts > 0} text=to_write />
        {(!definition.hypotheses.is_empty()).then(|| html! { <h2>"Hypotheses"</h2> {hypotheses.collect_view()} })}
        {missing_directions(study)}
        {super::data::summary(study)}
        {heading("Levels and questions", "level", "Add a level")}
        {definition.levels.iter().map(|level| level_section(study, level, examples)).collect_view()}
        {unscored(study, examples)}
        {heading("Forms", "form", "Add a form")}
        {definition.form_sets().into_iter().map(|set| form_set(study, set)).collect_view()}
        {rubrics(study)}
        {factors(study)}
        {heading("Consent", "basics", "Edit the title, consent and instructions")}
        <Markdown source=&definition.consent />
    }
}

fn level_section(study: &Study, level: &Level, examples: &[Item]) -> Html {
    let definition = &study.definition;
    let questions = Vec::from_iter(
        definition
            .questions
            .iter()
            .zip(examples)
            .filter(|(question, _)| question.level == level.id),
    );
    let needs_work = questions.iter().any(|(question, _)| {
        definition.is_to_write(question) || !definition.is_on_a_form(&question.id)
    });
    let new_question =
        paths::with_query(paths::EditPart::to(&study.name, "question"), [("level", &level.id)]);
    html! {
        <details class="ruled" open=needs_work>
            <summary>
                <strong>{definition.level_name(&level.id)}</strong>
                <span class="muted">{format!(" {} {}.", level.description, count(questions.len(), "question"))}</span>
            </summary>
            {questions.iter().map(|(question, item)| question_section(study, question, item)).collect_view()}
            <div class="actions">
                <LinkButton href=new_question text="Add a question"
                    label=format!("Add a question to level {}", level.id) />
                <EditButton study kind="level" id=&level.id text="Edit level" />
            </div>
        </details>
    }
}

fn unscored(study: &Study, examples: &[Item]) -> Html {
    let definition = &study.definition;
    let questions = Vec::from_iter(
        definition.questions.iter().zip(examples).filter(|(question, _)| !question.scored),
    );
    let new_question =
        paths::with_query(paths::EditPart::to(&study.name, "question"), [("level", "")]);
    html! {
        <details class="ruled" open=questions.iter().any(|(question, _)| !definition.is_on_a_form(&question.id))>
            <summary>
                <strong>"Not scored"</strong>
                <span class="muted">{format!(" Ratings and free text. {}.", count(questions.len(), "question"))}</span>
            </summary>
            {questions.iter().map(|(question, item)| question_section(study, question, item)).collect_view()}
            <div class="actions"><LinkButton href=new_question text="Add a rating or a free text" /></div>
        </details>
    }
}

fn factors(study: &Study) -> Html {
    let factor_row = |kind: &str, id: &str, what: String| {
        row(
            id,
            [
                html! { <span class="wraps">{what.as_str()}</span> },
                html! { <EditButton study kind id /> },
            ],
        )
    };
    let asked = study
        .definition
        .background
        .iter()
        .map(|one| factor_row("background", &one.id, one.prompt.clone()));
    let conditions = study.definition.conditions.iter().map(|(name, values)| {
        let values = Vec::from_iter(values.keys().map(String::as_str)).join(", ");
        factor_row("condition", name, format!("A condition: {values}"))
    });
    let rows = Vec::from_iter(asked.chain(conditions));
    html! {
        <div class="figure-title">
            <h2>"Background and conditions"</h2>
            <LinkButton href=paths::EditPart::to(&study.name, "background") text="Add a background question" />
            <LinkButton href=paths::EditPart::to(&study.name, "condition") text="Add a condition" />
            <LinkButton href=paths::EditPart::to(&study.name, "rules") text="Flags and exclusion rules" />
        </div>
        {(!rows.is_empty()).then(|| html! { <Table label="Background and conditions" columns=&["Id", "Is", "Change"] rows /> })}
    }
}

fn question_section(study: &Study, question: &Question, item: &Item) -> Html {
    let is_random = question.generator.is_some()
        || !question.parameters.is_empty()
        || study.definition.fixed_size(question).is_some();
    html! {
        <section class="example">
            <div class="figure-title">
                <h3>
                    {format!("{}{} ", question.id, if is_random { " (one example)" } else { "" })}
                    <Badge when=study.definition.is_to_write(question) text="To write" tone="warning" />
                    <Badge when=!study.definition.is_on_a_form(&question.id) text="On no form yet" tone="warning" />
                </h3>
                <EditButton study kind="question" id=&question.id />
            </div>
            <QuestionText prompt=&item.prompt figure=&item.figure options=&item.choices />
            <Reference title="Reference answer" text=&item.reference />
        </section>
    }
}

fn form_set(study: &Study, set: &str) -> Html {
    let definition = &study.definition;
    // One row stands for all the forms that go across conditions, and previews the first.
    let firsts =
        definition.forms.chunk_by(|a, b| a.written_as == b.written_as).map(|forms| &forms[0]);
    let rows = firsts.filter(|form| form.set == set).map(|form| form_row(study, form)).collect();
    let is_default = set == definition.default_forms;
    let takers = match (is_default, set == definition.model_forms()) {
        (true, true) => " People take these, and models by default.",
        (true, false) => " People take these.",
        (false, true) => " Models take these by default.",
        (false, false) => " For model runs.",
    };
    html! {
        <details class="ruled" open=is_default>
            <summary><strong>{set}</strong><span class="muted">{takers}</span></summary>
            <Table label=format!("Forms of the set {set}") columns=&["Form", "Questions", "Preview or edit"] rows />
        </details>
    }
}

fn form_row(study: &Study, form: &quiz::Form) -> Html {
    let conditions =
        Vec::from_iter(form.conditions.iter().map(
            |(name, value)| match form.across.contains(name) {
                true => format!("each {name}"),
                false => format!("{name} = {value}"),
            },
        ));
    let heading = match conditions.is_empty() {
        true => form.id.clone(),
        false => format!("{} ({})", form.written_as, conditions.join(", ")),
    };
    let listed = |slot: &Slot| slot.question_ids().join(" or ");
    let worked = form.worked.iter().map(|slot| format!("{} (worked)", listed(slot)));
    let turns = Vec::from_iter(worked.chain(form.questions.iter().map(listed))).join(" → ");
    let actions = html! {
        <span class="row-actions">
            <LinkButton href=paths::with_query(paths::Preview::to(&study.name), [("form", &form.id)])
                text="As a student" label=format!("As a student: form {}", form.id) />
            <LinkButton href=paths::AsModel::to(&study.name, &form.id)
                text="As a model" label=format!("As a model: form {}", form.id) />
            <EditButton study kind="form" id=&form.written_as />
        </span>
    };
    row(heading, [html! { <span class="wraps">{turns}</span> }, actions])
}

fn rubrics(study: &Study) -> Html {
    let rubric_row = |(id, rubric): (&String, &Rubric)| {
        let parts: Vec<String> = match rubric {
            Rubric::Scale(points) => points
                .iter()
                .map(|point| format!("{}: {}", fraction(point.score), point.label))
                .collect(),
            Rubric::Axes(axes) => axes
                .iter()
                .map(|axis| format!("{} (+{})", axis.name, fraction(axis.weight)))
                .collect(),
        };
        let scores = html! { <span class="wraps">{parts.join(" · ")}</span> };
        row(id.as_str(), [scores, html! { <EditButton study kind="rubric" id /> }])
    };
    let new = paths::EditPart::to(&study.name, "rubric");
    html! {
        <div class="figure-title">
            <h2>"Rubrics"</h2>
            <LinkButton href=new.clone() text="Add a scale" />
            <LinkButton href=new + "?kind=axes" text="Add one with axes" />
            <LinkButton href=paths::EditPart::to(&study.name, "range") text="Change the range" />
        </div>
        <Table label="Rubrics" columns=&["Rubric", "Scores", "Change"]
            rows=study.definition.rubrics.iter().map(rubric_row).collect() />
    }
}
