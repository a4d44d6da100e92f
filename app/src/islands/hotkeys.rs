use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

/// Makes a key click the element whose `data-key` names it. Its children, which list the keys,
/// show only once the keys work.
#[island]
pub fn Hotkeys(children: Children) -> impl IntoView {
    let is_ready = RwSignal::new(false);
    // A key pressed while a grade is on its way is meant for the next answer, not for this one.
    let is_leaving = StoredValue::new(false);
    Effect::new(move || {
        window_event_listener(ev::submit, move |_| {
            is_leaving.set_value(true);
            set_timeout(move || is_leaving.set_value(false), Duration::from_secs(5));
        });
        window_event_listener(ev::keydown, move |event| {
            let Some(key) = hotkey(&event) else { return };
            let control =
                document().query_selector(&format!("[data-key='{key}' i]")).ok().flatten();
            if control.is_some() || key == "Enter" {
                event.prevent_default();
            }
            if let Some(control) = control.filter(|_| !event.repeat() && !is_leaving.get_value()) {
                control.unchecked_into::<HtmlElement>().click();
            }
        });
        is_ready.set(true);
    });
    view! { <div class="hotkeys" hidden=move || !is_ready.get()>{children()}</div> }
}

/// The key, unless it belongs to the browser or to what has the focus.
fn hotkey(event: &KeyboardEvent) -> Option<String> {
    let key = event.key();
    let owners = if key == "Enter" { "textarea, a, button, summary" } else { "textarea" };
    let is_owned = event
        .target()?
        .dyn_into::<Element>()
        .is_ok_and(|focused| focused.matches(owners) == Ok(true));
    let is_modified = event.ctrl_key() || event.meta_key() || event.alt_key();
    (!is_owned && !is_modified && key.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        .then_some(key)
}
