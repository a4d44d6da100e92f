use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use engine::access::Permit;
use engine::model::Study;
use engine::recruiting::links::{self, LinkSet, LinkTerms};
use engine::time;
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{ActionButton, Field, Once, Shareable, Tab, count, qr_svg};
use crate::files::attachment;
use app::web::{Confirmation, Fields, Html, Origin, Problem, Query, Reply, go_to, html, paths};

#[derive(Deserialize)]
pub struct NewLinks {
    population: Option<String>,
    #[serde(default)]
    count: u32,
    #[serde(default)]
    extra_minutes: u32,
}

impl NewLinks {
    fn terms(&self) -> LinkTerms<'_> {
        LinkTerms { population: self.population.as_deref(), extra_minutes: self.extra_minutes }
    }
}

#[derive(Deserialize)]
pub struct WhichLink {
    link: Option<String>,
}

fn back(study: &Study) -> Reply {
    go_to(&(Tab::Recruiting.path(study) + "#links"))
}

fn url(origin: &str, Study { name, .. }: &Study, code: Option<&str>) -> String {
    format!("{origin}{}", code.map_or(format!("/s/{name}"), |code| links::path(name, code)))
}

pub async fn add_shared(permit: Permit, Origin(origin): Origin, typed: Fields) -> Reply {
    let made = async {
        links::add_shared(&permit, typed.tidied().read::<NewLinks>().await?.terms()).await
    };
    match made.await {
        Ok(_) => back(&permit.study),
        Err(error) => super::page(&permit, &origin, &typed, Some(error.into())).await,
    }
}

pub async fn add_personal(permit: Permit, Origin(origin): Origin, typed: Fields) -> Reply {
    let made = async {
        let asked: NewLinks = typed.tidied().read().await?;
        links::add_personal(&permit, asked.terms(), asked.count).await
    };
    match made.await {
        Ok(tokens) => {
            let rows: String = tokens
                .iter()
                .map(|token| url(&origin, &permit.study, Some(token)) + "\n")
                .collect();
            attachment(
                &format!("{}-personal-links.csv", permit.study.name),
                "text/csv",
                format!("link\n{rows}"),
            )
        }
        Err(error) => super::page(&permit, &origin, &typed, Some(error.into())).await,
    }
}

pub async fn revoke(permit: Permit, path: paths::RevokeLinks, fields: Fields) -> Reply {
    let sets = links::list(&permit).await?;
    if let Some(set) = sets.iter().find(|set| set.id == path.set && !fields.is_confirmed()) {
        let (heading, back) =
            (&format!("{}: revoke?", title(set)), &Tab::Recruiting.path(&permit.study));
        let consequence = "Nobody can begin that way any more, and it cannot be brought back. \
            Those who have begun can go on.";
        return Confirmation { heading, consequence, yes: "Revoke it", back }
            .ask(&permit.account, &fields);
    }
    links::revoke(&permit, path.set).await?;
    back(&permit.study)
}

pub async fn qr_code(
    permit: Permit,
    Origin(origin): Origin,
    Query(which): Query<WhichLink>,
) -> Reply {
    let svg = qr_svg(&url(&origin, &permit.study, which.link.as_deref()))
        .ok_or_else(Problem::no_such_page)?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], svg).into_response())
}

/// The open link, or with a code a shared one.
pub fn link_with_qr(study: &Study, origin: &str, code: Option<&str>) -> Html {
    let image = paths::with_query(paths::QrCode::to(&study.name), code.map(|code| ("link", code)));
    html! {
        <Shareable url=url(origin, study, code) />
        <details open=code.is_none()>
            <summary>"QR code"</summary>
            <a href=&image class="qr">
                <img src=&image alt="The link as a QR code. Open it to fill the screen." width="168" height="168" />
            </a>
        </details>
    }
}

fn title(set: &LinkSet) -> String {
    let whose = set.population.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
    let extra = (set.extra_minutes > 0)
        .then(|| format!(", with {}", count(set.extra_minutes, "extra minute")));
    let whose = whose + &extra.unwrap_or_default();
    match set.code {
        Some(_) => format!("Shared link{whose}"),
        None => format!("{}{whose}", count(set.made, "personal link")),
    }
}

pub fn section(
    study: &Study,
    origin: &str,
    sets: &[LinkSet],
    populations: &[String],
    typed: &Fields,
) -> Html {
    let population = typed.text("population");
    let (shared, personal) =
        if typed.get("count").is_some() { ("", population) } else { (population, "") };
    let entries = sets.iter().map(|set| entry(study, origin, set));
    html! {
        <h2>"Links"</h2>
        <p class="muted">
            "A link can set the population, which people are then not asked for. "
            {format!("This study has: {}.", populations.join(", "))}
        </p>
        <form method="post" action=paths::SharedLinks::to(&study.name) class="one-line">
            <Once />
            <Field name="population" label="Population of a shared link" value=shared list="populations" />
            <button>"Add a shared link"</button>
        </form>
        <p class="hint">"It takes any number of people."</p>
        <form method="post" action=paths::PersonalLinks::to(&study.name)>
            <Once />
            <div class="pair">
                <Field name="count" label="Personal links" kind="number" typed value="30" />
                <Field name="population" id="their-population" label="Their population" value=personal
                    list="populations" />
            </div>
            {study.recruiting.time_limit.map(|_| html! {
                <Field name="extra_minutes" label="Their extra minutes" kind="number" typed hint="No grader or table shows who had them." />
            })}
            <button>"Download personal links"</button>
            <p class="hint">
                "Each takes one person. Keep the file: they are not shown again. For another batch, reload this page."
            </p>
        </form>
        {(!sets.is_empty()).then(|| html! { <ul class="entries">{entries.collect_view()}</ul> })}
    }
}

fn entry(study: &Study, origin: &str, set: &LinkSet) -> Html {
    let detail = match set.code {
        Some(_) => format!("{} so far", count(set.used, "attempt")),
        None => format!("{} used, made {}", set.used, time::readable(set.created_at)),
    };
    html! {
        <li>
            <div class="figure-title">
                <p><strong>{title(set)}</strong><span class="detail">{detail}</span></p>
                <ActionButton to=paths::RevokeLinks::to(&study.name, set.id) label="Revoke" class="small" />
            </div>
            {set.code.as_deref().map(|code| link_with_qr(study, origin, Some(code)))}
        </li>
    }
}
