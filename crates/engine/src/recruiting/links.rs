//! Links beside the open one: shared ones that set the population, and single-use personal ones.

use crate::access::{Caller, Role, authorize};
use crate::db::{Row, Transaction, quick, sql};
use crate::error::ensure;
use crate::studies::Study;
use crate::time::Millis;
use crate::{Engine, Result, populations, token};

pub const MOST_PERSONAL_LINKS: u32 = 10_000;
/// Short enough to type from a slide, and never taken for a token.
const CODE_LENGTH: usize = 10;

pub struct LinkSet {
    pub id: i64,
    /// A shared link has one. Personal links cannot be shown again.
    pub code: Option<String>,
    pub population: Option<String>,
    pub made: i64,
    pub used: i64,
    pub created_at: Millis,
}

pub(crate) struct Link {
    pub population: Option<String>,
    pub is_personal: bool,
    pub is_used: bool,
}

/// Where a code or a token leads.
pub fn path(study: &str, code: &str) -> String {
    format!("/s/{study}/link/{code}")
}

/// Gives its code.
pub async fn add_shared(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    population: Option<&str>,
) -> Result<String> {
    let code = token::new()[..CODE_LENGTH].to_owned();
    let (transaction, _) = add_set(engine, caller, study, Some(&code), population).await?;
    transaction.commit().await.map(|()| code)
}

/// Gives their tokens, of which only hashes are kept.
pub async fn add_personal(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    population: Option<&str>,
    count: u32,
) -> Result<Vec<String>> {
    let (mut transaction, set_id) = add_set(engine, caller, study, None, population).await?;
    ensure((1..=MOST_PERSONAL_LINKS).contains(&count), "Make from 1 to 10,000 links at a time.")?;
    sql("UPDATE studies SET has_personal_links = TRUE WHERE name = $1")
        .bind(study)
        .run(&mut transaction)
        .await?;
    let tokens: Vec<String> = (0..count).map(|_| token::new()).collect();
    for token in &tokens {
        sql("INSERT INTO personal_links (token_hash, link_set_id) VALUES ($1, $2)")
            .bind(token::hash(token))
            .bind(set_id)
            .run(&mut transaction)
            .await?;
    }
    transaction.commit().await.map(|()| tokens)
}

async fn add_set(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    code: Option<&str>,
    population: Option<&str>,
) -> Result<(Transaction, i64)> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    study.require_questions()?;
    let population = match population {
        Some(name) => Some(populations::for_link(engine, &study, name.trim()).await?),
        None => None,
    };
    let mut transaction = engine.db.begin().await?;
    let set = sql("INSERT INTO link_sets (study_id, code, population, created_at) VALUES ($1, $2, $3, $4) RETURNING id")
        .bind(study.id).bind(code).bind(population.as_deref()).bind(engine.now()).one(&mut transaction).await?;
    Ok((transaction, set.get("id")?))
}

pub async fn list(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Vec<LinkSet>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let rows = sql("SELECT id, code, population, created_at, COUNT(token_hash) AS made, 
             COUNT(*) FILTER (WHERE is_used) + (SELECT COUNT(*) FROM attempts WHERE attempts.study_id = $1 AND shared_link = code) AS used
         FROM link_sets LEFT JOIN personal_links ON link_set_id = id WHERE study_id = $1 GROUP BY id ORDER BY id");
    let read = |row: &Row| {
        Ok(LinkSet {
            id: row.get("id")?,
            code: row.get("code")?,
            population: row.get("population")?,
            made: row.get("made")?,
            used: row.get("used")?,
            created_at: row.get("created_at")?,
        })
    };
    rows.bind(study.id).all(&engine.db).await?.iter().map(read).collect()
}

/// Those who have begun through it can go on.
pub async fn revoke(engine: &Engine, caller: Caller<'_>, study: &str, set_id: i64) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let mut transaction = engine.db.begin().await?;
    for statement in [
        "DELETE FROM personal_links WHERE link_set_id IN (SELECT id FROM link_sets WHERE id = $1 AND study_id = $2)",
        "DELETE FROM link_sets WHERE id = $1 AND study_id = $2",
    ] {
        sql(statement).bind(set_id).bind(study.id).run(&mut transaction).await?;
    }
    transaction.commit().await
}

pub(crate) async fn find(
    transaction: &mut Transaction,
    study: &Study,
    code: &str,
) -> Result<Option<Link>> {
    let found = quick(
        "SELECT population, FALSE AS is_personal, FALSE AS is_used FROM link_sets WHERE study_id = $1 AND code = $2
         UNION ALL SELECT population, TRUE, is_used FROM personal_links JOIN link_sets ON link_sets.id = link_set_id
             WHERE study_id = $1 AND token_hash = $3",
    );
    let found = found.bind(study.id).bind(code).bind(token::hash(code));
    let Some(row) = found.optional(transaction).await? else { return Ok(None) };
    Ok(Some(Link {
        population: row.get("population")?,
        is_personal: row.get("is_personal")?,
        is_used: row.get("is_used")?,
    }))
}

pub(crate) async fn mark_used(transaction: &mut Transaction, token: &str) -> Result<()> {
    sql("UPDATE personal_links SET is_used = TRUE WHERE token_hash = $1")
        .bind(token::hash(token))
        .run(transaction)
        .await
        .map(drop)
}

pub(crate) async fn note_shared(
    transaction: &mut Transaction,
    code: &str,
    attempt_id: i64,
) -> Result<()> {
    sql("UPDATE attempts SET shared_link = $1 WHERE id = $2")
        .bind(code)
        .bind(attempt_id)
        .run(transaction)
        .await
        .map(drop)
}
