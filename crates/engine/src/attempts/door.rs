//! The link that a person came by, and whose attempt it leads to.

use super::{Attempt, find};
use crate::model::{Stage, Study, Wave};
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
                Some(personal(study, code, study.wave()))
            }
            Self::Prolific(visit) if study.recruiting.prolific_code.is_some() => {
                Some(visit.token(study))
            }
            _ => None,
        }
    }

    /// Each that an attempt through it may have, from the latest wave back to before there were any.
    pub(super) fn tokens(&self, study: &Study) -> Vec<String> {
        match self {
            Self::Link(code) if token::is_well_formed(code) => {
                let waves = study.recruiting.waves.iter().rev().map(Some).chain([None]);
                waves.map(|wave| personal(study, code, wave)).collect()
            }
            _ => self.token(study).into_iter().collect(),
        }
    }
}

fn personal(study: &Study, code: &str, wave: Option<&Wave>) -> String {
    let wave = wave.map(|wave| format!(" wave {}", wave.name)).unwrap_or_default();
    token::derive(&format!("{} personal {code}{wave}", study.secret))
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
    let found = catalogue::find(engine, study).await?;
    if door.token(&found).is_none() {
        return Ok(Arrival::Anyone);
    }
    // An earlier wave's attempt stands until the next wave opens, or for as long as it can go on.
    let is_current = |attempt: &Attempt| {
        attempt.wave.as_ref() == found.wave().map(|wave| &wave.name)
            || !found.is_open()
            || attempt.stage == Stage::Questions && attempt.accepts_answers()
            || matches!(door, Door::Prolific(_))
    };
    let mut begun = None;
    for token in door.tokens(&found) {
        begun = begun.or(find(engine, study, &token).await?.filter(is_current));
    }
    let (attempt, is_given_out) = match (begun, door) {
        (Some(attempt), _) => (attempt, true),
        (None, Door::Link(code)) => match find(engine, study, code).await? {
            Some(attempt) if !attempt.is_keyed_by_link || is_own_link => (attempt, false),
            Some(attempt) if is_current(&attempt) => (attempt, true),
            _ => return Ok(Arrival::Invited),
        },
        (None, _) => return Ok(Arrival::Invited),
    };
    Ok(if is_given_out && attempt.stage == Stage::Finished {
        Arrival::Finished(Box::new(attempt))
    } else {
        Arrival::Returning(Box::new(attempt))
    })
}
