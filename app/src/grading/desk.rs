//! The page round a sheet, and the forms that work without scripts.

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use engine::access::Account;
use engine::grading::{self, Act, Duty, Sheet, Shown, Verdict};
use engine::quiz::Mark;
use engine::token;
use leptos::prelude::*;

use super::keys::key_list;
use super::queue_path;
use super::sheet::sheet_view;
use crate::components::{Step, link, once, problem_notice};
use crate::islands::Desk;
use crate::web::{App, Fields, Page, Problem, Query, Reply, Segments, Staff, go_to};

/// Whose desk it is, and which queue it draws on.
pub struct Seat {
    pub app: App,
    pub account: Account,
    pub study: String,
    pub duty: Duty,
}

pub async fn next(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments(study): Segments<String>,
) -> Reply {
    Seat { app, account, study, duty }.go_to_next(None, "").await
}

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments((study, id)): Segments<(String, i64)>,
    Query(query): Query,
) -> Reply {
    Seat { app, account, study, duty }.page(id, &query, None).await
}

pub async fn submit(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments((study, id)): Segments<(String, i64)>,
    fields: Fields,
) -> Reply {
    let seat = Seat { app, account, study, duty };
    let stamp = token::new();
    match seat.act(id, &stamp, &fields).await {
        Ok(()) => seat.go_to_next(Some(id), &format!("?last={id}&stamp={stamp}")).await,
        Err(problem) => {
            let comment = fields.text("comment");
            seat.page(id, &Fields::default(), Some((problem, fields)))
                .await
                .map_err(|problem| problem.keeping(comment))
        }
    }
}

pub async fn undo(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments(study): Segments<String>,
    fields: Fields,
) -> Reply {
    let id = fields.required_number("answer")?;
    let act =
        Act { account: &account, study: &study, duty, blind_id: id, stamp: &fields.text("stamp") };
    grading::undo(&app.engine, act).await?;
    go_to(&format!("{}/{id}?undone", queue_path(&study, duty)))
}

impl Seat {
    pub async fn sheet(&self, id: i64) -> engine::Result<Sheet> {
        grading::sheet(&self.app.engine, &self.account, &self.study, self.duty, id).await
    }

    /// Does what the button that sent the form stands for.
    pub async fn act(&self, id: i64, stamp: &str, fields: &Fields) -> Result<(), Problem> {
        let Self { app: App { engine, .. }, account, study, duty } = self;
        // On a shared computer, an open tab outlives the sign-in that opened it.
        if fields.number::<i64>("account")?.is_some_and(|author| author != account.id) {
            let message =
                "Someone else has signed in since this page was opened, so nothing was saved.";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, message));
        }
        let act = Act { account, study, duty: *duty, blind_id: id, stamp };
        match fields.get("act").unwrap_or("grade") {
            "grade" => {
                grading::grade(engine, act, &read_shown(fields)?, &read_verdict(fields)?).await?
            }
            "flag" => grading::flag(engine, act, &fields.text("comment")).await?,
            "dismiss" => grading::dismiss(engine, act, &fields.text("comment")).await?,
            "undo" => grading::undo(engine, act).await?,
            "skip" => {}
            _ => return Err(Problem::new(StatusCode::BAD_REQUEST, "The desk has no such action.")),
        }
        Ok(())
    }

    /// `query` tells the next page what its Undo would take back.
    async fn go_to_next(self, after: Option<i64>, query: &str) -> Reply {
        let Self { app, account, study, duty } = self;
        if let Some(id) = grading::next(&app.engine, &account, &study, duty, after, &[]).await? {
            return go_to(&format!("{}/{id}{query}", queue_path(&study, duty)));
        }
        let overview = Step::Grade.path(&study);
        if grading::workload(&app.engine, &account, &study, duty).await?.left == 0 {
            return go_to(&overview);
        }
        Page::new("Grade", move || the_end("Others have the rest", overview))
            .for_staff(account)
            .reply()
    }

    /// `refused` is a form that could not be saved, whose entries are shown again.
    async fn page(self, id: i64, query: &Fields, refused: Option<(Problem, Fields)>) -> Reply {
        let sheet = self.sheet(id).await?;
        let Self { app, account, study, duty } = self;
        let workload = grading::workload(&app.engine, &account, &study, duty).await?;
        let (previous, is_undone) =
            (query.optional("last").zip(query.optional("stamp")), query.get("undone").is_some());
        let (problem, fields) = refused.unzip();
        let shown = fields.map(|fields| Verdict {
            mark: Mark::AxesMet(fields.all("axis")),
            tags: fields.all("tag"),
            comment: fields.text("comment"),
        });
        let (notice, account_id) = (problem.clone(), account.id);
        let body = move || {
            let (base, overview) = (queue_path(&study, duty), Step::Grade.path(&study));
            let contents = view! {
                {tools(&base, previous)}
                {problem_notice(notice)}
                <div data-slot>{sheet_view(&sheet, account_id, shown, is_undone)}</div>
                <p class="desk-loading muted">"Fetching the next answer…"</p>
                <div data-end>{the_end("That is all for now", overview.clone())}</div>
                {key_list(&sheet)}
            }
            .into_any();
            view! { <Desk base overview account=account_id done=workload.done left=workload.left>{contents}</Desk> }
        };
        let title = if duty == Duty::Grade { "Grade" } else { "Adjudicate" };
        Page::new(title, body).for_staff(account).with_islands().status_of(problem.as_ref()).reply()
    }
}

fn read_verdict(fields: &Fields) -> engine::Result<Verdict> {
    Ok(Verdict {
        mark: match fields.get("score") {
            Some(score) => Mark::Point(score.parse()?),
            None => Mark::AxesMet(fields.all("axis")),
        },
        tags: fields.all("tag"),
        comment: fields.text("comment"),
    })
}

fn read_shown(fields: &Fields) -> engine::Result<Shown> {
    Ok(Shown {
        fingerprint: fields.text("fingerprint"),
        rubric_version: fields.required_number("rubric_version")?,
        has_earlier_grade: fields.get("revising") == Some("true"),
    })
}

/// `previous` is the answer and the stamp of the act that led to this page, if a plain form did.
fn tools(base: &str, previous: Option<(String, String)>) -> AnyView {
    let is_first = previous.is_none();
    view! {
        <div class="desk-tools">
            <form method="post" action=format!("{base}/undo") data-undo class:scripted=is_first>
                {once()}
                {previous.map(|(id, stamp)| view! { <input type="hidden" name="answer" value=id /> <input type="hidden" name="stamp" value=stamp /> })}
                <button class="link" data-key="u">"Undo"</button>
            </form>
            {link(format!("{base}/mine"), "My grades")}
            <label><input type="checkbox" id="show-rendered" data-key="m" />"Rendered"</label>
            <button type="button" class="link scripted" data-key="?">"Keys"</button>
        </div>
    }
    .into_any()
}

fn the_end(title: &'static str, overview: String) -> AnyView {
    view! {
        <h1 tabindex="-1">{title}</h1>
        <p>"No answer is free for you. Any that others have open and then leave come back within ten minutes."</p>
        <a class="button primary" href=overview>"See the progress"</a>
    }
    .into_any()
}
