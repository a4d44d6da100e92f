use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use engine::access::{Role, authorize};
use engine::recruiting::links::{self, LinkSet};
use engine::studies::Study;
use engine::time;
use leptos::prelude::*;

use crate::components::{CollectTab, Field, action_button, count, qr_svg, shareable};
use crate::web::{App, Fields, Origin, Problem, Query, Reply, Segments, Staff, attachment, go_to};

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
) -> Reply {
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

pub fn section(study: &Study, origin: &str, sets: &[LinkSet], given: &Fields) -> AnyView {
    let action = format!("/studies/{}/links", study.name);
    let set = |set: &LinkSet| {
        let whose = set.population.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
        let (title, detail) = match &set.code {
            Some(_) => {
                (format!("Shared link{whose}"), format!("{} so far", count(set.used, "attempt")))
            }
            None => (
                format!("{}{whose}", count(set.made, "personal link")),
                format!("{} used, made {}", set.used, time::readable(set.created_at)),
            ),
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
        <p class="muted">"A shared link takes any number of people, and a personal link one. Either can set the population, which people are then not asked for."</p>
        <form method="post" action=action.clone()>
            <div class="pair">
                <Field name="population" label="Population" value=given.text("population") list="populations" hint="Empty: as they say themselves." />
                <Field name="count" label="Personal links" kind="number" value=given.get("count").unwrap_or("30").to_owned() hint="Keep the file: they are not shown again." />
            </div>
            <div class="actions">
                <button>"Add a shared link"</button>
                <button formaction=format!("{action}/personal")>"Download personal links"</button>
            </div>
        </form>
        {(!sets.is_empty()).then(|| view! { <ul class="entries">{sets.iter().map(set).collect_view()}</ul> })}
    }
    .into_any()
}
