use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Response;
use engine::attempts::{self, Attempt, Stage};
use engine::time::Millis;
use engine::{Error, token};
use serde::Deserialize;

use crate::web::cookies::{self, NewCookie};
use crate::web::{App, Fields, Page, Problem, Reply, Segments, go_to};

const REMEMBERED_FOR: Millis = 365 * 24 * 3600 * 1000;

/// A request to a study's participant pages.
pub struct Visit {
    pub app: App,
    pub study: String,
    pub is_preview: bool,
    /// The question's number, on a question's page.
    pub position: i64,
    /// The code or token, in a link's address.
    pub link: Option<String>,
    token: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    study: String,
    #[serde(default)]
    position: i64,
    link: Option<String>,
}

impl FromRequestParts<App> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Segments(Place { study, position, link }) =
            Segments::from_request_parts(parts, app).await?;
        let is_preview = parts.uri.path().starts_with("/preview/");
        Ok(Self {
            app: app.clone(),
            study,
            is_preview,
            position,
            link,
            token: cookies::read(&parts.headers, cookies::ATTEMPT),
        })
    }
}

impl Visit {
    pub fn path(&self, page: &str) -> String {
        format!("/{}/{}{page}", if self.is_preview { "preview" } else { "s" }, self.study)
    }

    pub async fn attempt(&self) -> engine::Result<Option<Attempt>> {
        self.attempt_with(self.token.as_deref().unwrap_or_default()).await
    }

    pub async fn attempt_with(&self, token: &str) -> engine::Result<Option<Attempt>> {
        let attempt = attempts::find(&self.app.engine, &self.study, token).await?;
        Ok(attempt.filter(|attempt| attempt.is_preview == self.is_preview))
    }

    /// Gives this browser the attempt, or with an empty token takes it away.
    pub fn remember(&self, token: &str, response: Response) -> Reply {
        let lifetime = if token.is_empty() { 0 } else { REMEMBERED_FOR };
        NewCookie { name: cookies::ATTEMPT, value: token, path: &self.path(""), lifetime }
            .set_on(&self.app, response)
    }

    /// The attempt, if it is at a stage that the page serves and can still be changed.
    pub async fn attempt_at(&self, stages: &[Stage]) -> engine::Result<Option<Attempt>> {
        Ok(self
            .attempt()
            .await?
            .filter(|attempt| stages.contains(&attempt.stage) && attempt.accepts_answers()))
    }

    /// The attempt that a form belongs to. On a shared computer, a tab that someone left open must
    /// not write into the next person's attempt.
    pub async fn sender(&self, fields: &Fields) -> engine::Result<Attempt> {
        self.attempt().await?.filter(|_| fields.get("attempt") == Some(&self.tag())).ok_or_else(|| {
            Error::Conflict("This page belongs to a quiz that this browser no longer holds, so nothing was saved.".into())
        })
    }

    /// Names the attempt in a page without giving away its token.
    pub fn tag(&self) -> String {
        token::hash(format!("tag {}", self.token.as_deref().unwrap_or_default()))[..12].to_owned()
    }

    /// Sends the person to wherever their attempt now stands.
    pub async fn onward(&self) -> Reply {
        let attempt =
            self.attempt_at(&[Stage::Background, Stage::SelfRating, Stage::Questions]).await?;
        go_to(&attempt.map_or_else(|| self.path(""), |attempt| self.path_for(&attempt)))
    }

    pub fn path_for(&self, attempt: &Attempt) -> String {
        match attempt.stage {
            Stage::Background => self.path("/background"),
            Stage::SelfRating => self.path("/rating"),
            _ => self.question_path(attempt, attempt.position),
        }
    }

    /// One past the last question is the closing page.
    pub fn question_path(&self, attempt: &Attempt, position: i64) -> String {
        if position > attempt.question_count {
            self.path("/finish")
        } else {
            self.path(&format!("/q/{}", position.max(1)))
        }
    }

    pub fn frame(
        &self,
        page: Page,
        title: &str,
        is_simulated: bool,
        links: Vec<(String, &'static str)>,
    ) -> Page {
        let banner = if self.is_preview {
            Some("Preview: nothing here is counted")
        } else {
            is_simulated.then_some("Simulated study")
        };
        page.for_participant(title.to_owned(), banner, links)
    }

    /// The next person at this computer comes by the same shared link, and so into the same population.
    pub fn fresh_start(&self, attempt: &Attempt) -> String {
        self.path(
            &attempt
                .shared_link
                .as_ref()
                .map_or("/new".to_owned(), |code| format!("/new?link={code}")),
        )
    }

    pub fn show(&self, attempt: &Attempt, page: Page) -> Reply {
        // The second is for whoever finds someone else's quiz open on a shared computer.
        let links = [
            (self.path("/own-link"), "Pause or withdraw"),
            (self.fresh_start(attempt), "Not you?"),
        ];
        let links = if attempt.stage == Stage::Finished { Vec::new() } else { links.into() };
        self.frame(page, &attempt.definition.title, attempt.is_simulated(), links).reply()
    }
}
