//! The cookies by which a browser holds an attempt.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderMap, Method};
use axum::middleware::Next;
use axum::response::Response;
use engine::time::Millis;

use super::Stop;
use super::visit::Visit;
use crate::islands::IDLE_MINUTES;
use crate::web::cookies::{self, NewCookie};
use crate::web::{App, Fields, Reply};

const ATTEMPT: &str = "grasp_attempt";
/// It outlasts the attempt, so that coming back by a link does not make the computer private.
const SHARED: &str = "grasp_shared";
/// Renewed by each step at a shared computer. Once it lapses, the attempt's cookie opens no page.
const PRESENCE: &str = "grasp_present";
/// One person's link, between its opening and their consent.
const INVITATION: &str = "grasp_invitation";
const YEAR: Millis = 365 * 24 * 3600 * 1000;

#[derive(Default)]
pub struct Holding {
    pub token: Option<String>,
    pub is_shared_computer: bool,
    pub is_idle: bool,
    pub invitation: Option<Fields>,
}

#[derive(Clone, Copy)]
pub enum Hold {
    ForAYear,
    UntilClosed,
    /// Until the browser closes or the person idles.
    OnSharedComputer,
}

impl Holding {
    pub fn read(headers: &HeaderMap) -> Self {
        let read = |name| cookies::read(headers, name).filter(|value| !value.is_empty());
        let is_shared_computer = read(SHARED).is_some();
        Self {
            token: read(ATTEMPT),
            is_shared_computer,
            is_idle: is_shared_computer && read(PRESENCE).is_none(),
            invitation: read(INVITATION).map(|value| Fields::parse(value.as_bytes())),
        }
    }
}

impl Visit {
    pub fn hold(&self, token: &str, hold: Hold, response: Response) -> Reply {
        let response = match hold {
            Hold::ForAYear => {
                let response = self.set(SHARED, "", Some(0), response)?;
                self.set(ATTEMPT, token, Some(YEAR), response)?
            }
            Hold::UntilClosed => self.set(ATTEMPT, token, None, response)?,
            Hold::OnSharedComputer => {
                let response = self.set(SHARED, "yes", None, response)?;
                self.mark_present(self.set(ATTEMPT, token, None, response)?)?
            }
        };
        self.set(INVITATION, "", Some(0), response)
    }

    pub fn let_go(&self, response: Response) -> Reply {
        self.set(PRESENCE, "", Some(0), self.set(ATTEMPT, "", Some(0), response)?)
    }

    pub fn hold_invitation(&self, door: &Fields, response: Response) -> Reply {
        self.set(INVITATION, &door.encoded(), None, response)
    }

    fn mark_present(&self, response: Response) -> Reply {
        self.set(PRESENCE, "yes", Some(IDLE_MINUTES * 60_000), response)
    }

    fn set(
        &self,
        name: &'static str,
        value: &str,
        lifetime: Option<Millis>,
        response: Response,
    ) -> Reply {
        NewCookie { name, value, path: &self.path(Stop::Start), lifetime }
            .set_on(&self.app, response)
    }
}

/// Without scripts, someone may write for longer than the idle time, so a saved form counts too.
pub async fn note_presence(State(app): State<App>, request: Request, next: Next) -> Reply {
    if cookies::read(request.headers(), SHARED).is_none() {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let visit = Visit::from_request_parts(&mut parts, &app).await?;
    let request = Request::from_parts(parts, body);
    let is_save = request.method() == Method::POST && !request.uri().path().ends_with("/resume");
    let response = next.run(request).await;
    let is_present = !visit.holding.is_idle || is_save && response.status().as_u16() < 400;
    if visit.holding.is_shared_computer && is_present {
        return visit.mark_present(response);
    }
    Ok(response)
}
