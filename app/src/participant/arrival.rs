//! Where each kind of link leads. Only a link that is one person's opens an attempt by itself.

use axum::http::StatusCode;
use engine::attempts::{self, Arrival, Attempt, Door, Stage};
use engine::recruiting::prolific::{PARAMETERS, ProlificVisit};
use leptos::prelude::*;

use super::holding::Hold;
use super::{Visit, consent};
use crate::components::{hidden, link};
use crate::islands::Role;
use crate::web::{Fields, Page, Problem, Query, Reply, go_to};

/// What a preview passes on from its address.
pub const PREVIEWED_FORM: &str = "form";

pub async fn arrive(visit: Visit, Query(query): Query) -> Reply {
    let way_in = way_in(&visit, &query);
    if let Some(reply) = personal(&visit, &way_in, query.get("own").is_some()).await? {
        return reply;
    }
    match visit.attempt().await? {
        Some(attempt) if attempt.stage != Stage::Finished && !visit.holding.is_shared_computer => {
            offer_both(&visit, &attempt, &way_in)
        }
        _ => consent::show(&visit, "", &way_in, None).await,
    }
}

/// For the next person at this computer.
pub async fn start_afresh(visit: Visit, Query(query): Query) -> Reply {
    let way_in = way_in(&visit, &query);
    if let Some(reply) = personal(&visit, &way_in, false).await? {
        return reply;
    }
    let page = consent::show(&visit, "/new", &way_in, None).await?;
    match visit.held().await? {
        Some(attempt) if attempt.stage == Stage::Finished => visit.let_go(page),
        _ => Ok(page),
    }
}

/// The reply to a link that is one person's. Until they have finished it is a redirect, which
/// keeps the link out of reach of the Back button.
async fn personal(
    visit: &Visit,
    way_in: &Fields,
    is_own_link: bool,
) -> Result<Option<Reply>, Problem> {
    let (engine, door) = (&visit.app.engine, door(visit, way_in));
    Ok(Some(match attempts::arrive(engine, &visit.study, &door, is_own_link).await? {
        Arrival::Anyone => return Ok(None),
        Arrival::Invited => {
            let onward = visit.hold_invitation(way_in, go_to(&visit.path("/begin"))?)?;
            // A link that leads nowhere must not cost anyone the quiz that they hold.
            match attempts::welcome(engine, &visit.study, &door).await?.refusal {
                Some(_) => Ok(onward),
                None => visit.let_go(onward),
            }
        }
        Arrival::Returning(attempt) => take_up(visit, &attempt),
        Arrival::Finished(attempt) => already_finished(visit, &attempt).await,
    }))
}

/// Whoever has a link can open it again, so a browser that it is new to need not keep it for long.
pub fn take_up(visit: &Visit, attempt: &Attempt) -> Reply {
    let onward = go_to(&visit.path("/resume?sent"))?;
    match (visit.holding.token.as_ref() == Some(&attempt.token), visit.holding.is_shared_computer) {
        (true, false) => Ok(onward),
        (_, true) => visit.hold(&attempt.token, Hold::OnSharedComputer, onward),
        (false, false) => visit.hold(&attempt.token, Hold::UntilClosed, onward),
    }
}

/// The consent page of a link that is one person's.
pub async fn begin(visit: Visit) -> Reply {
    match &visit.holding.invitation {
        Some(way_in) => consent::show(&visit, "/new", way_in, None).await,
        None if visit.holding.token.is_some() => go_to(&visit.path("")),
        None => Err(without_cookie()),
    }
}

pub async fn resume(visit: Visit, Query(query): Query) -> Reply {
    if query.get("sent").is_some() && visit.holding.token.is_none() {
        return Err(without_cookie());
    }
    visit.onward().await
}

fn without_cookie() -> Problem {
    Problem::new(
        StatusCode::BAD_REQUEST,
        "The quiz needs a cookie to remember your place, and this browser does not have it. \
         Allow cookies for this site, then open your link again.",
    )
}

/// What an address or a consent form says of how the person came.
pub fn way_in(visit: &Visit, given: &Fields) -> Fields {
    let mut fields = Fields::default();
    for name in PARAMETERS.into_iter().chain([PREVIEWED_FORM, "link"]) {
        let in_path = visit.link.clone().filter(|_| name == "link");
        if let Some(value) = in_path.or(given.optional(name)) {
            fields.set(name, value);
        }
    }
    fields
}

pub fn door(visit: &Visit, way_in: &Fields) -> Door {
    let [participant, study, session] = PARAMETERS.map(|name| way_in.optional(name));
    match (way_in.optional("link"), participant) {
        _ if visit.is_preview => Door::Open,
        (Some(link), _) => Door::Link(link),
        (None, Some(participant)) => Door::Prolific(ProlificVisit {
            participant,
            study: study.unwrap_or_default(),
            session: session.unwrap_or_default(),
        }),
        (None, None) => Door::Open,
    }
}

/// It shows nothing of the attempt, since its reader may be the next person.
fn offer_both(visit: &Visit, attempt: &Attempt, way_in: &Fields) -> Reply {
    let (resume, tag) = (visit.path("/resume"), visit.tag());
    let afresh = visit.path(format!("/new?{}", way_in.encoded()).trim_end_matches('?'));
    let body = move || {
        view! {
            <h1>"Is this your quiz?"</h1>
            <p>"Someone has begun the quiz in this browser. Go on only if that was you."</p>
            <form method="post" action=resume class="actions">
                {hidden("attempt", tag)}
                <button class="primary">"Go on with my quiz"</button>
                <a class="button" href=afresh>"Start a new quiz"</a>
            </form>
        }
    };
    let page = visit.kept(attempt, Role::Silent, Page::new("Is this your quiz?", body));
    visit.frame(page, &attempt.definition.title, attempt.is_simulated(), Vec::new()).reply()
}

pub async fn already_finished(visit: &Visit, attempt: &Attempt) -> Reply {
    let completion_url = attempt.completion_url();
    let is_held = visit.holding.token.as_ref() == Some(&attempt.token) && !visit.holding.is_idle;
    let last_page = is_held.then(|| visit.path("/done"));
    let body = move || {
        view! {
            <h1>"Already finished"</h1>
            <p>"The quiz for this link has been taken."</p>
            {completion_url.map(|url| view! { <p><a class="button primary" href=url>"Return to Prolific"</a></p> })}
            {last_page.map(|path| view! { <p>"It was taken in this browser. If that was you, " {link(path, "see your last page")} "."</p> })}
        }
    };
    visit.show_to_anyone(Page::new("Already finished", body).finished()).await
}
