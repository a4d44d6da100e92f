//! What a study has besides its attempts.

use std::collections::BTreeSet;

use super::Removal;
use crate::db::{Statement, Transaction, sql};
use crate::model::{StudyId, VersionId, data_hashes};
use crate::{Engine, Result, catalogue, data_sets};

/// In an order that the foreign keys allow.
const REMOVAL: [&str; 19] = [
    "DELETE FROM removals WHERE study_id = $1",
    "DELETE FROM backlog WHERE study_id = $1",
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
pub fn remove(transaction: &mut Transaction, study: StudyId) {
    REMOVAL.into_iter().for_each(|statement| transaction.queue(sql!(statement, study)));
}

/// Removes in steps the rows of which a study may have very many, once its attempts are gone.
pub(super) async fn thin_out(removal: &Removal) -> Result<()> {
    const ITEMS: &str = "
        DELETE FROM items WHERE id IN (SELECT id FROM items WHERE study_id = $1
            AND NOT EXISTS (SELECT 1 FROM answers WHERE item_id = items.id)
            AND NOT EXISTS (SELECT 1 FROM worked_items WHERE item_id = items.id) LIMIT $2)";
    const LINKS: &str = "
        DELETE FROM personal_links WHERE token_hash IN (SELECT token_hash FROM personal_links
            WHERE link_set_id IN (SELECT id FROM link_sets WHERE study_id = $1) LIMIT $2)";
    for text in [ITEMS, LINKS] {
        let (mut steps, mut is_done) = (removal.engine.db.steps(), false);
        while !is_done {
            let mut transaction = removal.step(&mut steps).await?;
            let removed = transaction.change(sql!(text, removal.study, steps.size())).await?;
            is_done = removed < steps.size() as u64;
            steps.commit(transaction).await?;
        }
    }
    Ok(())
}

/// Deletes the images and data sets that no other study has.
pub async fn unshared_files(engine: &Engine, study: StudyId) -> Result<Vec<Statement>> {
    const OWN: &str = "SELECT id FROM study_versions WHERE study_id = $1";
    const OTHERS: &str = "SELECT id FROM study_versions WHERE study_id <> $1";
    let mut hashes = files_of(engine, sql!(OWN, study)).await?;
    if !hashes.is_empty() {
        hashes = &hashes - &files_of(engine, sql!(OTHERS, study)).await?;
    }
    let hashes = Vec::from_iter(hashes);
    let images = sql!("DELETE FROM images WHERE hash = ANY($1)", hashes[..]);
    Ok(hashes.iter().map(|hash| data_sets::removal(hash)).chain([images]).collect())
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
