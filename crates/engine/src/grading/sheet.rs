//! One answer in front of a grader.

use quiz::{Item, Mark, Network, Rubric, checkers};

use super::pile;
use super::{Duty, Grade, Ledger, Shown, Source, Verdict, counting};
use crate::access::{Account, authorize};
use crate::db::{Row, sql};
use crate::studies::{Study, newest_rubric};
use crate::{Engine, Error, Result, token};

/// All that a grader sees. It leaves out the answer's state, since only models are truncated, and
/// the size of its pile, since only models repeat themselves.
pub struct Sheet {
    pub(super) answer_id: i64,
    pub(super) pile: String,
    pub(super) rubric_id: i64,
    pub blind_id: i64,
    pub duty: Duty,
    pub study: Study,
    pub item: Item,
    pub text: String,
    pub rubric: Rubric,
    pub shown: Shown,
    /// This grader's own latest grade, never another's.
    pub earlier: Option<Verdict>,
    /// What the checker made of the answer. An audited answer has none of these three.
    pub hint: Option<checkers::Verdict>,
    /// The byte ranges of the text that the checker did not understand.
    pub unread: Vec<std::ops::Range<usize>>,
    /// The network that the answer describes, as the checker read it.
    pub offered: Option<Network>,
    /// For an adjudicator alone: every grade, with whether it still counts, and the open flags.
    pub history: Vec<(Grade, bool)>,
    pub flags: Vec<Flag>,
    /// What researchers wrote back when they returned this grader's flags.
    pub replies: Vec<String>,
}

pub struct Flag {
    pub grader: String,
    pub comment: String,
}

/// An item as it is graded today.
pub struct Guidance {
    pub item: Item,
    pub rubric: Rubric,
    pub rubric_id: i64,
    pub rubric_version: i64,
}

/// `answer` is as `Study::corrected_item` needs it.
pub async fn guidance(engine: &Engine, study: &Study, answer: &Row) -> Result<Guidance> {
    let item = study.corrected_item(answer)?;
    let rubric = newest_rubric(study.id, &item.rubric).one(&engine.db).await?;
    Ok(Guidance {
        item,
        rubric: rubric.json("definition")?,
        rubric_id: rubric.get("id")?,
        rubric_version: rubric.get("version")?,
    })
}

pub async fn sheet(
    engine: &Engine,
    account: &Account,
    study: &str,
    duty: Duty,
    blind_id: i64,
) -> Result<Sheet> {
    let study = authorize(engine, account.caller(), study, duty.role()).await?;
    let answer = sql("SELECT answers.id, pile, text, content, form, seed, study_version_id,
                             EXISTS (SELECT 1 FROM answers AS same WHERE same.pile = answers.pile AND same.is_audited = TRUE) AS is_audited
                      FROM answers JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
                      WHERE blind_id = $1 AND answers.study_id + 0 = $2 AND pile IS NOT NULL")
    .bind(blind_id)
    .bind(study.id)
    .optional(&engine.db)
    .await?
    .ok_or_else(|| Error::NotFound("This study has no such answer to grade.".into()))?;
    let (answer_id, pile, text): (i64, String, String) =
        (answer.get("id")?, answer.get("pile")?, answer.get("text")?);
    let Guidance { item, rubric, rubric_id, rubric_version } =
        guidance(engine, &study, &answer).await?;
    let ledger =
        Ledger::around(&mut engine.db.snapshot().await?, study.id, answer_id, Some(&pile)).await?;
    let grades = ledger.of_answer(answer_id, Some(pile::Key::of(&pile)));
    let counting = counting(&grades);

    let check = counting.iter().find(|grade| grade.source == Source::Checker);
    let is_unaided = duty == Duty::Grade && answer.get("is_audited")?;
    let earlier = counting
        .iter()
        .find(|grade| {
            grade.source == duty.source() && *grade.grader == account.name && !grade.is_old_rubric
        })
        .map(|grade| Verdict {
            mark: mark_of(grade, &rubric),
            tags: grade.tags.to_vec(),
            comment: grade.comment.clone(),
        });
    let (history, flags) = match duty {
        Duty::Grade => Default::default(),
        Duty::Adjudicate => (super::history(&grades), open_flags(engine, &pile).await?),
    };
    let replies = sql(
        "SELECT reply FROM flags WHERE pile = $1 AND account_id = $2 AND reply <> '' ORDER BY id",
    );
    let replies = replies.bind(&pile).bind(account.id).all(&engine.db).await?;
    let hint = check.filter(|_| !is_unaided).map(|check| check.verdict());
    let unread = match hint.as_ref().filter(|hint| !hint.is_certain) {
        Some(_) => {
            let (item, text) = (item.clone(), text.clone());
            // A checker that fails has said so in its hint, and must not keep the sheet from a grader.
            crate::off_thread(move || item.unread(&text)).await.unwrap_or_default()
        }
        None => Vec::new(),
    };
    Ok(Sheet {
        replies: replies.iter().map(|row| row.get("reply")).collect::<Result<_>>()?,
        shown: Shown {
            fingerprint: token::hash(&text),
            rubric_version,
            has_earlier_grade: earlier.is_some(),
        },
        unread,
        hint,
        offered: item.offered_network(&text).filter(|_| !is_unaided),
        answer_id,
        pile,
        rubric_id,
        blind_id,
        duty,
        study,
        item,
        text,
        rubric,
        earlier,
        history,
        flags,
    })
}

fn mark_of(grade: &Grade, rubric: &Rubric) -> Mark {
    match rubric {
        Rubric::Scale(_) => Mark::Point(grade.score.unwrap_or_default()),
        Rubric::Axes(axes) => {
            let ids = axes.iter().map(|axis| axis.id.clone());
            Mark::AxesMet(ids.filter(|id| grade.axes.get(id) == Some(&true)).collect())
        }
    }
}

async fn open_flags(engine: &Engine, pile: &str) -> Result<Vec<Flag>> {
    let read = |row: &Row| Ok(Flag { grader: row.get("name")?, comment: row.get("comment")? });
    sql("SELECT name, comment FROM flags JOIN accounts ON accounts.id = account_id
         WHERE pile = $1 AND closed_by IS NULL ORDER BY flags.id")
    .bind(pile)
    .all(&engine.db)
    .await?
    .iter()
    .map(read)
    .collect()
}
