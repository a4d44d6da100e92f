//! What a study has besides its attempts.

use std::collections::BTreeSet;

use crate::access::Permit;
use crate::db::{Statement, Transaction, sql};
use crate::model::{Study, VersionId, data_hashes};
use crate::{Engine, Result, catalogue};

/// In an order that the foreign keys allow.
const REMOVAL: [&str; 17] = [
    "DELETE FROM grading_leases WHERE study_id = $1",
    "DELETE FROM judgings WHERE study_id = $1",
    "DELETE FROM audit_strata WHERE study_id = $1",
    "DELETE FROM places WHERE study_version_id IN (SELECT id FROM study_versions WHERE study_id = $1)",
    "DELETE FROM personal_links WHERE link_set_id IN (SELECT id FROM link_sets WHERE study_id = $1)",
    "DELETE FROM link_sets WHERE study_id = $1",
    "DELETE FROM invitations WHERE study_id = $1",
    "DELETE FROM memberships WHERE study_id = $1",
    "DELETE FROM imports WHERE study_id = $1",
    "DELETE FROM runs WHERE study_id = $1",
    "DELETE FROM budgets WHERE study_id = $1",
    "DELETE FROM activity WHERE study_id = $1",
    "DELETE FROM decisions WHERE study_id = $1",
    "DELETE FROM items WHERE study_id = $1",
    "DELETE FROM rubrics WHERE study_id = $1",
    "DELETE FROM study_versions WHERE study_id = $1",
    "DELETE FROM studies WHERE id = $1",
];

/// Its attempts must be gone.
pub fn remove(transaction: &mut Transaction, study: &Study) {
    REMOVAL.into_iter().for_each(|statement| transaction.queue(sql!(statement, study.id)));
}

/// Deletes the images and data sets that no other study has.
pub async fn unshared_files(Permit { engine, study, .. }: &Permit) -> Result<Vec<Statement>> {
    const OWN: &str = "SELECT id FROM study_versions WHERE study_id = $1";
    const OTHERS: &str = "SELECT id FROM study_versions WHERE study_id <> $1";
    let mut hashes = files_of(engine, sql!(OWN, study.id)).await?;
    if !hashes.is_empty() {
        hashes = &hashes - &files_of(engine, sql!(OTHERS, study.id)).await?;
    }
    let hashes = Vec::from_iter(hashes);
    Ok(vec![
        sql!("DELETE FROM images WHERE hash = ANY($1)", hashes[..]),
        sql!("DELETE FROM data_sets WHERE hash = ANY($1)", hashes[..]),
    ])
}

async fn files_of(engine: &Engine, versions: Statement) -> Result<BTreeSet<String>> {
    let mut hashes = BTreeSet::new();
    for version in engine.db.all::<VersionId>(versions).await? {
        let definition = catalogue::definition(engine, version).await?;
        hashes.extend(definition.images().map(|image| image.hash.clone()));
        hashes.extend(data_hashes(&definition).into_values());
    }
    Ok(hashes)
}
