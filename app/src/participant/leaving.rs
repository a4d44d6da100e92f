//! A person's own link, leaving a computer clean, and withdrawing.

use engine::Error;
use engine::attempts::{self, Attempt};
use leptos::prelude::*;

use super::Stop;
use super::holding::Hold;
use super::visit::{NoSender, Visit};
use crate::components::{Choice, Hidden, Once, Shareable, link};
use crate::islands::{Forget, KeeperRole};
use crate::web::{Fields, Html, Origin, Page, Query, Reply, go_to, html, island, paths, rendered};

pub async fn own_link(visit: Visit, Origin(origin): Origin, Query(query): Query<Fields>) -> Reply {
    let Some(attempt) = visit.attempt().await? else { return visit.onward().await };
    let (resume, leave) = (visit.path(Stop::Resume), visit.path(Stop::Leave));
    if query.get("first").is_some() {
        let rest = html! {
            <p>"This computer will forget your quiz, so take a photo of the link or copy it now."</p>
            <div class="actions"><button class="primary">"Continue"</button></div>
        };
        return with_link(&visit, &attempt, &origin, "Keep your own link", resume, rest);
    }
    let rest = html! {
        <div class="actions">
            <button class="primary" formaction=resume formnovalidate>"Back to the quiz"</button>
            <button formaction=leave formnovalidate data-final>"Leave this computer"</button>
        </div>
        <h2>"Withdraw"</h2>
        <p>"You can withdraw at any time, and need give no reason. That erases your answers, \
            their grades and all else about you. It cannot be undone, and cannot reach copies \
            that were exported before."</p>
        <Choice kind="checkbox" name="erase" required=true label=rendered("Erase my answers for good.") />
        <div class="actions"><button>"Withdraw"</button></div>
    };
    with_link(&visit, &attempt, &origin, "Your own link", visit.path(Stop::Withdraw), rest)
}

pub async fn offer(visit: Visit, Origin(origin): Origin) -> Reply {
    let Some(attempt) = visit.attempt().await? else { return visit.onward().await };
    let rest = html! {
        <p>"Take a photo of it or copy it first. Once you leave, this browser has no way back to your quiz."</p>
        <div class="actions">
            <button class="primary" data-final>"Leave this computer"</button>
            <a class="button" href=visit.path(Stop::Resume)>"Back to the quiz"</a>
        </div>
    };
    with_link(&visit, &attempt, &origin, "Before you leave", visit.path(Stop::Leave), rest)
}

/// The person's own link, above a form with `rest` in it.
fn with_link(
    visit: &Visit,
    attempt: &Attempt,
    origin: &str,
    title: &'static str,
    action: String,
    rest: Html,
) -> Reply {
    let mark = if attempt.is_keyed_by_link { "?own" } else { "" };
    let url = format!("{origin}{}/{}{mark}", visit.path(Stop::Link), attempt.token);
    let tag = visit.tag();
    let body = html! {
        <h1>{title}</h1>
        <p>"This link leads back to your quiz on any device. Keep it to yourself: whoever has it can act as you."</p>
        <Shareable url />
        <form method="post" action=action class="below-link">
            <Once />
            <Hidden name="attempt" value=tag />
            {rest}
        </form>
    };
    visit.show(attempt, visit.kept(attempt, KeeperRole::Step, Page::new(title, body)))
}

pub async fn leave(visit: Visit, fields: Fields) -> Reply {
    if !visit.holds_that_of(&fields) {
        return go_to(&visit.path(Stop::Left));
    }
    // Leaving must work even while the database does not.
    let attempt = visit.held().await.ok().flatten();
    visit.let_go(go_to(&visit.exit(attempt.as_ref()))?)
}

pub async fn left(visit: Visit, Query(query): Query<Fields>) -> Reply {
    if visit.attempt().await?.is_some() {
        return go_to(&visit.path(Stop::Start));
    }
    let afresh =
        paths::with_query(visit.path(Stop::New), query.get("link").map(|code| ("link", code)));
    let body = html! {
        <h1>"You have left this computer"</h1>
        <p>"This browser no longer holds your quiz. Only your own link leads back to it."</p>
        <p class="muted">"Are you the next person? " {link(afresh, "Start a new quiz")} "."</p>
        {forget(query.text("quiz").to_owned())}
    };
    visit.show_to_anyone(Page::new("Left", body).finished()).await
}

pub async fn withdraw(visit: Visit, fields: Fields) -> Reply {
    let done = go_to(&visit.path(Stop::Withdrawn))?;
    let attempt = match visit.sender(&fields).await {
        Err(NoSender::Failed(Error::Withdrawn)) => return Ok(done),
        sender => sender?,
    };
    if fields.get("erase").is_none() {
        return Err(Error::Invalid("To withdraw, go back and tick the box.".into()).into());
    }
    attempts::withdraw(&visit.app.engine, &attempt).await?;
    // The token opens nothing now. It stays a while, so that open tabs are told why.
    visit.hold(&attempt.token, Hold::UntilClosed, done)
}

pub async fn withdrawn(visit: Visit) -> Reply {
    if visit.holding.token.is_none() || visit.held().await?.is_some() {
        return go_to(&visit.path(Stop::Start));
    }
    let tag = visit.tag();
    let body = html! {
        <h1>"You have withdrawn"</h1>
        <p>"Your answers have been erased. You can close this page."</p>
        {forget(tag)}
    };
    visit.show_to_anyone(Page::new("Withdrawn", body).finished()).await
}

/// Clears the device of that quiz's drafts.
pub fn forget(tag: String) -> Html {
    island(|| html! { <Forget tag /> })
}
