//! The link that a person came by, and whose attempt it leads to.

use super::{Attempt, find};
use crate::model::{Stage, Study};
use crate::recruiting::prolific::ProlificVisit;
use crate::{Engine, Result, catalogue, token};

#[derive(Debug, Clone, Default)]
pub enum Door {
    #[default]
    Open,
    /// A shared link's code, a personal link's token, or the token of an attempt.
    Link(String),
    Prolific(ProlificVisit),
}

pub enum Arrival {
    /// Anyone may come this way, so it leads to nobody's attempt.
    Anyone,
    /// It is one person's, and they have not begun.
    Invited,
    Returning(Box<Attempt>),
    /// Whoever gave the link out has it too, so it must show nothing of the attempt any more.
    Finished(Box<Attempt>),
}

impl Door {
    /// The token of the attempt that is begun through it, if it is one person's. It takes the
    /// study's secret, so that nobody can work it out from the link.
    pub(super) fn token(&self, study: &Study) -> Option<String> {
        match self {
            Self::Link(code) if token::is_well_formed(code) => {
                Some(token::derive(&format!("{} personal {code}", study.secret)))
            }
            Self::Prolific(visit) if study.recruiting.prolific_code.is_some() => {
                Some(visit.token(study))
            }
            _ => None,
        }
    }
}

/// `is_own_link` if the address says that it is the one which the person was told to keep.
pub async fn arrive(
    engine: &Engine,
    study: &str,
    door: &Door,
    is_own_link: bool,
) -> Result<Arrival> {
    if let Door::Open = door {
        return Ok(Arrival::Anyone);
    }
    let Some(token) = door.token(&catalogue::find(engine, study).await?) else {
        return Ok(Arrival::Anyone);
    };
    let (attempt, is_given_out) = match (find(engine, study, &token).await?, door) {
        (Some(attempt), _) => (attempt, true),
        (None, Door::Link(code)) => match find(engine, study, code).await? {
            Some(attempt) => {
                let is_given_out = attempt.is_keyed_by_link && !is_own_link;
                (attempt, is_given_out)
            }
            None => return Ok(Arrival::Invited),
        },
        (None, _) => return Ok(Arrival::Invited),
    };
    Ok(if is_given_out && attempt.stage == Stage::Finished {
        Arrival::Finished(Box::new(attempt))
    } else {
        Arrival::Returning(Box::new(attempt))
    })
}
