//! Where each kind of link leads. Only a link that is one person's opens an attempt by itself.

use axum::http::StatusCode;
use engine::attempts::{self, Arrival, Attempt, Door};
use engine::model::Stage;
use engine::recruiting::prolific::{PARAMETERS, ProlificVisit};
use leptos::prelude::*;

use super::holding::Hold;
use super::visit::Visit;
use super::{Stop, consent};
use crate::components::Hidden;
use crate::islands::KeeperRole;
use crate::web::{Fields, Page, Problem, Query, Reply, go_to, html, paths};

/// What a preview passes on from its address.
pub const PREVIEWED_FORM: &str = "form";

pub async fn arrive(visit: Visit, Query(query): Query<Fields>) -> Reply {
    let way_in = way_in(&visit, &query);
    if let Some(reply) = personal(&visit, &way_in, query.get("own").is_some()).await? {
        return reply;
    }
    match visit.attempt().await? {
        Some(attempt) if attempt.stage != Stage::Finished && !visit.holding.is_shared_computer => {
            offer_both(&visit, &attempt, &way_in)
        }
        _ => consent::show(&visit, Stop::Start, &way_in, None).await,
    }
}

/// For the next person at this computer.
pub async fn start_afresh(visit: Visit, Query(query): Query<Fields>) -> Reply {
    let way_in = way_in(&visit, &query);
    if let Some(reply) = personal(&visit, &way_in, false).await? {
        return reply;
    }
    let page = consent::show(&visit, Stop::New, &way_in, None).await?;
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
            let onward = visit.hold_invitation(way_in, go_to(&visit.path(Stop::Begin))?)?;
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
    let onward = go_to(&(visit.path(Stop::Resume) + "?sent"))?;
    match (visit.holding.token.as_ref() == Some(&attempt.token), visit.holding.is_shared_computer) {
        (true, false) => Ok(onward),
        (_, true) => visit.hold(&attempt.token, Hold::OnSharedComputer, onward),
        (false, false) => visit.hold(&attempt.token, Hold::UntilClosed, onward),
    }
}

/// The consent page of a link that is one person's.
pub async fn begin(visit: Visit) -> Reply {
    match &visit.holding.invitation {
        Some(way_in) => consent::show(&visit, Stop::New, way_in, None).await,
        None if visit.holding.token.is_some() => go_to(&visit.path(Stop::Start)),
        None => Err(without_cookie()),
    }
}

pub async fn resume(visit: Visit, Query(query): Query<Fields>) -> Reply {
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
    let mut given = given.tidied();
    visit.link.iter().for_each(|link| given.set("link", link));
    let names = PARAMETERS.into_iter().chain([PREVIEWED_FORM, "link"]);
    Fields::of(names.filter_map(|name| Some((name, given.get(name)?))))
}

pub fn door(visit: &Visit, way_in: &Fields) -> Door {
    let [participant, study, session] = PARAMETERS.map(|name| way_in.text(name).to_owned());
    match way_in.get("link") {
        _ if visit.is_preview => Door::Open,
        Some(link) => Door::Link(link.to_owned()),
        None if participant.is_empty() => Door::Open,
        None => Door::Prolific(ProlificVisit { participant, study, session }),
    }
}

/// It shows nothing of the attempt, since its reader may be the next person.
fn offer_both(visit: &Visit, attempt: &Attempt, way_in: &Fields) -> Reply {
    let (resume, tag) = (visit.path(Stop::Resume), visit.tag());
    let afresh = paths::with_query(visit.path(Stop::New), way_in.pairs());
    let body = html! {
        <h1>"Is this your quiz?"</h1>
        <p>"Someone has begun the quiz in this browser. Go on only if that was you."</p>
        <form method="post" action=resume class="actions">
            <Hidden name="attempt" value=tag />
            <button class="primary">"Go on with my quiz"</button>
            <a class="button" href=afresh>"Start a new quiz"</a>
        </form>
    };
    let page = visit.kept(attempt, KeeperRole::Silent, Page::new("Is this your quiz?", body));
    visit.frame(page, &attempt.definition.title, attempt.is_simulated(), None).reply()
}

pub async fn already_finished(visit: &Visit, attempt: &Attempt) -> Reply {
    let completion_url = attempt.completion_url();
    let is_held = visit.holding.token.as_ref() == Some(&attempt.token) && !visit.holding.is_idle;
    let last_page = is_held.then(|| visit.path(Stop::Done));
    let body = html! {
        <h1>"Already finished"</h1>
        <p>"The quiz for this link has been taken."</p>
        {attempt.next_wave().map(|text| html! { <p>{text}</p> })}
        {completion_url.map(|url| html! { <p><a class="button primary" href=url>"Return to Prolific"</a></p> })}
        {last_page.map(|path| html! {
            <p>"It was taken in this browser. If that was you, " <a href=path>"see your last page"</a> "."</p>
        })}
    };
    visit.show_to_anyone(Page::new("Already finished", body).finished()).await
}
