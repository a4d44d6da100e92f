//! Who may do what. A use case on a study takes a `Permit` or a `Seat`, which only this can make.

use crate::catalogue::{self, with_study};
use crate::db::{Database, sql};
use crate::model::{Account, Caller, Duty, Role, Study};
use crate::{Engine, Error, Result};

/// Proof that the caller may act as a researcher of the study.
#[derive(Clone)]
#[non_exhaustive]
pub struct Permit {
    pub engine: Engine,
    pub study: Study,
    /// Missing at the command line.
    pub account: Option<Account>,
}

/// Proof that the account may work on one of the study's queues.
#[non_exhaustive]
pub struct Seat {
    pub engine: Engine,
    pub study: Study,
    pub account: Account,
    pub duty: Duty,
    /// In this study.
    pub role: Role,
}

pub async fn permit(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Permit> {
    let (study, _) = authorize(engine, caller, study, Role::Researcher).await?;
    Ok(Permit { engine: engine.for_staff(), study, account: caller.account().cloned() })
}

pub async fn seat(engine: &Engine, account: &Account, study: &str, duty: Duty) -> Result<Seat> {
    let (study, role) = authorize(engine, account.caller(), study, duty.role()).await?;
    Ok(Seat { engine: engine.for_staff(), study, account: account.clone(), duty, role })
}

/// The studies that the caller works on, with their role in each.
pub async fn studies_of(engine: &Engine, caller: Caller<'_>) -> Result<Vec<(Study, Role)>> {
    const SHOWN: &str = with_study!(
        "",
        "WHERE studies.id NOT IN (SELECT study_id FROM removals WHERE kind = 'study') ORDER BY studies.id"
    );
    let mut studies = Vec::new();
    for study in engine.db.all::<Study>(sql!(SHOWN)).await? {
        if let Some(role) = role_in(engine, caller, &study).await? {
            studies.push((catalogue::complete(engine, study).await?, role));
        }
    }
    Ok(studies)
}

impl Permit {
    pub fn caller(&self) -> Caller<'_> {
        self.account.as_ref().map_or(Caller::Operator, Caller::Account)
    }

    /// For seeing the study after changing it.
    pub async fn renewed(&self) -> Result<Self> {
        permit(&self.engine, self.caller(), &self.study.name).await
    }

    /// The same study as it is stored now, and not another that has taken its name.
    pub(crate) async fn of_now(&self) -> Result<Self> {
        let renewed = Some(self.renewed().await?).filter(|now| now.study.id == self.study.id);
        renewed.ok_or_else(|| Error::NoSuchStudy(self.study.name.clone()))
    }

    pub(crate) fn db(&self) -> &Database {
        &self.engine.db
    }
}

impl Seat {
    pub fn permit(&self) -> Option<Permit> {
        (self.role >= Role::Researcher).then(|| Permit {
            engine: self.engine.clone(),
            study: self.study.clone(),
            account: Some(self.account.clone()),
        })
    }

    pub(crate) fn db(&self) -> &Database {
        &self.engine.db
    }
}

async fn authorize(
    engine: &Engine,
    caller: Caller<'_>,
    name: &str,
    needed: Role,
) -> Result<(Study, Role)> {
    let study = catalogue::find(engine, name).await?;
    let role = role_in(engine, caller, &study).await?.filter(|role| *role >= needed);
    Ok((study, role.ok_or(Error::Forbidden)?))
}

async fn role_in(engine: &Engine, caller: Caller<'_>, study: &Study) -> Result<Option<Role>> {
    const ROLE: &str = "SELECT role FROM memberships WHERE study_id = $1 AND account_id = $2";
    match caller.account().filter(|account| account.role != Role::Admin) {
        Some(account) => engine.db.optional(sql!(ROLE, study.id, account.id)).await,
        None => Ok(Some(Role::Admin)),
    }
}
