//! Notices that nobody is at a shared computer any more.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use web_sys::js_sys::Date;

use crate::islands::browser::storage;

pub const IDLE_MINUTES: i64 = 20;
const WARNING_MINUTES: i64 = 2;
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// The last touch in any of one attempt's tabs, so that a forgotten tab does not end the one in use.
const LAST_TOUCH: &str = "grasp-last-touch";

/// `leave` is called again and again, until the page is gone.
pub fn watch(tag: String, is_idle: RwSignal<bool>, leave: impl Fn() + 'static) {
    let last_touch = Rc::new(Cell::new(0));
    let (noted, prefix) = (last_touch.clone(), format!("{tag}@"));
    let touch = move || {
        noted.set(Date::now() as i64);
        let _ = storage()
            .map(|storage| storage.set_item(LAST_TOUCH, &format!("{tag}@{}", noted.get())));
        is_idle.set(false);
    };
    touch();
    for name in ["keydown", "pointerdown", "wheel", "input"] {
        let touch = touch.clone();
        window_event_listener_untyped(name, move |_: ev::Event| touch());
    }
    let look = move || {
        let anywhere = storage().and_then(|storage| {
            storage.get_item(LAST_TOUCH).ok()??.strip_prefix(&prefix)?.parse().ok()
        });
        let minutes = (Date::now() as i64 - last_touch.get().max(anywhere.unwrap_or(0))) / 60_000;
        is_idle.set(minutes >= IDLE_MINUTES - WARNING_MINUTES);
        if minutes >= IDLE_MINUTES {
            leave();
        }
    };
    set_interval(look, LOOK_EVERY);
}
