//! Agreeing to take part.

use axum::http::{HeaderMap, StatusCode};
use engine::attempts::{self, Arrival, Consent, Refusal, Stage, Welcome};
use engine::{Error, token};
use leptos::prelude::*;

use super::Visit;
use super::arrival::{self, PREVIEWED_FORM, door, way_in};
use super::holding::Hold;
use crate::components::{hidden, markdown, once, problem_notice};
use crate::islands::{Forget, IDLE_MINUTES};
use crate::web::{Fields, Page, Problem, Reply, Staff, go_to};

pub async fn agree(visit: Visit, headers: HeaderMap, fields: Fields) -> Reply {
    // The page may have been open in a second tab while a quiz was begun in the first.
    let is_under_way = visit.attempt().await?.is_some_and(|held| held.stage != Stage::Finished);
    if is_under_way && !visit.holding.is_shared_computer {
        let query = way_in(&visit, &fields).encoded();
        return go_to(visit.path(&format!("?{query}")).trim_end_matches('?'));
    }
    agree_afresh(visit, headers, fields).await
}

pub async fn agree_afresh(visit: Visit, headers: HeaderMap, fields: Fields) -> Reply {
    if fields.get("consent").is_none() {
        return Err(
            Error::Invalid("To take part, go back and tick the box to agree.".into()).into()
        );
    }
    let (engine, token, way_in) = (&visit.app.engine, token::new(), way_in(&visit, &fields));
    let door = door(&visit, &way_in);
    match attempts::arrive(engine, &visit.study, &door, false).await? {
        Arrival::Anyone | Arrival::Invited => {}
        Arrival::Returning(attempt) => return arrival::take_up(&visit, &attempt),
        Arrival::Finished(attempt) => {
            return arrival::already_finished(&visit, &attempt).await;
        }
    }
    let begun = if visit.is_preview {
        let account = Staff::find(&visit.app, &headers).await?.ok_or(Error::Forbidden)?;
        let form = fields.get(PREVIEWED_FORM);
        let begun = attempts::begin_preview(engine, account.caller(), &visit.study, &token, form);
        begun.await.map(|()| token)
    } else {
        let consent = Consent { token: &token, version: fields.get("version"), door };
        attempts::begin(engine, &visit.study, consent).await
    };
    match begun {
        Ok(token) if fields.get("shared").is_some() => {
            visit.hold(&token, Hold::OnSharedComputer, go_to(&visit.path("/own-link?first"))?)
        }
        Ok(token) => visit.hold(&token, Hold::ForAYear, go_to(&visit.path("/resume?sent"))?),
        Err(error @ Error::Conflict(_)) => show(&visit, "/new", &way_in, Some(error.into())).await,
        Err(error) => Err(error.into()),
    }
}

/// `action` is the page that its form goes to.
pub async fn show(visit: &Visit, action: &str, way_in: &Fields, problem: Option<Problem>) -> Reply {
    let welcome = attempts::welcome(&visit.app.engine, &visit.study, &door(visit, way_in)).await?;
    let (title, is_simulated) = (welcome.title.clone(), welcome.is_simulated);
    let mut page = match welcome.refusal.clone().filter(|_| !visit.is_preview) {
        Some(refusal) => refused(refusal),
        None => {
            let (action, way_in, notice) = (visit.path(action), way_in.clone(), problem.clone());
            let welcome =
                Welcome { withholds_code: welcome.withholds_code && !visit.is_preview, ..welcome };
            Page::new(title.clone(), move || form(welcome, action, &way_in, notice))
                .status_of(problem.as_ref())
        }
    };
    // It was withdrawn, perhaps on another device.
    if visit.holding.token.is_some() && visit.held().await?.is_none() {
        let tag = visit.tag();
        page = page.with_islands().followed_by(|| view! { <Forget tag /> }.into_any());
    }
    visit.frame(page, &title, is_simulated, Vec::new()).reply()
}

fn refused(refusal: Refusal) -> Page {
    let status =
        if refusal == Refusal::UnknownLink { StatusCode::NOT_FOUND } else { StatusCode::FORBIDDEN };
    let heading = refusal.heading();
    Page::new(heading, move || view! { <h1>{heading}</h1> <p>{refusal.advice()}</p> })
        .status(status)
}

fn form(welcome: Welcome, action: String, way_in: &Fields, problem: Option<Problem>) -> AnyView {
    view! {
        <h1>"Before you begin"</h1>
        {problem_notice(problem)}
        {markdown(&welcome.consent)}
        {welcome.closing_time.map(|time| view! { <p class="notice">{format!("The study closes on {time}.")}</p> })}
        {welcome.withholds_code.then(|| view! {
            <p class="notice warning">"This link gives no completion code. For credit, use the personal link that you were sent."</p>
        })}
        <form method="post" action=action>
            {once()}
            {hidden("version", welcome.consent_version)}
            {way_in.pairs().map(|(name, value)| hidden(name, value)).collect_view()}
            <label class="choice">
                <input type="checkbox" name="consent" required />
                <span>"I have read this, and I agree to take part."</span>
            </label>
            <div class="actions">
                <button class="primary">"Begin"</button>
                <button name="shared" value="yes" aria-describedby="hint-shared">"Begin on a shared computer"</button>
            </div>
            <p class="hint" id="hint-shared">
                {format!("A shared computer forgets your quiz when its browser closes, or after {IDLE_MINUTES} idle minutes.")}
            </p>
        </form>
    }
    .into_any()
}
