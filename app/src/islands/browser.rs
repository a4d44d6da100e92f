//! Browser functions that the islands share.

use leptos::ev;
use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Element, HtmlElement, RequestInit, Response, Storage, UrlSearchParams};

const TIMEOUT_MS: u32 = 10_000;

/// The status and body of a GET, or with `form` a POST. `None` if the server was not reached.
pub async fn fetch(url: &str, form: Option<&UrlSearchParams>) -> Option<(u16, String)> {
    read(&request(url, form).await?).await
}

pub async fn request(url: &str, form: Option<&UrlSearchParams>) -> Option<Response> {
    let options = RequestInit::new();
    options.set_signal(Some(&AbortSignal::timeout_with_u32(TIMEOUT_MS)));
    if let Some(form) = form {
        options.set_method("POST");
        options.set_body(form);
    }
    let response = JsFuture::from(window().fetch_with_str_and_init(url, &options)).await;
    Some(response.ok()?.unchecked_into())
}

pub async fn read(response: &Response) -> Option<(u16, String)> {
    let body = JsFuture::from(response.text().ok()?).await.ok()?.as_string()?;
    // A redirect leads to a sign-in page or a captive portal, not to what was asked for.
    Some((if response.redirected() { 401 } else { response.status() }, body))
}

pub fn find(within: &Element, selector: &str) -> Option<HtmlElement> {
    Some(within.query_selector(selector).ok()??.unchecked_into())
}

pub fn find_in_page(selector: &str) -> Option<HtmlElement> {
    find(&document().document_element()?, selector)
}

/// The nearest element round the event's target that matches.
pub fn target(event: &ev::Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// It may be switched off.
pub fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

/// Types at the cursor. Unlike setting the value, this keeps the undo history.
pub fn type_text(text: &str) -> bool {
    exec_command("insertText", false, text)
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn exec_command(command: &str, show_ui: bool, value: &str) -> bool;
}
