//! A key presses the element whose `data-key` names it.

use std::cell::Cell;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlInputElement, KeyboardEvent};

use crate::islands::browser::{find_in_page, storage, target};

/// The ids of the checkboxes that the device remembers.
const PREFERENCES: [&str; 2] = ["show-rendered", "use-keys"];

/// A second Enter this soon would give an unread answer no axes, and so a 0.
const BOUNCE_MS: f64 = 400.0;

pub fn listen() {
    for id in PREFERENCES {
        if let Some((checkbox, kept)) =
            checkbox(id).zip(storage().and_then(|storage| storage.get_item(id).ok()?))
        {
            checkbox.set_checked(kept == "true");
        }
    }
    window_event_listener(ev::change, |_| {
        for id in PREFERENCES {
            // A preference that cannot be kept still holds for this page.
            let _ = checkbox(id)
                .zip(storage())
                .map(|(checkbox, storage)| storage.set_item(id, &checkbox.checked().to_string()));
        }
    });
    window_event_listener(ev::click, |event| {
        if let Some(help) = target(&event, "[data-key='?']").and(find_in_page("dialog")) {
            // On closing, focus goes back to where it was, and Enter must not press this button again.
            focus_sheet();
            let _ = help.unchecked_into::<HtmlDialogElement>().show_modal();
        }
    });
    let last_enter = Cell::new(f64::MIN);
    window_event_listener(ev::keydown, move |event| {
        let now = if event.key() == "Enter" { event.time_stamp() } else { f64::MIN };
        let before = last_enter.replace(now);
        press(&event, event.key() == "Enter" && now - before < BOUNCE_MS);
    });
}

pub fn focus_sheet() {
    let _ = find_in_page("[data-slot] h1")
        .or(find_in_page("[data-end] h1"))
        .map(|heading| heading.focus());
}

fn checkbox(id: &str) -> Option<HtmlInputElement> {
    Some(document().get_element_by_id(id)?.unchecked_into())
}

fn press(event: &KeyboardEvent, is_bounce: bool) -> Option<()> {
    let key = event.key();
    if target(event, "textarea").is_some() {
        return (key == "Escape").then(focus_sheet);
    }
    let is_taken = event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || find_in_page("dialog[open]").is_some()
        || key == "Enter" && target(event, "a, button, summary").is_some();
    if is_taken
        || !checkbox("use-keys")?.checked()
        || !key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'?')
    {
        return None;
    }
    let control = find_in_page(&format!("[data-key='{key}' i]"))?;
    event.prevent_default();
    // A key that is held down must not score the answers that follow.
    (!event.repeat() && !is_bounce).then(|| control.click())
}
