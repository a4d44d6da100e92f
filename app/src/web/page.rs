//! The document around every view.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{CONTENT_LENGTH, CONTENT_SECURITY_POLICY};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use engine::model::{Account, Role};
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

use super::{App, Html, Problem, Reply, Site, html, island, paths};
use crate::components::{ActionButton, link};
use crate::islands::Courier;

pub struct Page {
    title: String,
    body: String,
    status: StatusCode,
    masthead: Masthead,
    is_finished: bool,
    /// Another site that this page's form may be redirected to.
    exit: Option<&'static str>,
}

enum Masthead {
    Brand,
    Study(String),
    Staff(Account),
}

impl Page {
    pub fn new(title: impl Into<String>, body: Html) -> Self {
        let (title, body, status) = (title.into(), body.to_html(), StatusCode::OK);
        Self { title, body, status, masthead: Masthead::Brand, is_finished: false, exit: None }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Takes the status of the problem, if a form is being shown again because of one.
    pub fn status_of(self, problem: &Option<Problem>) -> Self {
        self.status(problem.as_ref().map_or(StatusCode::OK, |problem| problem.status))
    }

    pub fn for_staff<'a>(self, account: impl Into<Option<&'a Account>>) -> Self {
        let Some(account) = account.into() else { return self };
        let body = courier(account).to_html() + &self.body;
        Self { masthead: Masthead::Staff(account.clone()), body, ..self }
    }

    pub fn for_participant(self, masthead: Html) -> Self {
        Self { masthead: Masthead::Study(masthead.to_html()), ..self }
    }

    pub fn followed_by(self, foot: Html) -> Self {
        Self { body: self.body + &foot.to_html(), ..self }
    }

    pub fn may_lead_to(self, exit: Option<&'static str>) -> Self {
        Self { exit, ..self }
    }

    pub fn finished(self) -> Self {
        Self { is_finished: true, ..self }
    }

    pub fn reply(self) -> Reply {
        Ok(self.into_response())
    }
}

/// It travels as an extension, from the handler to `render_page`.
impl IntoResponse for Page {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(Arc::new(self))).into_response()
    }
}

/// Turns the `Page` that a handler or an extractor returned into a document.
pub async fn render_page(app: App, mut response: Response) -> Response {
    let Some(page) = response.extensions_mut().remove::<Arc<Page>>() else { return response };
    let render = leptos_axum::render_app_async(move || document(&page, &app.site));
    let (rendered, body) = render(Request::new(Body::empty())).await.into_parts();
    response.headers_mut().remove(CONTENT_LENGTH);
    response.headers_mut().extend(rendered.headers);
    response.map(|_| body)
}

fn document(page: &Page, site: &Site) -> Html {
    restrict_content(page.exit);
    let root = &site.asset_root;
    let needs_scripts = page.body.contains("<leptos-island") && site.missing_browser_half.is_none();
    let is_for_staff = matches!(page.masthead, Masthead::Staff(_));
    let half = if is_for_staff { "/staff" } else { "" };
    let scripts = || html! { <HydrationScripts options=site.leptos.clone() root=format!("{root}{half}") islands=true /> };
    let (width, masthead) = match &page.masthead {
        Masthead::Brand => ("narrow", html! { <a class="brand" href=paths::HOME>"Grasp"</a> }),
        Masthead::Study(markup) => ("narrow", Html::new(markup.clone())),
        Masthead::Staff(account) => ("wide", staff_masthead(account)),
    };
    html! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="color-scheme" content="light dark" />
                <title>{format!("{} · Grasp", page.title)}</title>
                <link rel="stylesheet" href=format!("{root}/grasp.css") />
                {is_for_staff.then(|| html! { <link rel="stylesheet" href=format!("{root}/desk.css") /> })}
                <link rel="icon" href=format!("{root}/icon.svg") />
                {needs_scripts.then(scripts)}
            </head>
            <body class=width>
                <header class="masthead">{masthead}</header>
                <main data-finished=page.is_finished inner_html=page.body.as_str()></main>
            </body>
        </html>
    }
}

fn restrict_content(exit: Option<&str>) {
    let exit = exit.map(|origin| format!(" {origin}")).unwrap_or_default();
    let nonce = use_nonce().map(|nonce| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'{nonce}; style-src 'self'; \
         img-src 'self'; connect-src 'self'; form-action 'self'{exit}; base-uri 'none'; \
         frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) =
        (use_context::<ResponseOptions>(), HeaderValue::from_str(&policy))
    {
        response.insert_header(CONTENT_SECURITY_POLICY, policy);
    }
}

fn staff_masthead(account: &Account) -> Html {
    html! {
        <a class="brand" href=paths::HOME>"Grasp"</a>
        <nav aria-label="Account">
            <a href=paths::HOME>"Studies"</a>
            {(account.role >= Role::Researcher).then(|| link(paths::TOKENS, "API"))}
            {(account.role == Role::Admin).then(|| link(paths::ADMIN, "Admin"))}
            {link(paths::PASSWORD, "Password")}
            <ActionButton to=paths::SIGN_OUT label=format!("Sign out {}", account.name) class="link" />
        </nav>
    }
}

fn courier(account: &Account) -> Html {
    html! {
        {island(|| html! { <Courier account=account.id.0 /> })}
        <p class="notice good" data-courier="sent" hidden>
            "The grades that were waiting on this device have now been sent. " <a href="">"Refresh"</a>
        </p>
        <p class="notice error" data-courier="stuck" hidden>
            "Some grades are waiting on this device, and will be sent when the server takes them."
        </p>
        <p class="notice error" data-courier="refused" hidden>
            "The server turned down a grade from this device. " <a href="">"Open that answer"</a>
        </p>
    }
}
