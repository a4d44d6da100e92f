//! How a loaded data set is stored: under its hash, in parts that are each a short write.
//!
//! The first part has the bare hash as its key. It is stored last, so a set is whole if that is there.

use crate::Result;
use crate::db::{Database, Statement, sql};

const PART: usize = 1 << 20;

pub async fn store(db: &Database, hash: &str, mut content: &str) -> Result<()> {
    const ADD: &str =
        "INSERT INTO data_sets (hash, content) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    if db.has(sql!("SELECT 1 FROM data_sets WHERE hash = $1", hash)).await? {
        return Ok(());
    }
    let (mut parts, mut steps) = (Vec::new(), db.steps());
    while !content.is_empty() {
        let (part, rest) = content.split_at(content.floor_char_boundary(PART));
        parts.push(part);
        content = rest;
    }
    for (index, part) in parts.into_iter().enumerate().rev() {
        let key = if index == 0 { hash.to_owned() } else { format!("{hash}{index:04}") };
        let mut transaction = steps.begin().await?;
        transaction.queue(sql!(ADD, key, part));
        steps.commit(transaction).await?;
    }
    Ok(())
}

pub async fn content(db: &Database, hash: &str) -> Result<String> {
    const PARTS: &str =
        "SELECT content FROM data_sets WHERE hash BETWEEN $1 AND $1 || '9999' ORDER BY hash";
    Ok(db.all::<String>(sql!(PARTS, hash)).await?.concat())
}

pub fn removal(hash: &str) -> Statement {
    sql!("DELETE FROM data_sets WHERE hash BETWEEN $1 AND $1 || '9999'", hash)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::Location;

    #[tokio::test]
    async fn a_large_set_comes_back_whole_and_goes_without_a_trace() {
        let folder = tempfile::tempdir().unwrap();
        let db = &Database::open(&Location::Folder(folder.path().into())).await.unwrap();
        let text = String::from_iter((0..300_000).map(|number| format!("€{number}")));
        // Format 1 stored a set in one row, however large.
        db.change(sql!("INSERT INTO data_sets VALUES ('ab', $1)", text)).await.unwrap();
        for hash in ["aa", "aa", "ab"] {
            store(db, hash, &text).await.unwrap();
            assert!(content(db, hash).await.unwrap() == text);
        }
        let keys =
            async || db.all::<String>(sql!("SELECT hash FROM data_sets ORDER BY hash")).await;
        assert_eq!(keys().await.unwrap(), ["aa", "aa0001", "aa0002", "ab"]);
        db.change(removal("aa")).await.unwrap();
        assert_eq!(keys().await.unwrap(), ["ab"]);
    }
}
