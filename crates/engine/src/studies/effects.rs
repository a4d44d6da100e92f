//! What a new version, or a decision about one, does to the answers and grades that there are.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::corrections::{AskedItem, History};
use crate::db::{Transaction, sql};
use crate::model::{ItemId, Study};
use crate::standing::{Piles, Task};
use crate::time::Millis;
use crate::{Busy, Engine, Lane, Result, standing};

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
pub async fn apply(
    transaction: &mut Transaction,
    study: &Study,
    effects: &[Effect],
    grades_stand: bool,
    now: Millis,
) -> Result<()> {
    standing::lock(transaction, study.id);
    let last_grade = transaction.one(sql!("SELECT COALESCE(MAX(id), 0) FROM grades")).await?;
    let mut leave = |is_meant: &dyn Fn(&Effect) -> bool, task: &dyn Fn(Vec<ItemId>) -> Task| {
        let meant = effects.iter().filter(|effect| is_meant(effect)).map(|effect| effect.item);
        let items = Vec::from_iter(BTreeSet::from_iter(meant));
        if items.is_empty() { Ok(()) } else { task(items).leave(transaction, study.id) }
    };
    let check_again =
        |drops_check| move |items| Task::CheckAgain { items, drops_check, due_at: now };
    let outdate = |is_to_redo| move |items| Task::Outdate { items, is_to_redo, last_grade };
    // A check that is under way must not bring back a doubt that has been settled.
    leave(&|it| it.has_checker && it.was_in_doubt != it.is_in_doubt, &check_again(false))?;
    leave(&|it| it.changes.checker || it.changes.rubric && it.has_checker, &check_again(true))?;
    for is_in_doubt in [false, true] {
        let is_new = |it: &Effect| it.is_in_doubt == is_in_doubt && it.was_in_doubt != is_in_doubt;
        leave(&is_new, &|items| Task::SetDoubt { items, is_in_doubt })?;
    }
    leave(&|it| it.changes.guidance && !grades_stand, &outdate(false))?;
    leave(&|it| it.changes.key, &outdate(true))?;
    leave(&|_| true, &|items| Task::Refresh(Piles::OfItems(items)))
}
