use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use engine::attempts::{self, Attempt, Stage};
use engine::{Error, token};
use serde::Deserialize;

use crate::web::{App, Fields, Page, Problem, Reply, Segments, cookies, go_to};

/// A request to a study's participant pages.
pub struct Visit {
    pub app: App,
    pub study: String,
    pub is_preview: bool,
    /// The question's number, on a question's page.
    pub position: i64,
    token: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    study: String,
    #[serde(default)]
    position: i64,
}

impl FromRequestParts<App> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Segments(Place { study, position }) = Segments::from_request_parts(parts, app).await?;
        let is_preview = parts.uri.path().starts_with("/preview/");
        Ok(Self {
            app: app.clone(),
            study,
            is_preview,
            position,
            token: cookies::read(&parts.headers, cookies::ATTEMPT),
        })
    }
}

impl Visit {
    pub fn path(&self, page: &str) -> String {
        format!("/{}/{}{page}", if self.is_preview { "preview" } else { "s" }, self.study)
    }

    pub async fn attempt(&self) -> engine::Result<Option<Attempt>> {
        let token = self.token.as_deref().unwrap_or_default();
        let attempt = attempts::find(&self.app.engine, &self.study, token).await?;
        Ok(attempt.filter(|attempt| attempt.is_preview == self.is_preview))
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
        fresh_start: Option<String>,
    ) -> Page {
        let banner = if self.is_preview {
            Some("Preview: nothing here is counted")
        } else {
            is_simulated.then_some("Simulated study")
        };
        page.for_participant(title.to_owned(), banner, fresh_start)
    }

    pub fn show(&self, attempt: &Attempt, page: Page) -> Reply {
        let fresh_start = (attempt.stage != Stage::Finished).then(|| self.path("/new"));
        self.frame(page, &attempt.definition.title, attempt.is_simulated(), fresh_start).reply()
    }
}
