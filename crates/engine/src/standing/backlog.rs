//! What a write leaves to be done in steps, since it may touch any number of rows. Results wait
//! for it, and if its process dies any other goes on with it.

use serde::{Deserialize, Serialize};

use super::{lock, refresh, refresh_checked};
use crate::Result;
use crate::db::{Database, Statement, Transaction, json, sql};
use crate::model::{AnswerId, GradeId, ItemId, Pile, StudyId, TaskId};
use crate::time::Millis;

/// It is stored, so a later release must still read it. Any of its steps can be done twice.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    CheckAgain {
        items: Vec<ItemId>,
        drops_check: bool,
        due_at: Millis,
    },
    SetDoubt {
        items: Vec<ItemId>,
        is_in_doubt: bool,
    },
    /// The grades up to `last_grade` were given under an earlier key or notes.
    Outdate {
        items: Vec<ItemId>,
        is_to_redo: bool,
        last_grade: GradeId,
    },
    RedoOutdated,
    Refresh(Piles),
    /// Piles with too many checked answers for one transaction.
    RefreshChecked(Vec<Pile>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piles {
    All,
    OfItems(Vec<ItemId>),
    GradedByPeople,
    Judged,
    /// Under an earlier rubric, key or notes.
    GradedEarlier,
}

impl Task {
    /// `catch_up` should follow the commit.
    pub fn leave(&self, transaction: &mut Transaction, study: StudyId) -> Result<()> {
        const LEAVE: &str = "INSERT INTO backlog (study_id, task) VALUES ($1, $2)";
        // So that tasks are committed in the order of their ids.
        lock(transaction, study);
        transaction.queue(sql!(LEAVE, study, json(self)?));
        Ok(())
    }
}

impl Piles {
    fn query(&self, study: StudyId) -> Statement {
        const ALL: &str = "
            SELECT pile FROM answers WHERE study_id = $1 AND pile IS NOT NULL
            UNION SELECT grades.pile FROM grades JOIN rubrics ON rubrics.id = rubric_id
                WHERE study_id = $1 AND grades.pile IS NOT NULL
            UNION SELECT flags.pile FROM flags JOIN answers ON answers.id = answer_id WHERE study_id = $1";
        const OF_ITEMS: &str = "
            SELECT pile FROM answers WHERE item_id = ANY($1) AND pile IS NOT NULL
            UNION SELECT grades.pile FROM answers JOIN grades ON answer_id = answers.id
                WHERE item_id = ANY($1) AND grades.pile IS NOT NULL";
        const GRADED: &str = "
            SELECT DISTINCT pile FROM grades
            WHERE source = $2 AND rubric_id IN (SELECT id FROM rubrics WHERE study_id = $1)";
        const EARLIER: &str = "
            SELECT DISTINCT pile FROM grades JOIN rubrics ON rubrics.id = rubric_id
            WHERE study_id = $1 AND pile IS NOT NULL AND (is_outdated OR version < (
                SELECT MAX(version) FROM rubrics AS newest WHERE study_id = $1 AND name = rubrics.name))";
        match self {
            Self::All => sql!(ALL, study),
            Self::OfItems(items) => sql!(OF_ITEMS, items[..]),
            Self::GradedByPeople => sql!(GRADED, study, "person"),
            Self::Judged => sql!(GRADED, study, "judge"),
            Self::GradedEarlier => sql!(EARLIER, study),
        }
    }
}

/// Until the study has none left.
pub(super) async fn work_off(db: &Database, study: StudyId) -> Result<()> {
    const NEXT: &str = "SELECT id, task FROM backlog WHERE study_id = $1 ORDER BY id LIMIT 1";
    while let Some((id, task)) = db.optional::<(_, String)>(sql!(NEXT, study)).await? {
        let at_work = TaskAtWork { db, study, id };
        at_work.carry_out(serde_json::from_str(&task)?).await?;
        let ending = db.write(async |transaction| {
            at_work.lock(transaction);
            transaction.change(sql!("DELETE FROM backlog WHERE id = $1", id)).await
        });
        ending.await?;
    }
    Ok(())
}

struct TaskAtWork<'a> {
    db: &'a Database,
    study: StudyId,
    id: TaskId,
}

/// One step of a task, with its rows.
enum TaskStep<'a> {
    OnAnswers(Statement),
    OnWhatDecidesStandings(Statement),
    Refresh(&'a [Pile]),
    RefreshChecked(&'a [AnswerId]),
}

impl TaskAtWork<'_> {
    async fn carry_out(&self, task: Task) -> Result<()> {
        const ANSWERS: &str = "SELECT id FROM answers WHERE item_id = ANY($1) AND pile IS NOT NULL";
        const CHECK_AGAIN: &str = "
            UPDATE answers SET check_due_at = $2, check_id = CASE WHEN $3 THEN 0 ELSE check_id END
            WHERE id = ANY($1) AND pile IS NOT NULL";
        const DOUBT: &str = "UPDATE items SET is_in_doubt = $2 WHERE id = ANY($1)";
        const GRADES: &str = "
            SELECT grades.id FROM answers JOIN grades ON answer_id = answers.id
            WHERE item_id = ANY($1) AND grades.pile IS NOT NULL AND grades.id + 0 <= $2";
        const OUTDATED: &str = "
            SELECT id FROM grades WHERE is_outdated AND NOT is_to_redo
                AND rubric_id IN (SELECT id FROM rubrics WHERE study_id = $1)";
        const OUTDATE: &str = "UPDATE grades SET is_outdated = TRUE, is_to_redo = is_to_redo OR $2 WHERE id = ANY($1)";
        const CHECKED: &str = "SELECT id FROM answers WHERE pile = ANY($1) AND check_id + 0 <> 0";
        let Self { db, study, .. } = self;
        let outdate = async |grades: Vec<GradeId>, is_to_redo: bool| {
            self.in_steps(grades, |part| {
                TaskStep::OnWhatDecidesStandings(sql!(OUTDATE, *part, is_to_redo))
            })
            .await
        };
        match task {
            Task::CheckAgain { items, drops_check, due_at } => {
                let answers: Vec<AnswerId> = db.all(sql!(ANSWERS, items[..])).await?;
                self.in_steps(answers, |part| {
                    TaskStep::OnAnswers(sql!(CHECK_AGAIN, *part, due_at, drops_check))
                })
                .await
            }
            Task::SetDoubt { items, is_in_doubt } => {
                self.in_steps(items, |part| {
                    TaskStep::OnWhatDecidesStandings(sql!(DOUBT, *part, is_in_doubt))
                })
                .await
            }
            Task::Outdate { items, is_to_redo, last_grade } => {
                outdate(db.all(sql!(GRADES, items[..], last_grade)).await?, is_to_redo).await
            }
            Task::RedoOutdated => outdate(db.all(sql!(OUTDATED, *study)).await?, true).await,
            Task::Refresh(piles) => {
                self.in_steps(db.all(piles.query(*study)).await?, |part| TaskStep::Refresh(part))
                    .await
            }
            Task::RefreshChecked(piles) => {
                let answers = db.all(sql!(CHECKED, piles[..])).await?;
                self.in_steps(answers, |part| TaskStep::RefreshChecked(part)).await
            }
        }
    }

    /// It stops if another process has finished the task, or it could undo a later one.
    async fn in_steps<T: Ord>(
        &self,
        mut rows: Vec<T>,
        step: impl Fn(&[T]) -> TaskStep<'_>,
    ) -> Result<()> {
        rows.sort_unstable();
        let (mut steps, mut left) = (self.db.steps(), &rows[..]);
        while let Some(part) = steps.take(&mut left) {
            let mut transaction = steps.begin().await?;
            self.lock(&mut transaction);
            if !transaction.has(sql!("SELECT 1 FROM backlog WHERE id = $1", self.id)).await? {
                return steps.commit(transaction).await;
            }
            match step(part) {
                TaskStep::OnAnswers(change) => {
                    // A checker holds many answers too, and takes them in another order.
                    transaction.lock("checking");
                    transaction.queue(change);
                }
                TaskStep::OnWhatDecidesStandings(change) => {
                    lock(&mut transaction, self.study);
                    transaction.queue(change);
                }
                TaskStep::Refresh(piles) => {
                    refresh(&mut transaction, self.study, piles).await?;
                }
                TaskStep::RefreshChecked(answers) => {
                    refresh_checked(&mut transaction, self.study, answers).await?
                }
            }
            steps.commit(transaction).await?;
        }
        Ok(())
    }

    fn lock(&self, transaction: &mut Transaction) {
        transaction.lock(&format!("backlog of study {}", self.study));
    }
}
