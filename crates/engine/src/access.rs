//! Who may do what. Every use case that touches a study starts at `authorize`.

use crate::db::quick;
use crate::studies::{self, Study};
use crate::{Engine, Error, Result};

words! {
    /// Each role may do all that the ones before it may.
    Role {
        Grader = "grader",
        Researcher = "researcher",
        Admin = "admin",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Account {
    pub id: i64,
    pub name: String,
    pub role: Role,
}

#[derive(Debug, Clone, Copy)]
pub enum Caller<'a> {
    /// Someone at the command line, who holds the database and so may do anything.
    Operator,
    Account(&'a Account),
}

impl Account {
    pub fn caller(&self) -> Caller<'_> {
        Caller::Account(self)
    }
}

impl Caller<'_> {
    pub fn role(self) -> Role {
        match self {
            Self::Operator => Role::Admin,
            Self::Account(account) => account.role,
        }
    }

    pub fn require(self, role: Role) -> Result<()> {
        if self.role() >= role { Ok(()) } else { Err(Error::Forbidden) }
    }
}

/// The study, if the caller holds at least `needed` in it.
pub async fn authorize(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    needed: Role,
) -> Result<Study> {
    let study = studies::find(engine, study).await?;
    if role_in(engine, caller, &study).await? >= Some(needed) {
        Ok(study)
    } else {
        Err(Error::Forbidden)
    }
}

pub async fn role_in(engine: &Engine, caller: Caller<'_>, study: &Study) -> Result<Option<Role>> {
    match caller {
        Caller::Account(account) if account.role != Role::Admin => {
            quick("SELECT role FROM memberships WHERE study_id = $1 AND account_id = $2")
                .bind(study.id)
                .bind(account.id)
                .optional(&engine.db)
                .await?
                .map(|row| row.word("role"))
                .transpose()
        }
        _ => Ok(Some(Role::Admin)),
    }
}
