//! One answer in front of a grader.

use quiz::checkers::Verdict;
use quiz::{Item, Mark, Network, Rubric, Score};
use serde::Deserialize;

use super::{Assessment, Shown};
use crate::access::Seat;
use crate::catalogue::{self, StoredRubric};
use crate::corrections::{self, AskedItem};
use crate::db::{json, sql};
use crate::model::{AnswerId, BlindId, Drawings, Duty, Grade, GradeSource, Pile, RubricId, Study};
use crate::{Error, Result, ledger, off_thread, standing, token};

/// All that a grader sees. It leaves out the answer's state, since only models are truncated, and
/// the size of its pile, since only models repeat themselves.
pub struct Sheet {
    pub(super) answer_id: AnswerId,
    pub(super) revision: i64,
    pub(super) pile: Pile,
    pub(super) rubric_id: RubricId,
    pub blind_id: BlindId,
    pub duty: Duty,
    pub study: Study,
    pub item: Item,
    pub text: String,
    pub drawings: Drawings,
    pub rubric: Rubric,
    pub shown: Shown,
    /// This grader's own latest grade, never another's.
    pub earlier: Option<Assessment>,
    /// The same, if it was given under an earlier rubric or key.
    pub outdated: Option<Grade>,
    /// A researcher's score that is to be redone, and that a grader's would now replace.
    pub adjudicated: Option<Score>,
    /// What the checker made of the answer. An audited answer has none of these three.
    pub hint: Option<Verdict>,
    /// The byte ranges of the text that the checker did not understand.
    pub unread: Vec<std::ops::Range<usize>>,
    /// The network that the answer describes, as the checker read it.
    pub offered: Option<Network>,
    /// For an adjudicator alone: every grade, with whether it still counts, and the open flags.
    pub history: Vec<(Grade, bool)>,
    pub flags: Vec<Flag>,
    /// What researchers wrote back to this grader's flags, or to anyone's while nobody has graded it.
    pub replies: Vec<String>,
}

#[derive(Deserialize)]
pub struct Flag {
    pub grader: String,
    pub comment: String,
}

#[derive(Deserialize)]
struct AnswerToGrade {
    id: AnswerId,
    revision: i64,
    pile: Pile,
    text: String,
    drawings: Drawings,
    is_audited: bool,
    asked: AskedItem,
}

const ANSWER: &str = "
    SELECT answers.id, revision, pile, text, drawings, content, form, seed, pick, study_version_id, EXISTS (
        SELECT 1 FROM answers AS same WHERE same.pile = answers.pile AND same.is_audited = TRUE
    ) AS is_audited
    FROM answers JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
    WHERE blind_id = $1 AND answers.study_id + 0 = $2 AND pile IS NOT NULL";
const OPEN_FLAGS: &str = "
    SELECT name AS grader, comment FROM flags JOIN accounts ON accounts.id = account_id
    WHERE pile = $1 AND closed_by IS NULL ORDER BY flags.id";
const REPLIES: &str = "SELECT reply FROM flags WHERE pile = $1 AND (account_id = $2 OR $3) AND reply <> '' ORDER BY id";

pub async fn sheet(seat: &Seat, blind_id: BlindId) -> Result<Sheet> {
    let (db, study, duty) = (seat.db(), &seat.study, seat.duty);
    let found = db.optional(sql!(ANSWER, blind_id, study.id)).await?;
    let AnswerToGrade { id, revision, pile, text, drawings, is_audited, asked } =
        found.ok_or_else(|| Error::NotFound("This study has no such answer to grade.".into()))?;
    let item = corrections::corrected(&seat.engine, study, asked).await?.item;
    let rubric: StoredRubric = db.one(catalogue::newest_rubric(study.id, &item.rubric)).await?;
    let grades = ledger::of_answer(db, id).await?;
    let counting = standing::counting(&grades);

    let is_own =
        |grade: &&&Grade| grade.source == duty.source() && grade.grader == seat.account.name;
    let own = counting.iter().find(is_own).copied();
    let earlier = own
        .filter(|grade| !grade.is_old_rubric)
        .map(|grade| assessment_of(grade, &rubric.definition));
    let outdated = own.filter(|grade| grade.is_old_rubric).cloned();
    let is_to_redo =
        |grade: &&&Grade| grade.source == GradeSource::Adjudication && grade.is_requeued;
    let adjudicated = counting.iter().rfind(is_to_redo).and_then(|grade| grade.score);
    let is_read = counting.iter().any(|grade| grade.is_by_person());
    let check = counting.iter().find(|grade| grade.source == GradeSource::Checker);
    // Someone may have overturned that certainty, and a grader must not be led back to it.
    let is_second_opinion = is_read && check.is_some_and(|check| check.is_certain);
    let is_unaided = duty == Duty::Grade && (is_audited || is_second_opinion);
    let hint = check.filter(|_| !is_unaided).map(|check| check.verdict());
    let mut unread = Vec::new();
    if hint.as_ref().is_some_and(|hint| !hint.is_certain) {
        let (item, text) = (item.clone(), text.clone());
        // A checker that fails has said so in its hint, and must not keep the sheet from a grader.
        unread = off_thread(move || item.unread(&text)).await.unwrap_or_default();
    }
    let (history, flags) = match duty {
        Duty::Grade => Default::default(),
        Duty::Adjudicate => (standing::history(&grades), db.all(sql!(OPEN_FLAGS, pile)).await?),
    };
    Ok(Sheet {
        replies: db.all(sql!(REPLIES, pile, seat.account.id, !is_read)).await?,
        shown: Shown {
            fingerprint: token::hash(json(&(
                &text,
                &drawings.0,
                &item.key,
                &item.reference,
                &item.notes,
            ))?),
            rubric_version: rubric.version,
            has_earlier_grade: earlier.is_some(),
        },
        offered: item.offered_network(&text).filter(|_| !is_unaided),
        answer_id: id,
        rubric_id: rubric.id,
        rubric: rubric.definition,
        study: study.clone(),
        revision,
        pile,
        blind_id,
        duty,
        item,
        text,
        drawings,
        earlier,
        outdated,
        adjudicated,
        hint,
        unread,
        history,
        flags,
    })
}

fn assessment_of(grade: &Grade, rubric: &Rubric) -> Assessment {
    let mark = match rubric {
        Rubric::Scale(_) => Mark::Point(grade.score.unwrap_or_default()),
        Rubric::Axes(axes) => {
            let ids = axes.iter().map(|axis| axis.id.clone());
            Mark::AxesMet(ids.filter(|id| grade.axes.get(id) == Some(&true)).collect())
        }
    };
    Assessment {
        mark,
        tags: grade.tags.clone(),
        comment: grade.comment.clone(),
        is_for_author: grade.is_for_author,
    }
}
