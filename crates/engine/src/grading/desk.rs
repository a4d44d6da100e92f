//! One answer in front of a grader.

use std::collections::BTreeMap;

use quiz::{Item, Mark, Network, Rubric, checkers};

use super::{Grade, latest_check};
use crate::access::{Account, Role, authorize};
use crate::attempts::ANSWER_LIMIT;
use crate::db::{Transaction, json, sql};
use crate::error::ensure;
use crate::studies::{Study, newest_rubric};
use crate::time::Millis;
use crate::{Engine, Error, Result};

/// All that a grader sees. It leaves out the answer's state, since only models are truncated.
pub struct Sheet {
    answer_id: i64,
    rubric_id: i64,
    pub study: Study,
    pub item: Item,
    pub text: String,
    pub revision: i64,
    pub rubric: Rubric,
    pub rubric_version: i64,
    /// This grader's own latest grade, never another's.
    pub earlier: Option<Verdict>,
    /// What the checker made of the answer. An audited answer has neither this nor `offered`.
    pub hint: Option<checkers::Verdict>,
    /// The network that the answer describes, as the checker read it.
    pub offered: Option<Network>,
}

/// A grade as it is given, with the versions of the text and the rubric that were read.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub mark: Mark,
    pub tags: Vec<String>,
    pub comment: String,
    pub revision: i64,
    pub rubric_version: i64,
}

pub async fn sheet(engine: &Engine, grader: &Account, study: &str, blind_id: i64) -> Result<Sheet> {
    let study = authorize(engine, grader.caller(), study, Role::Grader).await?;
    let answer = sql("SELECT answers.id, text, revision, content, COALESCE(is_audited, FALSE) AS is_audited
                      FROM answers JOIN attempts ON attempts.id = attempt_id JOIN items ON items.id = item_id
                      WHERE blind_id = $1 AND attempts.study_id = $2 AND NOT is_preview
                        AND state IN ('answered', 'truncated', 'refused')")
    .bind(blind_id)
    .bind(study.id)
    .optional(&engine.db)
    .await?
    .ok_or_else(|| Error::NotFound("This study has no such answer to grade.".into()))?;
    let mut item: Item = answer.json("content")?;
    study.definition.update_guidance(&mut item)?;
    let rubric = newest_rubric(study.id, &item.rubric).one(&engine.db).await?;
    let mut sheet = Sheet {
        answer_id: answer.get("id")?,
        rubric_id: rubric.get("id")?,
        study,
        item,
        text: answer.get("text")?,
        revision: answer.get("revision")?,
        rubric: rubric.json("definition")?,
        rubric_version: rubric.get("version")?,
        earlier: None,
        hint: None,
        offered: None,
    };
    let check = latest_check(sheet.answer_id).optional(&engine.db).await?;
    let check = check.as_ref().map(Grade::verdict_from_row).transpose()?;
    if !(answer.get("is_audited")? && check.as_ref().is_some_and(|check| check.is_certain)) {
        sheet.hint = check;
        sheet.offered = checkers::network_offered_for(&sheet.item, &sheet.text);
    }
    sheet.earlier = earlier_verdict(engine, grader, &sheet).await?;
    Ok(sheet)
}

pub async fn grade(
    engine: &Engine,
    grader: &Account,
    study: &str,
    blind_id: i64,
    verdict: &Verdict,
) -> Result<()> {
    let sheet = sheet(engine, grader, study, blind_id).await?;
    for (what, read, present) in [
        ("answer", verdict.revision, sheet.revision),
        ("rubric", verdict.rubric_version, sheet.rubric_version),
    ] {
        if read != present {
            return Err(Error::Conflict(format!(
                "The {what} changed while you had it open, so nothing was saved. Please grade it again."
            )));
        }
    }
    let tags = &sheet.study.definition.tags;
    ensure(
        verdict.tags.iter().all(|id| tags.iter().any(|tag| tag.id == *id)),
        "This study has no such tag.",
    )?;
    if verdict.comment.len() > ANSWER_LIMIT {
        return Err(Error::TooLarge("A comment may be at most 64 KB. Please shorten it.".into()));
    }
    let grade = NewGrade {
        answer_id: sheet.answer_id,
        grader: &grader.name,
        account_id: Some(grader.id),
        rubric: &sheet.rubric,
        rubric_id: sheet.rubric_id,
        verdict,
    };
    let mut transaction = engine.db.begin().await?;
    insert(&mut transaction, grade, engine.now()).await?;
    transaction.commit().await
}

pub struct NewGrade<'a> {
    pub answer_id: i64,
    pub grader: &'a str,
    pub account_id: Option<i64>,
    pub rubric: &'a Rubric,
    pub rubric_id: i64,
    pub verdict: &'a Verdict,
}

pub async fn insert(transaction: &mut Transaction, grade: NewGrade<'_>, now: Millis) -> Result<()> {
    let Verdict { mark, tags, comment, revision, .. } = grade.verdict;
    let score = grade.rubric.score(mark)?;
    let axes: BTreeMap<&String, bool> = match (grade.rubric, mark) {
        (Rubric::Axes(axes), Mark::AxesMet(met)) => {
            axes.iter().map(|axis| (&axis.id, met.contains(&axis.id))).collect()
        }
        _ => BTreeMap::new(),
    };
    sql("INSERT INTO grades (answer_id, answer_revision, source, grader, account_id, score_numerator,
                             score_denominator, axes, tags, comment, rubric_id, created_at)
         VALUES ($1, $2, 'person', $3, $4, $5, $6, $7, $8, $9, $10, $11)")
    .bind(grade.answer_id)
    .bind(*revision)
    .bind(grade.grader)
    .bind(grade.account_id)
    .bind(score.numerator())
    .bind(score.denominator())
    .bind(json(&axes)?)
    .bind(json(tags)?)
    .bind(comment.replace("\r\n", "\n"))
    .bind(grade.rubric_id)
    .bind(now)
    .run(transaction)
    .await
    .map(drop)
}

async fn earlier_verdict(
    engine: &Engine,
    grader: &Account,
    sheet: &Sheet,
) -> Result<Option<Verdict>> {
    let found = sql("SELECT * FROM grades WHERE answer_id = $1 AND account_id = $2 AND answer_revision = $3 AND rubric_id = $4
                     ORDER BY id DESC LIMIT 1")
    .bind(sheet.answer_id)
    .bind(grader.id)
    .bind(sheet.revision)
    .bind(sheet.rubric_id)
    .optional(&engine.db)
    .await?;
    let Some(row) = found else { return Ok(None) };
    let mark = match sheet.rubric {
        Rubric::Scale(_) => Mark::Point(Grade::from_row(&row)?.score.unwrap_or_default()),
        Rubric::Axes(_) => {
            let axes: BTreeMap<String, bool> = row.json("axes")?;
            Mark::AxesMet(axes.into_iter().filter_map(|(id, met)| met.then_some(id)).collect())
        }
    };
    Ok(Some(Verdict {
        mark,
        tags: row.json("tags")?,
        comment: row.get("comment")?,
        revision: sheet.revision,
        rubric_version: sheet.rubric_version,
    }))
}
