//! What a new version, or a decision about one, does to the answers and grades that there are.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::corrections::{AskedItem, History};
use crate::db::{Transaction, sql};
use crate::model::{ItemId, Pile, Study};
use crate::time::Millis;
use crate::{Busy, Engine, Lane, standing};

const ITEMS_AT_ONCE: usize = 1000;

/// What has changed for one item.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Changes {
    pub key: bool,
    /// The checker or its parameters.
    pub checker: bool,
    /// The reference answer or the notes.
    pub guidance: bool,
    pub rubric: bool,
}

pub struct Effect {
    pub question: String,
    pub answers: usize,
    /// Those of people and judges.
    pub grades: usize,
    pub changes: Changes,
    pub is_in_doubt: bool,
    item: ItemId,
    was_in_doubt: bool,
    has_checker: bool,
}

#[derive(Deserialize)]
struct AnsweredItem {
    item_id: ItemId,
    is_in_doubt: bool,
    answers: usize,
    grades: usize,
    asked: AskedItem,
}

/// For the items of these questions.
pub fn between<'a>(
    engine: &'a Engine,
    study: &'a Study,
    questions: &'a [String],
    histories: [History; 2],
) -> Busy<'a, Vec<Effect>> {
    const ANSWERED: &str = "
        SELECT item_id, is_in_doubt, answers, grades, content, form, seed, pick, study_version_id
        FROM (SELECT item_id, MIN(attempt_id) AS first_attempt, COUNT(pile) AS answers,
                CAST(SUM((SELECT COUNT(*) FROM grades WHERE answer_id = answers.id
                    AND grades.pile = answers.pile AND taken_back_at IS NULL)) AS BIGINT) AS grades
            FROM answers JOIN attempts ON attempts.id = attempt_id
            WHERE answers.study_id = $1 AND question = ANY($2) AND NOT is_preview
            GROUP BY item_id, study_version_id) AS answered
        JOIN items ON items.id = item_id JOIN attempts ON attempts.id = first_attempt";
    Box::pin(async move {
        let answered: Vec<AnsweredItem> =
            engine.db.all(sql!(ANSWERED, study.id, *questions)).await?;
        Lane::StudyFiles
            .run(move || answered.iter().filter_map(|item| effect(item, &histories)).collect())
            .await
    })
}

fn effect(answered: &AnsweredItem, histories: &[History; 2]) -> Option<Effect> {
    let [before, after] = histories.each_ref().map(|history| history.corrected(&answered.asked));
    let (old, new) = (before.item, after.item);
    let [old_rubric, new_rubric] = histories.each_ref().map(|history| {
        history.versions.iter().rev().find_map(|(_, version)| version.rubrics.get(&new.rubric))
    });
    let expected = old.params.get("expected").zip(new.params.get("expected"));
    let changes = Changes {
        key: !old.key.is_null() && old.key != new.key
            || expected.is_some_and(|(old, new)| old != new),
        checker: (&old.checker, &old.params) != (&new.checker, &new.params),
        guidance: (&old.reference, &old.notes) != (&new.reference, &new.notes),
        rubric: old_rubric != new_rubric,
    };
    let has_checker = old.checker.is_some() || new.checker.is_some();
    let changes = Changes { checker: changes.checker && has_checker, ..changes };
    (changes != Changes::default() || after.is_in_doubt || answered.is_in_doubt).then_some(Effect {
        question: new.question,
        answers: answered.answers,
        grades: answered.grades,
        changes,
        is_in_doubt: after.is_in_doubt,
        item: answered.item_id,
        was_in_doubt: answered.is_in_doubt,
        has_checker,
    })
}

/// Checkers' scores are made again. Others' are marked, and under a new key go back to the graders.
/// `standing::catch_up` must follow the commit.
pub fn apply<'a>(
    transaction: &'a mut Transaction,
    study: &'a Study,
    effects: &'a [Effect],
    grades_stand: bool,
    now: Millis,
) -> Busy<'a, ()> {
    const CHECK_AGAIN: &str = "
        UPDATE answers SET check_due_at = $1, check_id = CASE WHEN $2 THEN 0 ELSE check_id END
        WHERE item_id = ANY($3) AND pile IS NOT NULL";
    const DOUBT: &str = "UPDATE items SET is_in_doubt = $1 WHERE id = ANY($2)";
    const OUTDATE: &str = "
        UPDATE grades SET is_outdated = TRUE, is_to_redo = is_to_redo OR $1
        WHERE pile IS NOT NULL AND answer_id IN (SELECT id FROM answers WHERE item_id = ANY($2))";
    const PILES: &str = "
        SELECT pile FROM answers WHERE item_id = ANY($1) AND pile IS NOT NULL
        UNION SELECT grades.pile FROM answers JOIN grades ON answer_id = answers.id
            WHERE item_id = ANY($1) AND grades.pile IS NOT NULL";
    Box::pin(async move {
        let items = |is_meant: &dyn Fn(&Effect) -> bool| -> Vec<Vec<ItemId>> {
            let meant = effects.iter().filter(|effect| is_meant(effect)).map(|effect| effect.item);
            let meant = Vec::from_iter(BTreeSet::from_iter(meant));
            meant.chunks(ITEMS_AT_ONCE).map(<[ItemId]>::to_vec).collect()
        };
        // A check that is under way must not bring back a doubt that has been settled.
        for items in items(&|it| it.has_checker && it.was_in_doubt != it.is_in_doubt) {
            transaction.queue(sql!(CHECK_AGAIN, now, false, items[..]));
        }
        for items in items(&|it| it.changes.checker || it.changes.rubric && it.has_checker) {
            transaction.queue(sql!(CHECK_AGAIN, now, true, items[..]));
        }
        standing::lock(transaction, study.id);
        for is_in_doubt in [false, true] {
            for items in
                items(&|it| it.is_in_doubt == is_in_doubt && it.was_in_doubt != is_in_doubt)
            {
                transaction.queue(sql!(DOUBT, is_in_doubt, items[..]));
            }
        }
        for items in items(&|it| it.changes.guidance && !grades_stand) {
            transaction.queue(sql!(OUTDATE, false, items[..]));
        }
        for items in items(&|it| it.changes.key) {
            transaction.queue(sql!(OUTDATE, true, items[..]));
        }
        let mut piles = Vec::new();
        for items in items(&|_| true) {
            if piles.len() <= standing::MOST_AT_ONCE {
                piles.extend(transaction.all::<Pile>(sql!(PILES, items[..])).await?);
            }
        }
        standing::refresh_or_mark(transaction, study.id, &piles).await
    })
}
