use std::collections::BTreeSet;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use engine::access::{Role, authorize};
use engine::recruiting::links::{self, LinkSet};
use engine::studies::Study;
use engine::time;
use leptos::prelude::*;

use crate::components::{CollectTab, Field, action_button, count, once, qr_svg, shareable};
use crate::web::{
    App, Fields, Origin, Problem, Query, Question, Reply, Segments, Staff, attachment, go_to,
};

fn back(study: &str) -> Reply {
    go_to(&format!("{}#links", CollectTab::Recruiting.path(study)))
}

fn url(origin: &str, study: &str, code: Option<&str>) -> String {
    format!("{origin}{}", code.map_or(format!("/s/{study}"), |code| links::path(study, code)))
}

pub async fn add_shared(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    fields: Fields,
) -> Reply {
    match links::add_shared(
        &app.engine,
        account.caller(),
        &study,
        fields.optional("population").as_deref(),
    )
    .await
    {
        Ok(_) => back(&study),
        Err(error) => super::page(&app, account, &study, origin, fields, Some(error.into())).await,
    }
}

pub async fn add_personal(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    fields: Fields,
) -> Reply {
    let made = async {
        let count = fields.number("count")?.unwrap_or(0);
        links::add_personal(
            &app.engine,
            account.caller(),
            &study,
            fields.optional("population").as_deref(),
            count,
        )
        .await
    };
    match made.await {
        Ok(tokens) => {
            let rows: String =
                tokens.iter().map(|token| url(&origin.0, &study, Some(token)) + "\n").collect();
            attachment(&format!("{study}-personal-links.csv"), "text/csv", format!("link\n{rows}"))
        }
        Err(error) => super::page(&app, account, &study, origin, fields, Some(error.into())).await,
    }
}

pub async fn revoke(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, set)): Segments<(String, i64)>,
    fields: Fields,
) -> Reply {
    let sets = links::list(&app.engine, account.caller(), &study).await?;
    if let Some(found) = sets.iter().find(|found| found.id == set && !fields.is_confirmed()) {
        let question = Question {
            heading: format!("{}: revoke?", title(found)),
            consequence: "Nobody can begin that way any more, and it cannot be brought back. Those who have begun can go on.".into(),
            yes: "Revoke it",
            back: CollectTab::Recruiting.path(&study),
        };
        return question.ask(account, fields);
    }
    links::revoke(&app.engine, account.caller(), &study, set).await?;
    back(&study)
}

pub async fn qr_code(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Origin(origin): Origin,
    Query(query): Query,
) -> Reply {
    authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let svg = qr_svg(&url(&origin, &study, query.get("link"))).ok_or_else(Problem::no_such_page)?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], svg).into_response())
}

/// The open link, or with a code a shared one.
pub fn link_with_qr(study: &str, origin: &str, code: Option<&str>) -> AnyView {
    let image = format!(
        "/studies/{study}/qr.svg{}",
        code.map(|code| format!("?link={code}")).unwrap_or_default()
    );
    view! {
        {shareable(url(origin, study, code))}
        <details open=code.is_none()>
            <summary>"QR code"</summary>
            <a href=image.clone() class="qr"><img src=image.clone() alt="The link as a QR code. Open it to fill the screen." width="168" height="168" /></a>
        </details>
    }
    .into_any()
}

fn title(set: &LinkSet) -> String {
    let whose = set.population.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
    match set.code {
        Some(_) => format!("Shared link{whose}"),
        None => format!("{}{whose}", count(set.made, "personal link")),
    }
}

pub fn section(
    study: &Study,
    origin: &str,
    sets: &[LinkSet],
    populations: &BTreeSet<String>,
    given: &Fields,
) -> AnyView {
    let action = format!("/studies/{}/links", study.name);
    let typed = |is_personal: bool| match given.get("count").is_some() == is_personal {
        true => given.text("population"),
        false => String::new(),
    };
    let known = populations.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    let set = |set: &LinkSet| {
        let title = title(set);
        let detail = match set.code {
            Some(_) => format!("{} so far", count(set.used, "attempt")),
            None => format!("{} used, made {}", set.used, time::readable(set.created_at)),
        };
        view! {
            <li>
                <div class="figure-title">
                    <p><strong>{title}</strong><span class="detail">{detail}</span></p>
                    {action_button(format!("{action}/{}/revoke", set.id), "Revoke", "small")}
                </div>
                {set.code.as_deref().map(|code| link_with_qr(&study.name, origin, Some(code)))}
            </li>
        }
    };
    view! {
        <h2>"Links"</h2>
        <p class="muted">{format!("A link can set the population, which people are then not asked for. This study has: {known}.")}</p>
        <form method="post" action=action.clone() class="one-line">
            {once()}
            <Field name="population" label="Population of a shared link" value=typed(false) list="populations" />
            <button>"Add a shared link"</button>
        </form>
        <p class="hint">"It takes any number of people."</p>
        <form method="post" action=format!("{action}/personal")>
            {once()}
            <div class="pair">
                <Field name="count" label="Personal links" kind="number" value=given.get("count").unwrap_or("30").to_owned() />
                <Field name="population" id="their-population" label="Their population" value=typed(true) list="populations" />
            </div>
            <button>"Download personal links"</button>
            <p class="hint">"Each takes one person. Keep the file: they are not shown again. For another batch, reload this page."</p>
        </form>
        {(!sets.is_empty()).then(|| view! { <ul class="entries">{sets.iter().map(set).collect_view()}</ul> })}
    }
    .into_any()
}
