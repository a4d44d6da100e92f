//! The page round a sheet, and the forms that work without scripts.

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use engine::access::Account;
use engine::grading::{self, Duty, Sheet, Verdict};
use engine::quiz::Mark;
use leptos::prelude::*;

use super::keys::key_list;
use super::queue_path;
use super::sheet::sheet_view;
use crate::components::{Step, link, problem_notice};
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
    Query(query): Query,
) -> Reply {
    Seat { app, account, study, duty }.go_to_next(query.number("after")?).await
}

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments((study, id)): Segments<(String, i64)>,
    Query(query): Query,
) -> Reply {
    Seat { app, account, study, duty }.page(id, query.get("undone").is_some(), None).await
}

pub async fn submit(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments((study, id)): Segments<(String, i64)>,
    fields: Fields,
) -> Reply {
    let seat = Seat { app, account, study, duty };
    match seat.act(id, &fields).await {
        Ok(()) => seat.go_to_next(Some(id)).await,
        Err(problem) => {
            let comment = fields.text("comment");
            seat.page(id, false, Some((problem, fields)))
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
    grading::undo(&app.engine, &account, &study, duty, id).await?;
    go_to(&format!("{}/{id}?undone", queue_path(&study, duty)))
}

impl Seat {
    pub async fn sheet(&self, id: i64) -> engine::Result<Sheet> {
        grading::sheet(&self.app.engine, &self.account, &self.study, self.duty, id).await
    }

    /// Does what the button that sent the form stands for.
    pub async fn act(&self, id: i64, fields: &Fields) -> Result<(), Problem> {
        let Self { app: App { engine, .. }, account, study, duty } = self;
        // On a shared computer, an open tab outlives the sign-in that opened it.
        if fields.number::<i64>("account")?.is_some_and(|author| author != account.id) {
            let message =
                "Someone else has signed in since this page was opened, so nothing was saved.";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, message));
        }
        match fields.get("act").unwrap_or("grade") {
            "grade" => {
                grading::grade(engine, account, study, *duty, id, &read_verdict(fields)?).await?
            }
            "flag" => grading::flag(engine, account, study, id, &fields.text("comment")).await?,
            "dismiss" => grading::dismiss(engine, account, study, id).await?,
            "undo" => grading::undo(engine, account, study, *duty, id).await?,
            "skip" => {}
            _ => return Err(Problem::new(StatusCode::BAD_REQUEST, "The desk has no such action.")),
        }
        Ok(())
    }

    async fn go_to_next(self, after: Option<i64>) -> Reply {
        let Self { app, account, study, duty } = self;
        if let Some(id) = grading::next(&app.engine, &account, &study, duty, after, &[]).await? {
            return go_to(&format!("{}/{id}", queue_path(&study, duty)));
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
    async fn page(self, id: i64, is_undone: bool, refused: Option<(Problem, Fields)>) -> Reply {
        let sheet = self.sheet(id).await?;
        let Self { app, account, study, duty } = self;
        let workload = grading::workload(&app.engine, &account, &study, duty).await?;
        let own_grades = grading::own_grades(&app.engine, &account, &study, duty, None).await?;
        let previous = own_grades.first().map(|grade| grade.blind_id);
        let (problem, fields) = refused.unzip();
        let shown = fields.map(|fields| Verdict {
            mark: Mark::AxesMet(fields.all("axis")),
            tags: fields.all("tag"),
            comment: fields.text("comment"),
            revision: sheet.revision,
            rubric_version: sheet.rubric_version,
        });
        let (notice, account_id) = (problem.clone(), account.id);
        let body = move || {
            let (base, overview) = (queue_path(&study, duty), Step::Grade.path(&study));
            let contents = view! {
                {tools(&base, previous)}
                {problem_notice(notice)}
                <div data-slot>{sheet_view(&sheet, account_id, shown, is_undone && sheet.earlier.is_none())}</div>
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
        revision: fields.required_number("revision")?,
        rubric_version: fields.required_number("rubric_version")?,
    })
}

/// `previous` is the answer that was graded last before this page was opened.
fn tools(base: &str, previous: Option<i64>) -> AnyView {
    view! {
        <div class="desk-tools">
            <form method="post" action=format!("{base}/undo") data-undo class:scripted=previous.is_none()>
                {previous.map(|id| view! { <input type="hidden" name="answer" value=id /> })}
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
