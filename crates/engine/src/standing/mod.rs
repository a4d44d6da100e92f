//! Stores each answer's standing whenever anything that decides it has changed. Queues, counts and
//! results read it through `answers LEFT JOIN standings USING (check_id, pile)`.

mod backlog;
mod catching_up;
mod rule;

pub use backlog::{Piles, Task};
pub use catching_up::{adopt_rule, bring_up_to_date, catch_up, snapshot, twinned_snapshot};
pub use rule::{Need, counting, history, independent};

use std::collections::{BTreeSet, HashSet};

use quiz::Score;
use serde::{Deserialize, Deserializer};

use crate::db::{Transaction, json, sql, values};
use crate::ledger::{self, with_grade};
use crate::model::{
    AnswerId, FinalScore, Grade, GradeId, GradeSource, Pile, StudyId, score_in_row,
};
use crate::{Busy, Result, Word};
use rule::{Evidence, Standing};

/// Raise it whenever `rule` changes, and stored standings are made again at the next start.
pub const RULE: i64 = 2;
const PILES_AT_ONCE: usize = 1000;
/// To refresh more in one transaction would keep students waiting.
const CHECKS_AT_ONCE: usize = 2000;

/// How many of a judge's answers people grade in each population and level, before more of any.
pub const SAMPLE_ROUND: usize = 15;

/// The table `judged`: the answers of the study `$1` that its judge has scored, each with its
/// `place` in a random order of its population and level.
macro_rules! judged_answers {
    () => {
        concat!(
            "(SELECT answers.id AS answer_id, blind_id, pile, population, level, question, source,
                  judge_numerator, judge_denominator,
                  ROW_NUMBER() OVER (PARTITION BY population, level ORDER BY blind_id) AS place
              FROM answers JOIN standings USING (check_id, pile) JOIN attempts ON attempts.id = attempt_id
                  JOIN respondents ON respondents.id = respondent_id
              WHERE answers.study_id = $1 AND judge_numerator IS NOT NULL AND ",
            $crate::model::not_set_aside!(),
            ") AS judged"
        )
    };
}
pub(crate) use judged_answers;

/// For `#[serde(deserialize_with)]`, from a standing's score, `source` and `is_old_rubric`.
pub fn final_score_in_row<'de, D: Deserializer<'de>>(
    row: D,
) -> std::result::Result<Option<FinalScore>, D::Error> {
    #[derive(Deserialize)]
    struct StoredScore {
        #[serde(deserialize_with = "score_in_row")]
        score: Option<Score>,
        source: Option<GradeSource>,
        is_old_rubric: Option<bool>,
    }
    let StoredScore { score, source, is_old_rubric } = StoredScore::deserialize(row)?;
    let is_old_rubric = is_old_rubric == Some(true);
    Ok(score.zip(source).map(|(score, source)| FinalScore { score, source, is_old_rubric }))
}

/// Whoever changes a study's standings holds this. It comes after any lock on a row of `answers`.
pub fn lock(transaction: &mut Transaction, study: StudyId) {
    transaction.lock(&format!("standings of study {study}"));
}

/// After a change to the grades or flags of these piles, or to what those were given under.
/// False if they have so many checked answers that some are left to the backlog.
pub fn refresh<'a>(
    transaction: &'a mut Transaction,
    study: StudyId,
    piles: &'a [Pile],
) -> Busy<'a, bool> {
    Box::pin(async move {
        const CHECKS: &str = with_grade!(
            "answers.pile, is_audited",
            "answers CROSS JOIN grades",
            "grades.id = check_id AND answers.pile = ANY($1)"
        );
        lock(transaction, study);
        let mut is_done = true;
        for piles in piles.chunks(PILES_AT_ONCE) {
            let checks = transaction.all(sql!(CHECKS, piles).limited(CHECKS_AT_ONCE)).await?;
            if checks.len() == CHECKS_AT_ONCE {
                Task::RefreshChecked(piles.to_vec()).leave(transaction, study)?;
                is_done = false;
            }
            store(transaction, study, piles, checks).await?;
        }
        Ok(is_done)
    })
}

/// After these answers have been checked. The rest of their piles, which may be large, stay.
pub async fn refresh_checked(
    transaction: &mut Transaction,
    study: StudyId,
    answers: &[AnswerId],
) -> Result<()> {
    const CHECKS: &str = with_grade!(
        "answers.pile, is_audited",
        "answers CROSS JOIN grades",
        "grades.id = check_id AND answers.id = ANY($1)"
    );
    lock(transaction, study);
    let checks: Vec<Check> = transaction.all(sql!(CHECKS, answers)).await?;
    let piles = BTreeSet::from_iter(checks.iter().map(|check| check.pile.clone()));
    store(transaction, study, &Vec::from_iter(piles), checks).await
}

/// The newest check of an answer's present text.
#[derive(Deserialize)]
struct Check {
    pile: Pile,
    is_audited: Option<bool>,
    grade: Grade,
}

/// A row for each check, and for the unchecked answers of each pile that has grades, flags or a doubt.
async fn store(
    transaction: &mut Transaction,
    study: StudyId,
    piles: &[Pile],
    checks: Vec<Check>,
) -> Result<()> {
    const POLICY: &str = "
        SELECT double_percent, counted_judge,
            EXISTS (SELECT 1 FROM items WHERE study_id = $1 AND is_in_doubt)
        FROM studies WHERE id = $1";
    const IN_DOUBT: &str = "
        SELECT DISTINCT pile FROM answers JOIN items ON items.id = item_id
        WHERE pile = ANY($1) AND is_in_doubt";
    const FLAGGED: &str = "SELECT pile FROM flags WHERE pile = ANY($1) AND closed_by IS NULL";
    const CLEAR: &str = "DELETE FROM standings WHERE check_id = 0 AND pile = ANY($1)";
    const STORE: &str = "
        INSERT INTO standings (check_id, pile, score_numerator, score_denominator, source,
            is_old_rubric, is_requeued, is_settled, need, first_grader, tags, judge_numerator, judge_denominator)
        VALUES ... ON CONFLICT (check_id, pile) DO UPDATE SET
            (score_numerator, score_denominator, source, is_old_rubric, is_requeued, is_settled,
                need, first_grader, tags, judge_numerator, judge_denominator)
            = (excluded.score_numerator, excluded.score_denominator, excluded.source,
                excluded.is_old_rubric, excluded.is_requeued, excluded.is_settled, excluded.need,
                excluded.first_grader, excluded.tags, excluded.judge_numerator, excluded.judge_denominator)";
    let (double_percent, counted_judge, has_doubts): (_, Option<String>, bool) =
        transaction.one(sql!(POLICY, study)).await?;
    let mut in_doubt = HashSet::<Pile>::new();
    if has_doubts {
        in_doubt.extend(transaction.all::<Pile>(sql!(IN_DOUBT, piles)).await?);
    }
    let flagged = HashSet::<Pile>::from_iter(transaction.all(sql!(FLAGGED, piles)).await?);
    let grades = ledger::of_piles(transaction, piles).await?;
    let row = |pile: &Pile, check: Option<&Check>| {
        let Standing { score, judged, is_requeued, is_settled, need, first_grader, tags } =
            rule::standing(&Evidence {
                grades: grades.get(pile).map_or(&[], Vec::as_slice),
                check: check.map(|check| &check.grade),
                is_audited: check.is_some_and(|check| check.is_audited == Some(true)),
                is_flagged: flagged.contains(pile),
                is_marked_twice: pile.is_marked_twice(double_percent),
                counted_judge: counted_judge.as_deref(),
                is_in_doubt: in_doubt.contains(pile),
            });
        Ok(values![
            check.map_or(GradeId(0), |check| check.grade.id),
            pile,
            score.map(|found| found.score.numerator()),
            score.map(|found| found.score.denominator()),
            score.map(|found| found.source.word()),
            score.is_some_and(|found| found.is_old_rubric),
            is_requeued,
            is_settled,
            need.word(),
            first_grader,
            json(&tags)?,
            judged.map(Score::numerator),
            judged.map(Score::denominator)
        ])
    };
    let (touched, bare): (Vec<Pile>, Vec<Pile>) = piles.iter().cloned().partition(|pile| {
        grades.contains_key(pile) || flagged.contains(pile) || in_doubt.contains(pile)
    });
    let unchecked = touched.iter().map(|pile| row(pile, None));
    let rows = unchecked.chain(checks.iter().map(|check| row(&check.pile, Some(check))));
    if !bare.is_empty() {
        transaction.queue(sql!(CLEAR, bare[..]));
    }
    transaction.queue_rows(STORE, rows.collect::<Result<_>>()?);
    Ok(())
}
