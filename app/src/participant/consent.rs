//! Agreeing to take part.

use axum::Extension;
use axum::http::{HeaderMap, StatusCode};
use engine::attempts::{self, Arrival, Consent, Refusal, Welcome};
use engine::model::Stage;
use engine::submissions::FormSecret;
use engine::{Error, access, token};
use leptos::prelude::*;
use serde::Deserialize;

use super::Stop;
use super::arrival::{self, PREVIEWED_FORM, door, way_in};
use super::holding::Hold;
use super::leaving::forget;
use super::visit::Visit;
use crate::components::{
    Choice, Hidden, HiddenFields, Markdown, Notice, Once, ProblemNotice, count,
};
use crate::islands::IDLE_MINUTES;
use crate::web::{
    Fields, Form, Html, Page, Problem, Reply, Sent, go_to, html, paths, rendered, signed_in_account,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Agreed {
    consent: Sent,
    version: Option<String>,
    shared: Sent,
}

pub async fn agree(
    visit: Visit,
    headers: HeaderMap,
    secret: Option<Extension<FormSecret>>,
    form: Form<Agreed>,
) -> Reply {
    // The page may have been open in a second tab while a quiz was begun in the first.
    let is_under_way = visit.attempt().await?.is_some_and(|held| held.stage != Stage::Finished);
    if is_under_way && !visit.holding.is_shared_computer {
        return go_to(&paths::with_query(
            visit.path(Stop::Start),
            way_in(&visit, &form.typed).pairs(),
        ));
    }
    agree_afresh(visit, headers, secret, form).await
}

pub async fn agree_afresh(
    visit: Visit,
    headers: HeaderMap,
    secret: Option<Extension<FormSecret>>,
    form: Form<Agreed>,
) -> Reply {
    let Agreed { consent: Sent(true), version, shared } = form.value? else {
        return Err(
            Error::Invalid("To take part, go back and tick the box to agree.".into()).into()
        );
    };
    // If a server dies before it replies, the same form finds the attempt that it began.
    let token = secret.map_or_else(token::new, |Extension(FormSecret(secret))| secret);
    let (engine, way_in) = (&visit.app.engine, way_in(&visit, &form.typed));
    let door = door(&visit, &way_in);
    match attempts::arrive(engine, &visit.study, &door, false).await? {
        Arrival::Anyone | Arrival::Invited => {}
        Arrival::Returning(attempt) => return arrival::take_up(&visit, &attempt),
        Arrival::Finished(attempt) => {
            return arrival::already_finished(&visit, &attempt).await;
        }
    }
    let begun = if visit.is_preview {
        let account = signed_in_account(engine, &headers).await?.ok_or(Error::Forbidden)?;
        let permit = access::permit(engine, account.caller(), &visit.study).await?;
        attempts::begin_preview(&permit, &token, way_in.get(PREVIEWED_FORM)).await.map(|()| token)
    } else {
        let consent = Consent { token: &token, version: version.as_deref(), door };
        attempts::begin(engine, &visit.study, consent).await
    };
    match begun {
        Ok(token) if shared.0 => visit.hold(
            &token,
            Hold::OnSharedComputer,
            go_to(&(visit.path(Stop::OwnLink) + "?first"))?,
        ),
        Ok(token) => {
            visit.hold(&token, Hold::ForAYear, go_to(&(visit.path(Stop::Resume) + "?sent"))?)
        }
        Err(error @ Error::Conflict(_)) => {
            show(&visit, Stop::New, &way_in, Some(error.into())).await
        }
        Err(error) => Err(error.into()),
    }
}

/// `action` is the page that its form goes to.
pub async fn show(visit: &Visit, action: Stop, way_in: &Fields, problem: Option<Problem>) -> Reply {
    let welcome = attempts::welcome(&visit.app.engine, &visit.study, &door(visit, way_in)).await?;
    let mut page = match welcome.refusal.as_ref().filter(|_| !visit.is_preview) {
        Some(refusal) => refused(refusal),
        None => Page::new(&welcome.title, form(visit, &welcome, action, way_in, &problem))
            .status_of(&problem),
    };
    // It was withdrawn, perhaps on another device.
    if visit.holding.token.is_some() && visit.held().await?.is_none() {
        page = page.followed_by(forget(visit.tag()));
    }
    visit.frame(page, &welcome.title, welcome.is_simulated, None).reply()
}

fn refused(refusal: &Refusal) -> Page {
    let status = if *refusal == Refusal::UnknownLink {
        StatusCode::NOT_FOUND
    } else {
        StatusCode::FORBIDDEN
    };
    let heading = refusal.heading();
    Page::new(heading, html! { <h1>{heading}</h1> <p>{refusal.advice()}</p> }).status(status)
}

fn form(
    visit: &Visit,
    welcome: &Welcome,
    action: Stop,
    way_in: &Fields,
    problem: &Option<Problem>,
) -> Html {
    let closing = welcome.closing_time.as_ref().map(|time| format!("The study closes on {time}."));
    html! {
        <h1>"Before you begin"</h1>
        <ProblemNotice problem />
        <Markdown source=&welcome.consent />
        <Notice text=closing.unwrap_or_default() />
        {welcome.minutes.map(|minutes| html! {
            <Notice text=format!("You have {} from your first question. The clock runs on if you pause.", count(minutes, "minute")) />
        })}
        {welcome.erasure_time.as_ref().map(|time| html! {
            <p>{format!("Your answers will be erased from this server on {time}.")}</p>
        })}
        <Notice when={welcome.withholds_code && !visit.is_preview} tone="warning"
            text="This link gives no completion code. For credit, use the personal link that you were sent." />
        <form method="post" action=visit.path(action)>
            <Once />
            <Hidden name="version" value=&welcome.consent_version />
            <HiddenFields fields=way_in.clone() />
            <Choice kind="checkbox" name="consent" required=true
                label=rendered("I have read this, and I agree to take part.") />
            <div class="actions">
                <button class="primary">"Begin"</button>
                <button name="shared" value="yes" aria-describedby="hint-shared">"Begin on a shared computer"</button>
            </div>
            <p class="hint" id="hint-shared">
                {format!("A shared computer forgets your quiz when its browser closes, or after \
                    {IDLE_MINUTES} idle minutes.")}
            </p>
        </form>
    }
}
