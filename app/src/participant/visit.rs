use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use engine::attempts::{self, Attempt, Door};
use engine::model::Stage;
use engine::{Error, token};
use leptos::prelude::*;
use serde::Deserialize;

use super::Stop;
use super::holding::Holding;
use crate::components::Badge;
use crate::islands::{Keeper, KeeperRole, Quiz};
use crate::web::{App, Fields, Html, Page, Problem, Reply, go_to, html, island, paths};

/// A request to a study's participant pages.
pub struct Visit {
    pub app: App,
    pub study: String,
    pub is_preview: bool,
    /// The question's number, on a question's page.
    pub position: i64,
    /// The code or token, in a link's address.
    pub link: Option<String>,
    pub holding: Holding,
}

#[derive(Deserialize)]
struct VisitPath {
    study: String,
    #[serde(default)]
    position: i64,
    link: Option<String>,
}

/// Why a form cannot be taken as its attempt's.
pub enum NoSender {
    NotHeld,
    Failed(Error),
}

impl From<NoSender> for Problem {
    fn from(cause: NoSender) -> Self {
        Self::from(match cause {
            NoSender::NotHeld => Error::Conflict(
                "This page belongs to a quiz that this browser no longer holds, so nothing was saved.".into(),
            ),
            NoSender::Failed(error) => error,
        })
    }
}

impl FromRequestParts<App> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Path(VisitPath { study, position, link }) =
            Path::from_request_parts(parts, app).await?;
        let is_preview = parts.uri.path().starts_with("/preview/");
        Ok(Self {
            app: app.clone(),
            study,
            is_preview,
            position,
            link,
            holding: Holding::read(&parts.headers),
        })
    }
}

impl Visit {
    pub fn path(&self, stop: Stop) -> String {
        format!(
            "/{}/{}{}",
            if self.is_preview { "preview" } else { "s" },
            self.study,
            stop.ending()
        )
    }

    pub async fn attempt(&self) -> engine::Result<Option<Attempt>> {
        Ok(self.held().await?.filter(|_| !self.holding.is_idle))
    }

    /// The attempt that the cookie names, even if its person has idled.
    pub async fn held(&self) -> engine::Result<Option<Attempt>> {
        let Some(token) = &self.holding.token else { return Ok(None) };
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
    pub async fn sender(&self, fields: &Fields) -> Result<Attempt, NoSender> {
        if !self.holds_that_of(fields) {
            return Err(NoSender::NotHeld);
        }
        self.held().await.map_err(NoSender::Failed)?.ok_or(NoSender::Failed(Error::Withdrawn))
    }

    pub fn holds_that_of(&self, fields: &Fields) -> bool {
        self.holding.token.is_some() && fields.get("attempt") == Some(&self.tag())
    }

    /// Names the attempt in a page without giving away its token.
    pub fn tag(&self) -> String {
        let token = self.holding.token.as_deref().unwrap_or_default();
        token::hash(format!("tag {token}"))[..12].to_owned()
    }

    /// Sends the person to wherever their attempt now stands.
    pub async fn onward(&self) -> Reply {
        let attempt = self.attempt().await?;
        go_to(&attempt.map_or_else(|| self.path(Stop::Start), |attempt| self.path_for(&attempt)))
    }

    pub fn path_for(&self, attempt: &Attempt) -> String {
        match attempt.stage {
            _ if !attempt.accepts_answers() => self.path(Stop::Done),
            Stage::Background => self.path(Stop::Background),
            Stage::SelfRating => self.path(Stop::Rating),
            Stage::Questions => self.question_path(attempt, attempt.position),
            Stage::Finished | Stage::Failed => self.path(Stop::Done),
        }
    }

    /// One past the last question is the closing page.
    pub fn question_path(&self, attempt: &Attempt, position: i64) -> String {
        if position > attempt.question_count {
            self.path(Stop::Finish)
        } else {
            format!("{}/{}", self.path(Stop::Question), position.max(1))
        }
    }

    /// `not_you` is where whoever finds someone else's quiz open can begin their own.
    pub fn frame(
        &self,
        page: Page,
        title: &str,
        is_simulated: bool,
        not_you: Option<String>,
    ) -> Page {
        let banner =
            if self.is_preview { "Preview: nothing here is counted" } else { "Simulated study" };
        page.for_participant(html! {
            <span class="brand">{title}</span>
            <Badge when={self.is_preview || is_simulated} tone="warning" text=banner />
            {not_you.map(|path| html! { <span class="aside"><a href=path>"Not you?"</a></span> })}
        })
    }

    pub async fn show_to_anyone(&self, page: Page) -> Reply {
        let welcome = attempts::welcome(&self.app.engine, &self.study, &Door::Open).await?;
        self.frame(page, &welcome.title, welcome.is_simulated, None).reply()
    }

    /// The next person at this computer comes by the same shared link, and so into the same population.
    pub fn fresh_start(&self, attempt: &Attempt) -> String {
        paths::with_query(
            self.path(Stop::New),
            attempt.shared_link.iter().map(|code| ("link", code)),
        )
    }

    /// The page that clears the device, once this browser has let go of the attempt.
    pub fn exit(&self, attempt: Option<&Attempt>) -> String {
        let link = attempt.and_then(|attempt| attempt.shared_link.as_ref());
        let pairs =
            [("quiz", self.tag())].into_iter().chain(link.map(|code| ("link", code.clone())));
        paths::with_query(self.path(Stop::Left), pairs)
    }

    pub fn quiz(&self, attempt: &Attempt) -> Quiz {
        let now = self.app.engine.now();
        Quiz {
            tag: self.tag(),
            home: self.path(Stop::Start),
            exit: self.exit(Some(attempt)),
            is_shared_computer: self.holding.is_shared_computer,
            now,
            closing_notice: attempt.closing_notice(now).unwrap_or_default(),
            first_open: *attempt.section().start(),
            deadline: attempt
                .deadline()
                .filter(|_| attempt.stage == Stage::Questions && attempt.accepts_answers()),
        }
    }

    /// For a page that has a `Keeper` of its own.
    pub fn show(&self, attempt: &Attempt, page: Page) -> Reply {
        let not_you = (attempt.stage != Stage::Finished).then(|| self.fresh_start(attempt));
        self.frame(page, &attempt.definition.title, attempt.is_simulated(), not_you).reply()
    }

    pub fn keeper(&self, attempt: &Attempt, role: KeeperRole, boxes: Html) -> Html {
        island(|| html! { <Keeper quiz=self.quiz(attempt) role>{boxes}</Keeper> })
    }

    /// Gives the page a `Keeper` with no box.
    pub fn kept(&self, attempt: &Attempt, role: KeeperRole, page: Page) -> Page {
        page.followed_by(self.keeper(attempt, role, Html::new("")))
    }

    /// For a page before the questions.
    pub fn show_step(&self, attempt: &Attempt, page: Page) -> Reply {
        let ways_out = html! {
            <p class="ways-out">
                <a href=self.path(Stop::OwnLink)>"Pause or withdraw"</a>
                <a href=self.path(Stop::Leave)>"Leave this computer"</a>
            </p>
        };
        self.show(attempt, self.kept(attempt, KeeperRole::Step, page).followed_by(ways_out))
    }
}
