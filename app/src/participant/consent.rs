use axum::http::{HeaderMap, StatusCode};
use engine::attempts::{self, Stage};
use engine::time::Millis;
use engine::{Error, token};
use leptos::prelude::*;

use super::{Visit, closing};
use crate::components::markdown;
use crate::web::cookies::{self, NewCookie};
use crate::web::{Fields, Page, Problem, Query, Reply, Staff, go_to};

const REMEMBERED_FOR: Millis = 90 * 24 * 3600 * 1000;

/// The study's own address, which always leads to where the visitor left off.
pub async fn arrive(visit: Visit, Query(query): Query) -> Reply {
    match visit.attempt().await? {
        Some(attempt) if attempt.stage == Stage::Finished => closing::thanks(&visit, &attempt),
        Some(attempt) if attempt.accepts_answers() => go_to(&visit.path_for(&attempt)),
        None if query.get("agreed").is_some() => Err(Problem::new(
            StatusCode::BAD_REQUEST,
            "The quiz needs one cookie to remember your place, and your browser did not keep it. \
             Allow cookies for this site, then open the link again.",
        )),
        _ => show(&visit, "").await,
    }
}

/// For the next person at a shared computer.
pub async fn start_afresh(visit: Visit) -> Reply {
    show(&visit, "/new").await
}

pub async fn agree(visit: Visit, headers: HeaderMap, fields: Fields) -> Reply {
    // The consent page may have been open in a second tab.
    if visit.attempt().await?.is_some() {
        return visit.onward().await;
    }
    agree_afresh(visit, headers, fields).await
}

pub async fn agree_afresh(visit: Visit, headers: HeaderMap, fields: Fields) -> Reply {
    let (engine, token) = (&visit.app.engine, fields.text("token"));
    if fields.get("consent").is_none() {
        return Err(
            Error::Invalid("To take part, go back and tick the box to agree.".into()).into()
        );
    }
    if visit.is_preview {
        let account = Staff::find(&visit.app, &headers).await?.ok_or(Error::Forbidden)?;
        attempts::begin_preview(engine, account.caller(), &visit.study, &token).await?;
    } else {
        attempts::begin(engine, &visit.study, &token).await?;
    }
    NewCookie {
        name: cookies::ATTEMPT,
        value: &token,
        path: &visit.path(""),
        lifetime: REMEMBERED_FOR,
    }
    .set_on(&visit.app, go_to(&visit.path("?agreed"))?)
}

async fn show(visit: &Visit, page: &str) -> Reply {
    let welcome = attempts::welcome(&visit.app.engine, &visit.study).await?;
    let (action, consent) = (visit.path(page), welcome.consent);
    let page = if welcome.is_open || visit.is_preview {
        Page::new(welcome.title.clone(), move || {
            view! {
                <h1>"Before you begin"</h1>
                {markdown(&consent)}
                <form method="post" action=action>
                    <input type="hidden" name="token" value=token::new() />
                    <label class="choice">
                        <input type="checkbox" name="consent" required />
                        <span>"I have read this, and I agree to take part."</span>
                    </label>
                    <div class="actions"><button class="primary">"Begin"</button></div>
                </form>
            }
        })
    } else {
        let body = || {
            view! {
                <h1>"This study is closed"</h1>
                <p>"It is not taking answers at the moment. Ask the person who gave you the link."</p>
            }
        };
        Page::new("Closed", body).status(StatusCode::FORBIDDEN)
    };
    visit.frame(page, &welcome.title, welcome.is_simulated, None).reply()
}
