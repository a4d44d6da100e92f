//! Staff. Participants have no accounts.

use serde::Deserialize;
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::AccountId;
use crate::{Error, Result, word};

/// Each role may do all that the ones before it may.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum Role {
    Grader,
    Researcher,
    Admin,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Account {
    pub id: AccountId,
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

impl<'a> Caller<'a> {
    pub fn account(self) -> Option<&'a Account> {
        match self {
            Self::Operator => None,
            Self::Account(account) => Some(account),
        }
    }

    /// As logs and lists show it.
    pub fn name(self) -> &'a str {
        self.account().map_or("(command line)", |account| &account.name)
    }

    pub fn role(self) -> Role {
        self.account().map_or(Role::Admin, |account| account.role)
    }

    pub fn require(self, role: Role) -> Result<()> {
        if self.role() >= role { Ok(()) } else { Err(Error::Forbidden) }
    }
}
