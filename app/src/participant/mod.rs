//! What a student sees: consent, background, self-rating, questions, and thanks.
//! Each page has one form, whose first button goes forward.
//!
//! The steps of a quiz carry no `once`. Each names its attempt and the version that it changes, so a
//! repeat finds its work done, and a save waits for no commit but its own.

mod arrival;
mod background;
mod closing;
mod consent;
mod drawings;
mod ending;
mod holding;
mod leaving;
mod question;
mod rating;
mod result_field;
mod visit;
mod writing;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{get, post};
use engine::Word;
use engine::access::Permit;
use strum::{IntoStaticStr, VariantArray};

use crate::web::App;

/// A page of a quiz, as its address ends.
#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", prefix = "/")]
pub enum Stop {
    Start,
    Link,
    Begin,
    New,
    Resume,
    Background,
    Rating,
    #[strum(serialize = "q")]
    Question,
    Drawing,
    Finish,
    Done,
    OwnLink,
    Leave,
    Left,
    Withdraw,
    Withdrawn,
}

impl Stop {
    fn ending(self) -> &'static str {
        if let Self::Start = self { "" } else { self.word() }
    }
}

pub fn routes(app: &App, prefix: &str) -> Router<App> {
    let at = |stop: Stop| format!("{prefix}/{{study}}{}", stop.ending());
    let steps = Router::new()
        .route(&at(Stop::Resume), get(arrival::resume).post(arrival::resume))
        .route(&at(Stop::OwnLink), get(leaving::own_link))
        .route(&at(Stop::Done), get(ending::show))
        .route(&at(Stop::Background), get(background::show).post(background::submit))
        .route(&at(Stop::Rating), get(rating::show).post(rating::submit))
        .route(&(at(Stop::Question) + "/{position}"), get(question::show).post(question::submit))
        .route(&(at(Stop::Question) + "/{position}/save"), post(question::autosave))
        .route(&(at(Stop::Drawing) + "/{hash}"), get(drawings::show))
        .route(&at(Stop::Finish), get(closing::show).post(closing::submit))
        .route(&(at(Stop::Finish) + "/save"), post(closing::autosave))
        .route_layer(from_fn_with_state(app.clone(), holding::note_presence));
    steps
        .route(&at(Stop::Start), get(arrival::arrive).post(consent::agree))
        .route(&(at(Stop::Start) + "/"), get(arrival::arrive))
        .route(&(at(Stop::Link) + "/{link}"), get(arrival::arrive).post(consent::agree))
        .route(&at(Stop::Begin), get(arrival::begin))
        .route(&at(Stop::New), get(arrival::start_afresh).post(consent::agree_afresh))
        .route(&at(Stop::Leave), get(leaving::offer).post(leaving::leave))
        .route(&at(Stop::Left), get(leaving::left))
        .route(&at(Stop::Withdraw), post(leaving::withdraw))
        .route(&at(Stop::Withdrawn), get(leaving::withdrawn))
}

/// Guards previews.
pub async fn researchers_only(_: Permit, request: Request, next: Next) -> Response {
    next.run(request).await
}
