//! The document around every view.

use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_SECURITY_POLICY};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use engine::access::{Account, Role};
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

use super::{App, Problem, Reply, Site};
use crate::components::once;

pub struct Page {
    title: String,
    /// Islands must be built within Leptos's request context, so the view is built late.
    body: Box<dyn FnOnce() -> AnyView + Send>,
    status: StatusCode,
    header: Header,
    is_wide: bool,
    has_islands: bool,
    is_finished: bool,
    /// Another site that this page's form may be redirected to.
    exit: Option<&'static str>,
}

enum Header {
    Brand,
    Study { title: String, banner: Option<&'static str>, links: Vec<(String, &'static str)> },
    Staff(Account),
}

/// A page on its way from a handler to `render_pages`.
#[derive(Clone)]
struct Pending(Arc<Mutex<Option<Page>>>);

impl Page {
    pub fn new<V: IntoView + 'static>(
        title: impl Into<String>,
        body: impl FnOnce() -> V + Send + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            body: Box::new(|| body().into_any()),
            status: StatusCode::OK,
            header: Header::Brand,
            is_wide: false,
            has_islands: false,
            is_finished: false,
            exit: None,
        }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Takes the status of the problem, if a form is being shown again because of one.
    pub fn status_of(self, problem: Option<&Problem>) -> Self {
        self.status(problem.map_or(StatusCode::OK, |problem| problem.status))
    }

    pub fn for_staff(self, account: Account) -> Self {
        Self { header: Header::Staff(account), is_wide: true, ..self }
    }

    /// Each of the `links` is an address and its text.
    pub fn for_participant(
        self,
        title: String,
        banner: Option<&'static str>,
        links: Vec<(String, &'static str)>,
    ) -> Self {
        Self { header: Header::Study { title, banner, links }, ..self }
    }

    pub fn followed_by(self, foot: impl FnOnce() -> AnyView + Send + 'static) -> Self {
        let body = self.body;
        Self { body: Box::new(|| (body(), foot()).into_any()), ..self }
    }

    pub fn with_islands(self) -> Self {
        Self { has_islands: true, ..self }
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

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let mut response = self.status.into_response();
        response.extensions_mut().insert(Pending(Arc::new(Mutex::new(Some(self)))));
        response
    }
}

/// Turns each `Page` that a handler or an extractor returned into HTML.
pub async fn render_pages(State(app): State<App>, request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    let Some(Pending(page)) = response.extensions_mut().remove() else { return response };
    let render = leptos_axum::render_app_async(move || {
        page.lock().ok().and_then(|mut page| page.take()).map(|page| document(page, &app.site))
    });
    let (rendered, body) = render(Request::new(Body::empty())).await.into_parts();
    response.headers_mut().remove(CONTENT_LENGTH);
    response.headers_mut().extend(rendered.headers);
    response.map(|_| body)
}

fn document(page: Page, site: &Site) -> AnyView {
    restrict_content(page.exit);
    let root = site.asset_root.clone();
    let scripts = (page.has_islands && site.missing_browser_half.is_none())
        .then(|| view! { <HydrationScripts options=site.leptos.clone() root=root.clone() islands=true /> });
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="color-scheme" content="light dark" />
                <title>{format!("{} · Grasp", page.title)}</title>
                <link rel="stylesheet" href=format!("{root}/grasp.css") />
                <link rel="icon" href=format!("{root}/icon.svg") />
                {scripts}
            </head>
            <body class=if page.is_wide { "wide" } else { "narrow" }>
                <header class="masthead">{header(page.header)}</header>
                <main data-finished=page.is_finished>{(page.body)()}</main>
            </body>
        </html>
    }
    .into_any()
}

fn restrict_content(exit: Option<&str>) {
    let exit = exit.map(|origin| format!(" {origin}")).unwrap_or_default();
    let nonce = use_nonce().map(|nonce| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'{nonce}; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'{exit}; base-uri 'none'; frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) =
        (use_context::<ResponseOptions>(), HeaderValue::from_str(&policy))
    {
        response.insert_header(CONTENT_SECURITY_POLICY, policy);
    }
}

fn header(header: Header) -> AnyView {
    let brand = || view! { <a class="brand" href="/">"Grasp"</a> };
    match header {
        Header::Brand => brand().into_any(),
        Header::Study { title, banner, links } => view! {
            <span class="brand">{title}</span>
            {banner.map(|banner| view! { <span class="badge warning">{banner}</span> })}
            {(!links.is_empty()).then(|| view! {
                <span class="aside">{links.into_iter().map(|(path, text)| view! { <a href=path>{text}</a> }).collect_view()}</span>
            })}
        }
        .into_any(),
        Header::Staff(account) => view! {
            {brand()}
            <nav aria-label="Account">
                <a href="/">"Studies"</a>
                {(account.role >= Role::Researcher).then(|| view! { <a href="/tokens">"API"</a> })}
                {(account.role == Role::Admin).then(|| view! { <a href="/admin">"Admin"</a> })}
                <form method="post" action="/sign-out">
                    {once()}
                    <button class="link">{format!("Sign out {}", account.name)}</button>
                </form>
            </nav>
        }
        .into_any(),
    }
}
