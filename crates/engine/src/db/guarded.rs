//! A write that was decided on an earlier read, and holds only if that is still true. On PostgreSQL
//! it takes one round trip, where a transaction would take five.

use super::{Database, Statement, Transaction};
use crate::Result;

impl Database {
    /// Runs `guard`, and the `rest` only if that changes a row, all as one write. Says whether it did.
    ///
    /// Each of the rest must end in a `WHERE` clause with no bare `OR`. No two may touch one table.
    pub async fn change_if(&self, guard: Statement, rest: Vec<Statement>) -> Result<bool> {
        if let Self::Postgres(_) = self {
            return Ok(self.change(as_one(guard, rest)).await? > 0);
        }
        self.write(async |transaction| transaction.change_if(guard, rest).await).await
    }
}

impl Transaction {
    /// As `Database::change_if`.
    pub async fn change_if(&mut self, guard: Statement, rest: Vec<Statement>) -> Result<bool> {
        if self.is_on_postgres() {
            return Ok(self.change(as_one(guard, rest)).await? > 0);
        }
        let has_passed = self.change(guard).await? > 0;
        if has_passed {
            rest.into_iter().for_each(|statement| self.queue(statement));
        }
        Ok(has_passed)
    }
}

fn as_one(guard: Statement, rest: Vec<Statement>) -> Statement {
    let (mut text, mut values) =
        (format!("WITH passed AS ({} RETURNING 1)", guard.text), guard.values);
    for (place, statement) in rest.into_iter().enumerate() {
        let own = renumbered(&statement.text, values.len());
        text += &format!(", then{place} AS ({own} AND EXISTS (SELECT 1 FROM passed))");
        values.extend(statement.values);
    }
    Statement::composed(text + " SELECT 1 FROM passed", values)
}

/// With its parameters after so many others.
fn renumbered(text: &str, before: usize) -> String {
    let mut parts = text.split('$');
    let mut renumbered = String::from_iter(parts.next());
    for part in parts {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let number: usize = part[..part.len() - rest.len()].parse().unwrap_or_default();
        renumbered += &format!("${}{rest}", before + number);
    }
    renumbered
}
