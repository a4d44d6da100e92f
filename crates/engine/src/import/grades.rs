//! Grades for answers that the study has already, from a table that names them by `answer_id`.

use std::collections::{BTreeSet, HashMap};

use quiz::{Item, Score};
use serde::Deserialize;
use tables::Table;

use super::cells::{self, UNNAMED_GRADER, plain};
use super::{Column, Use, columns};
use crate::access::Permit;
use crate::catalogue::{self, StoredRubric};
use crate::db::{Json, Transaction, sql};
use crate::ledger::{self, NewGrade};
use crate::model::{AnswerId, FinalScore, Grade, GradeSource, Pile, Study};
use crate::{Error, Result, activity, removal, standing};

pub const ANSWER_ID: Use = Use::Named("answer_id");

#[derive(Clone)]
pub struct GivenGrade {
    /// Such as `Line 4`.
    place: String,
    answer: AnswerId,
    score: Score,
    grader: Option<String>,
    /// The row had a score when it was exported, which may be this one.
    had_a_score: bool,
    question: String,
    text: String,
}

#[derive(Deserialize)]
struct GradedAnswer {
    item: Json<Item>,
    text: String,
    pile: Option<Pile>,
    revision: i64,
    #[serde(deserialize_with = "standing::final_score_in_row")]
    graded: Option<FinalScore>,
}

/// One that would change something.
pub struct FreshGrade<'a> {
    given: &'a GivenGrade,
    pile: Pile,
    revision: i64,
    rubric: String,
}

/// A row with no score is passed over.
pub fn read(table: &Table, all: &[Column], range: (Score, Score)) -> Result<Vec<GivenGrade>> {
    let find = |name| columns::only(all, &Use::Named(name));
    let (Some(id), Some(score)) = (columns::only(all, &ANSWER_ID)?, find("score")?) else {
        return Err(Error::invalid(
            "Grades by answer_id need a column named score, or one mapped to that.",
        ));
    };
    let (grader, question, text, source) =
        (find("grader")?, find("question")?, find("answer")?, table.column("score_source")?);
    let mut grades = Vec::new();
    for row in &table.rows {
        let place = format!("{} {}", table.unit, row.line);
        let fault = |problem: String| Error::Invalid(format!("{place}: {problem}"));
        let cell = |column: Option<usize>| column.map_or("", |index| row.cells[index].trim());
        table.check_no_date(row, score)?;
        let Some(score) = cells::score(cell(Some(score)), range).map_err(fault)? else { continue };
        let answer = cell(Some(id)).trim_end_matches(".0").parse().map(AnswerId);
        grades.push(GivenGrade {
            answer: answer
                .map_err(|_| fault(format!("`{:.40}` is no answer_id.", cell(Some(id)))))?,
            score,
            grader: Some(plain(cell(grader))).filter(|name| !name.is_empty()),
            had_a_score: !cell(source).is_empty(),
            question: cell(question).to_owned(),
            text: cell(text).to_owned(),
            place,
        });
    }
    match grades.is_empty() {
        true => Err(Error::invalid(format!("No row has a score. {AS_NEW}"))),
        false => Ok(grades),
    }
}

const AS_NEW: &str = "To bring the rows in as new respondents, map answer_id to skip.";

pub async fn fresh<'a>(
    transaction: &mut Transaction,
    study: &Study,
    grades: &'a [GivenGrade],
) -> Result<Vec<FreshGrade<'a>>> {
    const ANSWER: &str = "
        SELECT content AS item, text, pile, revision, score_numerator, score_denominator, source, is_old_rubric
        FROM answers LEFT JOIN standings USING (check_id, pile) JOIN items ON items.id = item_id
        WHERE answers.id = $1 AND answers.study_id + 0 = $2";
    let (mut fresh, mut by_pile) = (Vec::new(), HashMap::new());
    for given in grades {
        let fault = |problem: &str| Error::Invalid(format!("{}: {problem}", given.place));
        let found =
            transaction.optional::<GradedAnswer>(sql!(ANSWER, given.answer, study.id)).await?;
        let GradedAnswer { item: Json(item), text, pile, revision, graded } = found
            .filter(|found| given.question.is_empty() || given.question == found.item.0.question)
            .ok_or_else(|| fault(&format!("the study has no such answer {}. If it was withdrawn, remove the row. {AS_NEW}", given.answer)))?;
        let Some(pile) = pile else {
            match given.score == study.definition.score_range().0 {
                true => continue,
                false => {
                    return Err(fault(
                        "that question was not answered, so it cannot have this score.",
                    ));
                }
            }
        };
        let history = standing::history(&ledger::of_answer_in(transaction, given.answer).await?);
        let gave_it = |name: &str| {
            history.iter().any(|(grade, counts)| {
                *counts && grade.grader == name && grade.score == Some(given.score)
            })
        };
        let is_old = match &given.grader {
            Some(name) => gave_it(name),
            None => {
                gave_it(UNNAMED_GRADER) || graded.is_some_and(|graded| graded.score == given.score)
            }
        };
        if is_old {
            continue;
        }
        let was_its_score = |(grade, _): &(Grade, bool)| {
            grade.score == Some(given.score) && (grade.is_by_person() || grade.is_certain)
        };
        if given.had_a_score && given.grader.is_none() && history.iter().any(was_its_score) {
            return Err(fault(
                "this score has been changed since it was given, so the table may be old. Export it again. \
                 To give the score all the same, clear the row’s score_source.",
            ));
        }
        if given.is_of_another(&text) {
            return Err(fault(
                "the answer has changed since this was exported, or the rows were sorted apart. Export it again.",
            ));
        }
        match by_pile.insert((pile.clone(), &given.grader), given) {
            Some(other) if other.score != given.score => {
                return Err(fault(&format!(
                    "identical answers share a grade, but this has another score than {}.",
                    other.place
                )));
            }
            Some(_) => {}
            None => fresh.push(FreshGrade { given, pile, revision, rubric: item.rubric }),
        }
    }
    Ok(fresh)
}

impl GivenGrade {
    /// A spreadsheet may have rewritten a short text as a number or a date, or cut a long one.
    fn is_of_another(&self, stored: &str) -> bool {
        let letters = |text: &str| {
            String::from_iter(text.chars().filter(|letter| letter.is_alphanumeric()).take(20_000))
        };
        let may_be_rewritten =
            !stored.trim().contains(' ') && self.text.contains(['/', '-', ':', '.', 'E']);
        let bare = |text: &str| letters(text).trim_start_matches('0').to_lowercase();
        !self.text.is_empty() && !may_be_rewritten && bare(&self.text) != bare(stored)
    }
}

/// All are checked first, and then stored in steps. If that is broken off, the same table adds the rest.
pub async fn store(permit: &Permit, grades: &[GivenGrade]) -> Result<usize> {
    let (db, study) = (permit.db(), &permit.study);
    let found = fresh(&mut standing::snapshot(db, study.id).await?, study, grades).await?;
    let found = Vec::from_iter(found.into_iter().map(|grade| grade.given.clone()));
    let (mut steps, mut left, mut added) = (db.steps(), &found[..], 0);
    while let Some(part) = steps.take(&mut left) {
        let mut transaction = steps.begin().await?;
        removal::lock(&mut transaction, study.id);
        // The same table may be on its way from another device.
        let part = fresh(&mut transaction, study, part).await?;
        if added == 0 && !part.is_empty() {
            let what = format!("Imported grades by answer_id: {}", part.len() + left.len());
            transaction.queue(activity::note(permit, what));
        }
        add(&mut transaction, study, &part).await?;
        steps.commit(transaction).await?;
        added += part.len();
    }
    standing::catch_up(db, study.id).await.map(|()| added)
}

async fn add(transaction: &mut Transaction, study: &Study, fresh: &[FreshGrade<'_>]) -> Result<()> {
    let (mut grades, mut rubrics) = (Vec::new(), HashMap::new());
    for name in BTreeSet::from_iter(fresh.iter().map(|grade| &grade.rubric)) {
        let rubric: StoredRubric =
            transaction.one(catalogue::newest_rubric(study.id, name)).await?;
        rubrics.insert(name, rubric.id);
    }
    for FreshGrade { given, pile, revision, rubric } in fresh {
        let grader = given.grader.as_deref().unwrap_or(UNNAMED_GRADER);
        let grade = NewGrade::of(given.answer, GradeSource::Person, grader, rubrics[rubric]);
        grades.push(NewGrade {
            pile: Some(pile),
            revision: *revision,
            score: Some(given.score),
            ..grade
        });
    }
    ledger::add(transaction, &grades, study.as_of)?;
    standing::refresh(
        transaction,
        study.id,
        &Vec::from_iter(fresh.iter().map(|grade| grade.pile.clone())),
    )
    .await
    .map(drop)
}
