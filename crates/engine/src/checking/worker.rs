use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use quiz::checkers::{self, Verdict};
use quiz::{Item, Rubric, Score};
use sandbox::Sandbox;

use super::audit;
use crate::attempts::AnswerState;
use crate::db::{Transaction, quick, sql};
use crate::grading::Ledger;
use crate::studies::{self, newest_rubric};
use crate::time::{Millis, SECOND};
use crate::{Engine, Result, off_thread};

const BATCH: i64 = 50;
/// Verdicts are stored at least this often, so that slow programs do not hold back quick sums.
const BATCH_TIME: Duration = Duration::from_secs(2);
/// A claim that lapses only costs a second check, of which the first to end is kept.
const CLAIM: Millis = 30 * SECOND;

struct Job {
    answer_id: i64,
    revision: i64,
    state: AnswerState,
    text: String,
    item: Item,
    study_id: i64,
    population: String,
    rubric: Rubric,
    audit_share: Score,
    is_drawn_for_audit: bool,
}

/// Checks until no answer is due.
pub async fn check_due(engine: &Engine) -> Result<()> {
    loop {
        let jobs = claim(engine).await?;
        if jobs.is_empty() {
            return Ok(());
        }
        let sandbox = engine.sandbox.clone();
        let checked = off_thread(move || {
            let started = Instant::now();
            let check_in_time =
                |job: Job| ((started.elapsed() < BATCH_TIME).then(|| check(&job, &sandbox)), job);
            jobs.into_iter().map(check_in_time).collect::<Vec<_>>()
        })
        .await?;

        let mut transaction = engine.db.begin().await?;
        transaction.lock("checking").await?;
        for (verdict, job) in checked {
            let is_current = quick("UPDATE answers SET check_due_at = $1 WHERE id = $2 AND revision = $3 AND check_due_at IS NOT NULL")
                .bind(verdict.is_none().then(|| engine.now()))
                .bind(job.answer_id)
                .bind(job.revision)
                .run(&mut transaction)
                .await?;
            if let (1, Some(verdict)) = (is_current, verdict) {
                record(&mut transaction, &job, &verdict, engine.now()).await?;
            }
        }
        transaction.commit().await?;
    }
}

async fn claim(engine: &Engine) -> Result<Vec<Job>> {
    let rows = sql("SELECT answers.id, revision, state, text, content, check_due_at, attempts.study_id, name,
                           form, seed, study_version_id,
                           COALESCE(population, '') AS population, is_audited IS NOT NULL AS is_drawn
                    FROM answers JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
                    JOIN respondents ON respondents.id = respondent_id JOIN studies ON studies.id = attempts.study_id
                    WHERE check_due_at <= $1 ORDER BY check_due_at LIMIT $2")
    .bind(engine.now())
    .bind(BATCH)
    .all(&engine.db)
    .await?;
    let mut jobs = Vec::new();
    for row in &rows {
        let study = studies::find(engine, &row.get::<String>("name")?).await?;
        let item = study.corrected_item(row)?;
        let rubric = match study.definition.rubrics.get(&item.rubric) {
            Some(rubric) => rubric.clone(),
            None => {
                newest_rubric(study.id, &item.rubric).one(&engine.db).await?.json("definition")?
            }
        };
        jobs.push(Job {
            answer_id: row.get("id")?,
            revision: row.get("revision")?,
            state: row.word("state")?,
            text: row.get("text")?,
            rubric,
            item,
            study_id: row.get("study_id")?,
            population: row.get("population")?,
            audit_share: study.definition.audit_share,
            is_drawn_for_audit: row.get("is_drawn")?,
        });
    }
    if jobs.is_empty() {
        return Ok(jobs);
    }
    let mut claimed = Vec::new();
    let mut transaction = engine.db.begin().await?;
    transaction.lock("checking").await?;
    for (job, row) in jobs.into_iter().zip(rows) {
        let claim = quick("UPDATE answers SET check_due_at = $1 WHERE id = $2 AND revision = $3 AND check_due_at = $4")
            .bind(engine.now() + CLAIM)
            .bind(job.answer_id)
            .bind(job.revision)
            .bind(row.get::<i64>("check_due_at")?);
        if claim.run(&mut transaction).await? == 1 {
            claimed.push(job);
        }
    }
    transaction.commit().await?;
    Ok(claimed)
}

/// Whatever goes wrong, the answer goes to a person and the queue moves on.
fn check(job: &Job, sandbox: &Sandbox) -> Verdict {
    let rubric = &job.rubric;
    if !checkers::can_score(rubric) {
        return Verdict::undecided(
            "the question's rubric has changed to one that the checker cannot use",
        );
    }
    match catch_unwind(AssertUnwindSafe(|| job.item.check(&job.text, rubric, sandbox))) {
        // A reply that was cut short or refused is always for a person to read.
        Ok(Ok(verdict)) => Verdict {
            is_certain: verdict.is_certain && job.state == AnswerState::Answered,
            ..verdict
        },
        Ok(Err(error)) => Verdict::undecided(error.to_string()),
        Err(_) => Verdict::undecided("the checker failed on this answer"),
    }
}

async fn record(
    transaction: &mut Transaction,
    job: &Job,
    verdict: &Verdict,
    now: Millis,
) -> Result<()> {
    let grader =
        format!("{} v{}", job.item.checker.as_deref().unwrap_or("checker"), checkers::VERSION);
    let ledger = Ledger::around(transaction, job.study_id, job.answer_id, None).await?;
    if let Some(check) = ledger.of_answer(job.answer_id, None).pop()
        && *check.grader == grader
        && check.verdict() == *verdict
    {
        return Ok(());
    }
    let rubric = newest_rubric(job.study_id, &job.item.rubric).one(&mut *transaction).await?;
    quick("INSERT INTO grades (answer_id, answer_revision, source, grader, score_numerator, score_denominator,
                             is_certain, axes, tags, comment, rubric_id, created_at)
         VALUES ($1, $2, 'checker', $3, $4, $5, $6, '{}', '[]', $7, $8, $9)")
    .bind(job.answer_id)
    .bind(job.revision)
    .bind(grader)
    .bind(verdict.score.map(Score::numerator))
    .bind(verdict.score.map(Score::denominator))
    .bind(verdict.is_certain)
    .bind(&verdict.reason)
    .bind(rubric.get::<i64>("id")?)
    .bind(now)
    .run(transaction)
    .await?;
    if verdict.is_certain && !job.is_drawn_for_audit {
        let is_audited =
            audit::draw(transaction, job.study_id, &job.population, job.audit_share).await?;
        quick("UPDATE answers SET is_audited = $1 WHERE id = $2")
            .bind(is_audited)
            .bind(job.answer_id)
            .run(transaction)
            .await?;
    }
    Ok(())
}
