//! Links beside the open one: shared ones that set the population, and single-use personal ones.

use serde::Deserialize;

use crate::access::Permit;
use crate::db::{Statement, Transaction, sql, values};
use crate::error::ensure;
use crate::model::{AttemptId, LinkSetId, Study};
use crate::time::Millis;
use crate::{Result, populations, token};

pub const MOST_PERSONAL_LINKS: u32 = 10_000;
/// Short enough to type from a slide, and never taken for a token.
const CODE_LENGTH: usize = 10;

#[derive(Deserialize)]
pub struct LinkSet {
    pub id: LinkSetId,
    /// A shared link has one. Personal links cannot be shown again.
    pub code: Option<String>,
    pub population: Option<String>,
    pub extra_minutes: u32,
    pub made: i64,
    pub used: i64,
    pub created_at: Millis,
}

#[derive(Deserialize)]
pub(crate) struct Link {
    pub population: Option<String>,
    pub extra_minutes: u32,
    pub is_personal: bool,
    /// In the present wave, if there are waves.
    pub is_used: bool,
}

/// What a link settles for those who come by it.
#[derive(Clone, Copy, Default)]
pub struct LinkTerms<'a> {
    pub population: Option<&'a str>,
    /// On top of any time limit.
    pub extra_minutes: u32,
}

/// Where a code or a token leads.
pub fn path(study: &str, code: &str) -> String {
    format!("/s/{study}/link/{code}")
}

/// Gives its code.
pub async fn add_shared(permit: &Permit, terms: LinkTerms<'_>) -> Result<String> {
    let code = token::new()[..CODE_LENGTH].to_owned();
    let set = new_set(permit, Some(&code), terms).await?;
    permit.db().write(async |transaction| transaction.one::<LinkSetId>(set).await).await?;
    Ok(code)
}

/// Gives their tokens, of which only hashes are kept.
pub async fn add_personal(
    permit: &Permit,
    terms: LinkTerms<'_>,
    count: u32,
) -> Result<Vec<String>> {
    const NOTE: &str = "UPDATE studies SET has_personal_links = TRUE WHERE id = $1";
    const ADD: &str = "INSERT INTO personal_links (token_hash, link_set_id) VALUES ...";
    let set = new_set(permit, None, terms).await?;
    ensure((1..=MOST_PERSONAL_LINKS).contains(&count), "Make from 1 to 10,000 links at a time.")?;
    let tokens: Vec<String> = (0..count).map(|_| token::new()).collect();
    permit
        .db()
        .write(async |transaction| {
            let set: LinkSetId = transaction.one(set).await?;
            transaction.queue(sql!(NOTE, permit.study.id));
            transaction.queue_rows(
                ADD,
                tokens.iter().map(|token| values![token::hash(token), set]).collect(),
            );
            Ok(())
        })
        .await?;
    Ok(tokens)
}

async fn new_set(
    permit: &Permit,
    code: Option<&str>,
    LinkTerms { population, extra_minutes }: LinkTerms<'_>,
) -> Result<Statement> {
    const ADD: &str = "
        INSERT INTO link_sets (study_id, code, population, extra_minutes, created_at) VALUES ($1, $2, $3, $4, $5)
        RETURNING id";
    let Permit { engine, study, .. } = permit;
    study.require_questions()?;
    ensure(extra_minutes <= super::MOST_MINUTES, "Extra time is at most 1,440 minutes.")?;
    let population = match population {
        Some(name) => Some(populations::for_link(engine, study, name.trim()).await?),
        None => None,
    };
    Ok(sql!(ADD, study.id, code, population, extra_minutes, engine.now()))
}

pub async fn list(permit: &Permit) -> Result<Vec<LinkSet>> {
    const SETS: &str = "
        SELECT id, code, population, extra_minutes, created_at, COUNT(token_hash) AS made,
            COUNT(*) FILTER (WHERE is_used)
            + (SELECT COUNT(*) FROM attempts WHERE attempts.study_id = $1 AND shared_link = code) AS used
        FROM link_sets LEFT JOIN personal_links ON link_set_id = id
        WHERE study_id = $1 GROUP BY id ORDER BY id";
    permit.db().all(sql!(SETS, permit.study.id)).await
}

/// Those who have begun through it can go on.
pub async fn revoke(permit: &Permit, set: LinkSetId) -> Result<()> {
    const LINKS: &str = "
        DELETE FROM personal_links
        WHERE link_set_id IN (SELECT id FROM link_sets WHERE id = $1 AND study_id = $2)";
    const SET: &str = "DELETE FROM link_sets WHERE id = $1 AND study_id = $2";
    let study = permit.study.id;
    permit.db().change_all(vec![sql!(LINKS, set, study), sql!(SET, set, study)]).await
}

pub(crate) async fn find(
    transaction: &mut Transaction,
    study: &Study,
    code: &str,
) -> Result<Option<Link>> {
    const FIND: &str = "
        SELECT population, extra_minutes, FALSE AS is_personal, FALSE AS is_used FROM link_sets
        WHERE study_id = $1 AND code = $2
        UNION ALL SELECT population, extra_minutes, TRUE, is_used AND COALESCE(wave, '') = $4
        FROM personal_links JOIN link_sets ON link_sets.id = link_set_id
        WHERE study_id = $1 AND token_hash = $3";
    let wave = study.wave().map_or("", |wave| &wave.name);
    transaction.optional(sql!(FIND, study.id, code, token::hash(code), wave)).await
}

pub(crate) fn note_use(code: &str, attempt: AttemptId, wave: Option<&str>) -> Statement {
    if token::is_well_formed(code) {
        sql!(
            "UPDATE personal_links SET is_used = TRUE, wave = $2 WHERE token_hash = $1",
            token::hash(code),
            wave
        )
    } else {
        sql!("UPDATE attempts SET shared_link = $1 WHERE id = $2", code, attempt)
    }
}
