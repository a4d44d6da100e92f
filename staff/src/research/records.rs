//! What was done to a study, how long its data is kept, and erasing any of it.

use engine::access::Permit;
use engine::activity::{self, Activity, PAGE_SIZE};
use engine::attempts::transcript;
use engine::erasing::{self, Scope};
use engine::model::{ActivityId, AttemptId, Study};
use engine::time;
use leptos::prelude::*;
use serde::Deserialize;

use super::attempt_list::respondent_name;
use super::batch::{BatchForm, batch_path};
use crate::components::{Field, Hidden, Notice, Once, Tab, link};
use app::web::{Confirmation, Fields, Form, Html, Older, Query, Reply, Sent, go_to, html, paths};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Deletion {
    attempt: Option<AttemptId>,
    whole_study: Sent,
    seen: String,
}

pub async fn show(
    permit: Permit,
    Query(older): Query<Older<ActivityId>>,
    Query(query): Query<Fields>,
) -> Reply {
    let (study, entries) = (&permit.study, activity::list(&permit, older.before).await?);
    let entry = |Activity { actor, what, created_at, .. }: &Activity| {
        let by = format!("{actor} · {}", time::readable(*created_at));
        html! { <li><div>{what.as_str()}<p class="hint">{by}</p></div></li> }
    };
    let older = entries.get(PAGE_SIZE - 1).map(|last| format!("?before={}", last.id));
    let body = html! {
        <Notice when=query.get("erased").is_some() tone="good" role="status" text="Erased." />
        <div class="cards">
            <section class="card">{retention(study)}</section>
            <section class="card">
                <h2>"Deleting"</h2>
                <p>"A run or an import is deleted from its own page, and one respondent from their transcript."</p>
                <form method="post" action=paths::Delete::to(&study.name)>
                    <Once />
                    <Hidden name="whole_study" value="yes" />
                    <button>"Delete the whole study…"</button>
                </form>
            </section>
        </div>
        <h2>"Activity"</h2>
        <ol class="history">{entries.iter().map(entry).collect_view()}</ol>
        {older.map(|older| html! { <p>{link(older, "Older entries")}</p> })}
    };
    Tab::Records.page(&permit, body).reply()
}

fn retention(study: &Study) -> Html {
    let state = match study.erases_at {
        Some(time) => {
            format!("The participants’ data will be erased on {}.", study.recruiting.readable(time))
        }
        None => "The participants’ data is kept until someone erases it.".to_owned(),
    };
    let date = study.erases_at.map(|time| study.recruiting.written_date(time)).unwrap_or_default();
    html! {
        <h2>"How long the data is kept"</h2>
        <p>{state}</p>
        <form class="one-line" method="post" action=paths::Retention::to(&study.name)>
            <Once />
            <Field name="date" label="Date of erasure (empty: none)" kind="date" value=date />
            <button>"Set the date"</button>
        </form>
    }
}

pub async fn set_retention(permit: Permit, fields: Fields) -> Reply {
    let (date, back) = (
        Some(fields.text("date").trim()).filter(|date| !date.is_empty()),
        &Tab::Records.path(&permit.study),
    );
    if let Some(date) = date.filter(|_| !fields.is_confirmed()) {
        let time = permit.study.recruiting.readable(permit.study.recruiting.read_date(date)?);
        let heading = &format!("Erase the participants’ data on {time}?");
        let consequence = "The study then closes, and every person and imported respondent goes for good, \
            with their answers and grades. Models’ sessions stay. Until then you can change the date.";
        return Confirmation { heading, consequence, yes: "Set the date", back }
            .ask(&permit.account, &fields);
    }
    erasing::set_date(&permit, date).await?;
    go_to(back)
}

pub async fn delete(permit: Permit, Form { value, mut typed }: Form<Deletion>) -> Reply {
    let (form, study) = (value?, &permit.study);
    let (scope, name, back) =
        match (typed.read::<BatchForm>().await?.batch(), form.attempt, form.whole_study) {
            (Some(batch), ..) => (Scope::Batch(batch), batch.to_string(), batch_path(study, batch)),
            (_, Some(id), _) => {
                let summary = transcript::read(&permit, id).await?.summary;
                (
                    Scope::Respondent(summary.respondent_id),
                    respondent_name(&summary),
                    paths::OneAttempt::to(&study.name, id),
                )
            }
            (.., Sent(true)) => (Scope::Study, Scope::Study.name(study), Tab::Records.path(study)),
            _ => {
                return Err(
                    engine::Error::Invalid("The form does not say what to delete.".into()).into()
                );
            }
        };
    let extent = erasing::extent(&permit, scope).await?;
    if !typed.is_confirmed() || form.seen != extent.fingerprint(study) {
        typed.set("seen", extent.fingerprint(study));
        let (heading, back) = (&format!("Erase {name}?"), &back);
        let more =
            if scope == Scope::Study { ", and its questions, links and activity log" } else { "" };
        let consequence = &format!(
            "This erases {extent}{more}. It cannot be undone. Backups and files that were \
             downloaded earlier still hold them."
        );
        return Confirmation { heading, consequence, yes: "Erase for good", back }
            .ask(&permit.account, &typed);
    }
    erasing::erase(&permit, scope).await?;
    go_to(&if scope == Scope::Study {
        paths::HOME.into()
    } else {
        Tab::Records.path(study) + "?erased"
    })
}
