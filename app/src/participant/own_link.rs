//! A person's own link, and withdrawing.

use engine::Error;
use engine::attempts::{self, Door};
use leptos::prelude::*;

use super::Visit;
use crate::components::{hidden, shareable};
use crate::web::{Fields, Origin, Page, Reply, go_to};

pub async fn show(visit: Visit, Origin(origin): Origin) -> Reply {
    let Some(attempt) = visit.attempt().await? else { return visit.onward().await };
    let url = format!("{origin}{}", visit.path(&format!("/link/{}", attempt.token)));
    let (back, action, tag) = (visit.path(""), visit.path("/withdraw"), visit.tag());
    let body = move || {
        view! {
            <h1>"Your own link"</h1>
            <p>"This link leads back to your quiz on any device. Keep it to yourself: whoever has it can act as you."</p>
            {shareable(url)}
            <div class="actions"><a class="button primary" href=back>"Back to the quiz"</a></div>
            <h2>"Withdraw"</h2>
            <p>"You can withdraw at any time, and need give no reason. That erases your answers, their grades and all else about you. It cannot be undone, and cannot reach copies that were exported before."</p>
            <form method="post" action=action>
                {hidden("attempt", tag)}
                <label class="choice">
                    <input type="checkbox" name="erase" required />
                    <span>"Erase my answers for good."</span>
                </label>
                <div class="actions"><button>"Withdraw"</button></div>
            </form>
        }
    };
    visit.show(&attempt, Page::new("Your own link", body).with_islands())
}

pub async fn withdraw(visit: Visit, fields: Fields) -> Reply {
    let attempt = visit.sender(&fields).await?;
    if fields.get("erase").is_none() {
        return Err(Error::Invalid("To withdraw, go back and tick the box.".into()).into());
    }
    attempts::withdraw(&visit.app.engine, &attempt).await?;
    visit.remember("", go_to(&visit.path("/withdrawn"))?)
}

pub async fn withdrawn(visit: Visit) -> Reply {
    if visit.attempt().await?.is_some() {
        return visit.onward().await;
    }
    let welcome = attempts::welcome(&visit.app.engine, &visit.study, &Door::Open).await?;
    let body = || view! { <h1>"You have withdrawn"</h1> <p>"Your answers have been erased. You can close this page."</p> };
    visit
        .frame(
            Page::new("Withdrawn", body).finished(),
            &welcome.title,
            welcome.is_simulated,
            Vec::new(),
        )
        .reply()
}
