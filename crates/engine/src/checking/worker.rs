use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quiz::checkers::{self, Verdict};
use quiz::{Corrected, Item, Score};
use sandbox::Sandbox;
use serde::Deserialize;

use super::audit;
use crate::catalogue::{self, StoredRubric};
use crate::db::{Transaction, sql};
use crate::ledger::{self, NewGrade};
use crate::model::{AnswerId, AnswerState, GradeSource, ItemId, Study, StudyId, score_in_row};
use crate::time::{Millis, SECOND};
use crate::{Busy, Engine, Result, corrections, in_background, standing};

/// Verdicts are stored at least this often, so that slow programs do not hold back quick sums.
const BATCH_TIME: Duration = Duration::from_secs(2);
/// A claim that lapses only costs a second check.
const CLAIM: Millis = 30 * SECOND;

#[derive(Deserialize)]
struct DueAnswer {
    id: AnswerId,
    item_id: ItemId,
    revision: i64,
    /// When the claim ends. An edit of the study makes it due at another time.
    check_due_at: Option<Millis>,
    state: AnswerState,
    text: String,
    has_drawings: bool,
    population: String,
    is_drawn_for_audit: bool,
    /// Of the newest check of this text, if there is one.
    grader: Option<String>,
    #[serde(deserialize_with = "score_in_row")]
    score: Option<Score>,
    is_certain: Option<bool>,
    comment: Option<String>,
}

struct Job {
    answer: DueAnswer,
    item: Item,
    /// Its row says so already, unless it was drawn from an old version after the edit.
    is_in_doubt: bool,
    study: Arc<Study>,
    rubric: Arc<StoredRubric>,
    grader: String,
    /// Missing until it is checked, and if the batch's time runs out first.
    verdict: Option<Verdict>,
}

/// Checks until no answer is due.
pub fn check_due(engine: &Engine) -> Busy<'_, ()> {
    check_due_in(engine, None)
}

/// With no study named, the studies take turns, a batch each.
pub(super) fn check_due_in(engine: &Engine, only: Option<StudyId>) -> Busy<'_, ()> {
    // An idle server should not take the write lock every time that it looks.
    const WITH_DUE: &str = "
        SELECT id FROM studies WHERE id = COALESCE($2, id) AND (
            SELECT MIN(check_due_at) FROM answers WHERE study_id = studies.id AND check_due_at IS NOT NULL) <= $1";
    Box::pin(async move {
        loop {
            let studies: Vec<StudyId> = engine.db.all(sql!(WITH_DUE, engine.now(), only)).await?;
            if studies.is_empty() {
                return Ok(());
            }
            for study in studies {
                check_batch(engine, study).await?;
            }
        }
    })
}

async fn check_batch(engine: &Engine, study: StudyId) -> Result<()> {
    let (mut jobs, sandbox) = (claim(engine, study).await?, engine.sandbox.clone());
    let checking = in_background(move || {
        let started = Instant::now();
        for job in jobs.iter_mut().take_while(|_| started.elapsed() < BATCH_TIME) {
            job.verdict = Some(check(job, &sandbox));
        }
        jobs
    });
    let jobs = checking.await?;
    engine.db.write(async |transaction| record(transaction, jobs, engine.now()).await).await
}

async fn claim(engine: &Engine, study: StudyId) -> Result<Vec<Job>> {
    const CLAIM_DUE: &str = "
        UPDATE answers SET check_due_at = $2 WHERE check_due_at + 0 <= $1 AND id IN (
            SELECT id FROM answers WHERE study_id = $3 AND check_due_at <= $1 ORDER BY check_due_at LIMIT 50)
        RETURNING id";
    const CLAIMED: &str = "
        SELECT name, answers.id, item_id, revision, check_due_at, state,
            text, drawings <> '' AS has_drawings, COALESCE(population, '') AS population,
            is_audited IS NOT NULL AS is_drawn_for_audit, grader, score_numerator, score_denominator,
            is_certain, comment, content, form, seed, pick, study_version_id
        FROM answers JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
            JOIN respondents ON respondents.id = respondent_id
            JOIN studies ON studies.id = attempts.study_id LEFT JOIN grades ON grades.id = check_id
        WHERE answers.id = ANY($1) ORDER BY answers.id";
    let claiming = engine.db.write(async |transaction| {
        transaction.lock("checking");
        transaction
            .all::<AnswerId>(sql!(CLAIM_DUE, engine.now(), engine.now() + CLAIM, study))
            .await
    });
    let claimed = claiming.await?;
    let mut jobs = Vec::<Job>::new();
    for (name, answer, asked) in engine.db.all::<(String, _, _)>(sql!(CLAIMED, claimed[..])).await?
    {
        let study = match jobs.last() {
            Some(last) => last.study.clone(),
            None => Arc::new(catalogue::find(engine, &name).await?),
        };
        let Corrected { item, is_in_doubt } = corrections::corrected(engine, &study, asked).await?;
        let alike = jobs.iter().find(|job| job.item.rubric == item.rubric);
        let rubric = match alike {
            Some(job) => job.rubric.clone(),
            None => {
                Arc::new(engine.db.one(catalogue::newest_rubric(study.id, &item.rubric)).await?)
            }
        };
        let grader =
            format!("{} v{}", item.checker.as_deref().unwrap_or("checker"), checkers::VERSION);
        jobs.push(Job { answer, item, is_in_doubt, study, rubric, grader, verdict: None });
    }
    Ok(jobs)
}

/// Whatever goes wrong, the answer goes to a person and the queue moves on.
fn check(Job { answer, item, rubric, .. }: &Job, sandbox: &Sandbox) -> Verdict {
    if !rubric.definition.is_scale() {
        return Verdict::undecided(
            "the question's rubric has changed to one that the checker cannot use",
        );
    }
    match catch_unwind(AssertUnwindSafe(|| item.check(&answer.text, &rubric.definition, sandbox))) {
        Ok(Ok(_)) if answer.has_drawings && answer.text.trim().is_empty() => {
            Verdict::undecided("it is only drawn")
        }
        Ok(Ok(Verdict { score, reason, .. })) if answer.has_drawings => Verdict {
            score,
            is_certain: false,
            reason: format!("{reason}; that leaves out the drawing"),
        },
        // A reply that was cut short or refused is always for a person to read.
        Ok(Ok(verdict)) => Verdict {
            is_certain: verdict.is_certain && answer.state == AnswerState::Answered,
            ..verdict
        },
        Ok(Err(error)) => Verdict::undecided(error.to_string()),
        Err(_) => Verdict::undecided("the checker failed on this answer"),
    }
}

/// The jobs are of one study.
async fn record(transaction: &mut Transaction, mut jobs: Vec<Job>, now: Millis) -> Result<()> {
    // An update, because that keeps their authors from changing them meanwhile.
    const STILL_DUE: &str = "
        UPDATE answers SET check_due_at = check_due_at
        WHERE id = ANY($1) AND check_due_at IS NOT NULL RETURNING id, revision, check_due_at";
    const DOUBT: &str = "UPDATE items SET is_in_doubt = TRUE WHERE id = $1";
    const POSTPONE: &str = "UPDATE answers SET check_due_at = $2 WHERE id = ANY($1)";
    const CHECKED: &str = "
        UPDATE answers SET check_due_at = NULL, check_id = (SELECT MAX(id) FROM grades
            WHERE answer_id = answers.id AND answer_revision = revision AND source = 'checker')
        WHERE id = ANY($1)";
    transaction.lock("checking");
    let due: Vec<(AnswerId, i64, Option<Millis>)> =
        transaction.all(sql!(STILL_DUE, ids(&jobs)[..])).await?;
    jobs.retain(|Job { answer, .. }| {
        due.contains(&(answer.id, answer.revision, answer.check_due_at))
    });
    let (jobs, unchecked): (Vec<Job>, Vec<Job>) =
        jobs.into_iter().partition(|job| job.verdict.is_some());
    transaction.queue(sql!(POSTPONE, ids(&unchecked)[..], now));
    ledger::add(transaction, &Vec::from_iter(jobs.iter().filter_map(Job::new_grade)), now)?;
    transaction.queue(sql!(CHECKED, ids(&jobs)[..]));
    let Some(Job { study, .. }) = jobs.first() else { return Ok(()) };
    let mut settled = BTreeMap::<&str, Vec<AnswerId>>::new();
    for Job { answer, verdict, .. } in &jobs {
        if !answer.is_drawn_for_audit && verdict.as_ref().is_some_and(|verdict| verdict.is_certain)
        {
            settled.entry(&answer.population).or_default().push(answer.id);
        }
    }
    for (population, answers) in settled {
        audit::draw(transaction, study, population, answers).await?;
    }
    standing::lock(transaction, study.id);
    for job in jobs.iter().filter(|job| job.is_in_doubt) {
        transaction.queue(sql!(DOUBT, job.answer.item_id));
    }
    standing::refresh_checked(transaction, study.id, &ids(&jobs)).await
}

fn ids(jobs: &[Job]) -> Vec<AnswerId> {
    jobs.iter().map(|job| job.answer.id).collect()
}

impl Job {
    /// `None` if it would repeat the newest check.
    fn new_grade(&self) -> Option<NewGrade<'_>> {
        let (answer, Verdict { score, is_certain, reason }) =
            (&self.answer, self.verdict.as_ref()?);
        let newest =
            (answer.grader.as_ref(), answer.score, answer.is_certain, answer.comment.as_ref());
        (newest != (Some(&self.grader), *score, Some(*is_certain), Some(reason))).then(|| {
            NewGrade {
                revision: answer.revision,
                score: *score,
                is_certain: *is_certain,
                comment: reason,
                ..NewGrade::of(answer.id, GradeSource::Checker, &self.grader, self.rubric.id)
            }
        })
    }
}
