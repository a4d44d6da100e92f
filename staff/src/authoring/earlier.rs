//! What an edit does to earlier answers: asking before it is saved, and deciding afterwards.

use std::collections::BTreeMap;

use engine::access::Permit;
use engine::model::{Study, VersionId};
use engine::quiz::EarlierAnswers;
use engine::studies::{self, Decision, Doubt, Revision, Ruling, Touched};
use engine::{Error, Word, token};
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{Choice, Hidden, Once, Step, Table, count, row};
use app::web::{Fields, Form, Html, Reply, go_to, html, paths, rendered};

const FOR_QUESTION: &str = "earlier.";

pub enum Saving {
    Saved(Box<Study>),
    /// Fields for the edit's own form, which is then sent again.
    Asks(Html),
}

#[derive(Deserialize)]
pub struct Deciding {
    question: String,
    /// Of the decision to change.
    version: Option<VersionId>,
    earlier_answers: String,
}

/// It is saved at once if it touches nothing, or if the form has shown just what it touches.
pub async fn save(
    revision: engine::Result<Revision<'_>>,
    fields: &Fields,
) -> engine::Result<Saving> {
    let revision = revision?;
    let touched = revision.touched().await?;
    if !touched.is_empty() && fields.text("seen") != fingerprint(&touched) {
        return Ok(Saving::Asks(questions(&touched)));
    }
    let said = fields.pairs().filter_map(|(name, value)| {
        Some((name.strip_prefix(FOR_QUESTION)?.to_owned(), value.parse().ok()?))
    });
    let grades_stand = fields.text("earlier_grades") == "stand";
    let ruling = Ruling { earlier_answers: None, by_question: said.collect(), grades_stand };
    Ok(Saving::Saved(Box::new(revision.save(&ruling).await?)))
}

pub async fn decide(permit: Permit, form: Form<Deciding>) -> Reply {
    let Deciding { question, version, earlier_answers } = form.value?;
    let choice =
        earlier_answers.parse().map_err(|_| Error::Invalid("Choose correct or keep.".into()))?;
    studies::decide(&permit, &question, version, choice).await?;
    go_to(&(Step::Design.path(&permit.study) + "?saved"))
}

/// Without the counts, which move while a class is answering.
fn fingerprint(touched: &BTreeMap<String, Touched>) -> String {
    let kinds = touched.iter().map(|(id, it)| (id, it.changes, it.is_in_doubt, it.grades > 0));
    token::hash(format!("{:?}", Vec::from_iter(kinds)))
}

fn questions(touched: &BTreeMap<String, Touched>) -> Html {
    let asks_of_grades = touched
        .values()
        .any(|it| it.grades > 0 && it.changes.guidance && !it.changes.key && !it.changes.rubric);
    let doubtful = touched.iter().filter(|(_, it)| it.is_in_doubt).map(|(id, _)| {
        let name = format!("{FOR_QUESTION}{id}");
        html! {
            <fieldset>
                <legend>{format!("Question {id} has new wording and a new key. Which is it?")}</legend>
                <Choice name=&name value="correct" required=true
                    label=rendered("A correction: earlier answers are held against the new key") />
                <Choice name=&name value="keep" required=true
                    label=rendered("Another question: earlier answers keep their key and scores") />
            </fieldset>
        }
    });
    html! {
        <section class="card asking" role="alert">
            <h3>"Not saved yet: this touches earlier answers"</h3>
            <Hidden name="seen" value=fingerprint(touched) />
            <ul>{touched.iter().map(|(id, it)| html! { <li>{consequence(id, it)}</li> }).collect_view()}</ul>
            {doubtful.collect_view()}
            {asks_of_grades.then(|| html! {
                <fieldset>
                    <legend>"Does the new reference answer or note change what earns a score?"</legend>
                    <Choice name="earlier_grades" value="mark" required=true
                        label=rendered("Yes: mark the earlier grades, as after a change of rubric") />
                    <Choice name="earlier_grades" value="stand" required=true
                        label=rendered("No: the earlier grades stand") />
                </fieldset>
            })}
            <div class="actions"><button class="primary">"Save the change"</button></div>
        </section>
    }
}

fn consequence(id: &str, Touched { answers, grades, changes, is_in_doubt }: &Touched) -> String {
    let effects = [
        (changes.checker, "The answers are checked again."),
        (changes.key && *grades > 0, "The grades are marked, and go back to the graders."),
        (changes.rubric && !changes.checker, "A checker’s scores are made again."),
        (
            changes.rubric && !changes.key && *grades > 0,
            "The grades are marked, and you can queue them again.",
        ),
        (changes.guidance, "Graders see the new reference answer and notes."),
    ];
    let effects =
        Vec::from_iter(effects.into_iter().filter_map(|(holds, text)| holds.then_some(text)));
    let condition = if *is_in_doubt { "If it is a correction, this follows. " } else { "" };
    let (answers, grades) = (count(answers, "answer"), count(grades, "grade"));
    format!("Question {id} has {answers} and {grades}. {condition}{}", effects.join(" "))
}

pub fn doubts(study: &Study, doubts: &[Doubt]) -> Html {
    let notice = |Doubt { question, answers }: &Doubt| {
        html! {
            <form class="notice warning" method="post" action=paths::Decide::to(&study.name)>
                <Once />
                <Hidden name="question" value=question />
                <p>{format!(
                    "Question {question} has new wording and a new key. Until you say whether that was a \
                     correction, there is no score for {}.",
                    count(answers, "earlier answer")
                )}</p>
                <div class="actions">
                    <button name="earlier_answers" value="correct">"A correction: use the new key"</button>
                    <button name="earlier_answers" value="keep">"Another question: keep the old key"</button>
                </div>
            </form>
        }
    };
    rendered(doubts.iter().map(notice).collect_view())
}

pub fn decisions(study: &Study, decisions: &[(i64, Decision)]) -> Html {
    let decision_row = |(number, made): &(i64, Decision)| {
        let (said, other, label) = match made.earlier_answers {
            EarlierAnswers::Correct => {
                ("A correction", EarlierAnswers::Keep, "Make it another question")
            }
            EarlierAnswers::Keep => {
                ("Another question", EarlierAnswers::Correct, "Make it a correction")
            }
        };
        let change = html! {
            <form method="post" action=paths::Decide::to(&study.name)>
                <Once />
                <Hidden name="question" value=&made.question />
                <Hidden name="version" value=made.version_id.to_string() />
                <button class="link" name="earlier_answers" value=other.word()>{label}</button>
            </form>
        };
        row(
            html! { {made.question.as_str()} <small>{format!("version {number}")}</small> },
            [rendered((said, change))],
        )
    };
    rendered((!decisions.is_empty()).then(|| {
        html! {
            <details>
                <summary>"What was decided about earlier answers"</summary>
                <p class="hint" id="decisions">"Answers to another question are not compared with those from before the edit."</p>
                <Table label="Decisions" columns=&["Question", "The edit was"]
                    rows=decisions.iter().map(decision_row).collect() />
            </details>
        }
    }))
}
