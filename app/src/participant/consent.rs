//! Arriving, by whichever link, and agreeing to take part.

use axum::http::{HeaderMap, StatusCode};
use engine::attempts::{self, Consent, Door, Stage};
use engine::recruiting::prolific::{PARAMETERS, ProlificVisit};
use engine::{Error, token};
use leptos::prelude::*;

use super::{Visit, ending};
use crate::components::{hidden, markdown, problem_notice};
use crate::web::{Fields, Page, Problem, Query, Reply, Staff, go_to};

/// What a consent form passes on from its address.
const PREVIEWED_FORM: &str = "form";

/// It always leads to where the visitor left off.
pub async fn arrive(visit: Visit, Query(query): Query) -> Reply {
    // A link that is one person's comes before whatever this browser last held.
    if let Some(token) =
        attempts::token_at(&visit.app.engine, &visit.study, &door(&visit, &query)).await?
    {
        return match visit.attempt_with(&token).await? {
            Some(attempt) if attempt.stage == Stage::Finished => {
                visit.remember(&token, go_to(&visit.path("?again"))?)
            }
            Some(_) => visit.remember(&token, go_to(&visit.path("?agreed"))?),
            None => show(&visit, "", &query, None).await,
        };
    }
    match visit.attempt().await? {
        Some(attempt) if attempt.stage == Stage::Finished || !attempt.accepts_answers() => {
            ending::show(&visit, &attempt, query.get("again").is_some()).await
        }
        Some(attempt) => go_to(&visit.path_for(&attempt)),
        None if query.get("agreed").or(query.get("again")).is_some() => Err(Problem::new(
            StatusCode::BAD_REQUEST,
            "The quiz needs one cookie to remember your place, and your browser did not keep it. \
             Allow cookies for this site, then open the link again.",
        )),
        None => show(&visit, "", &query, None).await,
    }
}

/// For the next person at a shared computer.
pub async fn start_afresh(visit: Visit, Query(query): Query) -> Reply {
    show(&visit, "/new", &query, None).await
}

pub async fn agree(visit: Visit, headers: HeaderMap, fields: Fields) -> Reply {
    // The consent page may have been open in a second tab.
    let is_own = attempts::token_at(&visit.app.engine, &visit.study, &door(&visit, &fields))
        .await?
        .is_some();
    if !is_own && visit.attempt().await?.is_some() {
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
    let begun = if visit.is_preview {
        let account = Staff::find(&visit.app, &headers).await?.ok_or(Error::Forbidden)?;
        attempts::begin_preview(
            engine,
            account.caller(),
            &visit.study,
            &token,
            fields.get(PREVIEWED_FORM),
        )
        .await
        .map(|()| token)
    } else {
        let consent =
            Consent { token: &token, version: fields.get("version"), door: door(&visit, &fields) };
        attempts::begin(engine, &visit.study, consent).await
    };
    match begun {
        Ok(token) => visit.remember(&token, go_to(&visit.path("?agreed"))?),
        Err(error @ Error::Conflict(_)) => show(&visit, "/new", &fields, Some(error.into())).await,
        Err(error) => Err(error.into()),
    }
}

fn door(visit: &Visit, fields: &Fields) -> Door {
    let [participant, study, session] = PARAMETERS.map(|name| fields.optional(name));
    match (visit.link.clone().or(fields.optional("link")), participant) {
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

async fn show(visit: &Visit, page: &str, fields: &Fields, problem: Option<Problem>) -> Reply {
    let welcome = attempts::welcome(&visit.app.engine, &visit.study, &door(visit, fields)).await?;
    let (title, is_simulated) = (welcome.title.clone(), welcome.is_simulated);
    let mut passed: Vec<(&str, String)> = PARAMETERS
        .into_iter()
        .chain([PREVIEWED_FORM, "link"])
        .filter_map(|name| Some((name, fields.optional(name)?)))
        .collect();
    passed.extend(visit.link.clone().map(|link| ("link", link)));
    let action = visit.path(page);
    let page = match welcome.refusal.filter(|_| !visit.is_preview) {
        Some(refusal) => {
            let body = || view! { <h1>"This study is closed"</h1> <p>{refusal}</p> };
            Page::new("Closed", body).status(StatusCode::FORBIDDEN)
        }
        None => {
            let notice = problem.clone();
            let body = move || {
                view! {
                    <h1>"Before you begin"</h1>
                    {problem_notice(notice)}
                    {markdown(&welcome.consent)}
                    {welcome.closing_time.map(|time| view! { <p class="notice">{format!("The study closes on {time}. Nothing can be saved after that.")}</p> })}
                    <form method="post" action=action>
                        {hidden("token", token::new())}
                        {hidden("version", welcome.consent_version)}
                        {passed.into_iter().map(|(name, value)| hidden(name, value)).collect_view()}
                        <label class="choice">
                            <input type="checkbox" name="consent" required />
                            <span>"I have read this, and I agree to take part."</span>
                        </label>
                        <div class="actions"><button class="primary">"Begin"</button></div>
                    </form>
                }
            };
            Page::new(title.clone(), body).status_of(problem.as_ref())
        }
    };
    visit.frame(page, &title, is_simulated, Vec::new()).reply()
}
