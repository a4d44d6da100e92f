//! Counts the characters that are pasted in from outside the quiz, and the time spent away from its page.
//! Neither the text nor where the person went is kept.

use std::cell::Cell;
use std::rc::Rc;

use leptos::ev;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::js_sys::{Date, JsString};
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, HtmlTextAreaElement};

use super::shelf::DeviceShelf;
use crate::islands::browser::{find_in_page, target};

/// A longer absence is a break.
const LONGEST_ABSENCE_MS: f64 = 30.0 * 60_000.0;
/// The note with the fingerprint of what was last copied within the quiz.
const COPIED: &str = "copied";

/// Totals for one question, so that sending them twice changes nothing.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub pasted: u32,
    pub away_ms: u32,
}

impl Counts {
    /// By their names in the form.
    pub fn fields(self) -> [(&'static str, String); 2] {
        [("pasted", self.pasted.to_string()), ("away_ms", self.away_ms.to_string())]
    }

    /// Those that the device has noted for the question which saves to `place`.
    pub fn noted(shelf: &DeviceShelf, place: &str) -> Option<Self> {
        let note = shelf.note(place)?;
        let (pasted, away_ms) = note.split_once(' ')?;
        Some(Self { pasted: pasted.parse().ok()?, away_ms: away_ms.parse().ok()? })
    }
}

pub struct Counter {
    shelf: DeviceShelf,
    pub place: String,
    pub counts: Cell<Counts>,
    left_at: Cell<Option<f64>>,
}

impl Counter {
    pub fn start(shelf: DeviceShelf, place: String, saved: Counts) -> Rc<Self> {
        let noted = Counts::noted(&shelf, &place).unwrap_or_default();
        let counter = Rc::new(Self { shelf, place, counts: saved.into(), left_at: None.into() });
        counter.add(
            noted.pasted.saturating_sub(saved.pasted),
            noted.away_ms.saturating_sub(saved.away_ms),
        );
        for name in [
            "copy",
            "cut",
            "dragstart",
            "paste",
            "drop",
            "blur",
            "focus",
            "visibilitychange",
            "input",
        ] {
            let counter = counter.clone();
            window_event_listener_untyped(name, move |event| counter.hear(name, &event));
        }
        counter
    }

    fn hear(&self, name: &str, event: &ev::Event) {
        match name {
            "copy" | "cut" | "dragstart" => {
                self.shelf.set_note(COPIED, &fingerprint(&selected(event)))
            }
            "paste" => {
                self.take_in(event, event.unchecked_ref::<ClipboardEvent>().clipboard_data())
            }
            "drop" => self.take_in(event, event.unchecked_ref::<DragEvent>().data_transfer()),
            _ if name == "blur" || document().hidden() => {
                self.left_at.set(self.left_at.get().or(Some(Date::now())));
            }
            _ => self.end_absence(),
        }
    }

    pub fn end_absence(&self) {
        let absence = self.left_at.take().map(|left| Date::now() - left);
        self.add(0, absence.filter(|ms| *ms <= LONGEST_ABSENCE_MS).unwrap_or(0.0) as u32);
    }

    fn take_in(&self, event: &ev::Event, data: Option<DataTransfer>) {
        let text = data.and_then(|data| data.get_data("text/plain").ok()).unwrap_or_default();
        if target(event, "textarea, input").is_some()
            && self.shelf.note(COPIED) != Some(fingerprint(&text))
        {
            self.add(text.chars().count() as u32, 0);
        }
    }

    fn add(&self, pasted: u32, away_ms: u32) {
        let before = self.counts.get();
        let counts = Counts {
            pasted: before.pasted.saturating_add(pasted),
            away_ms: before.away_ms.saturating_add(away_ms),
        };
        self.counts.set(counts);
        // Until they are sent, since the page may close first.
        if (pasted, away_ms) != (0, 0) {
            self.shelf.set_note(&self.place, &format!("{} {}", counts.pasted, counts.away_ms));
        }
        for (name, value) in counts.fields() {
            let input = find_in_page(&format!("main input[name={name}]"));
            let _ = input.map(|input| input.set_attribute("value", &value));
        }
    }
}

/// Browsers differ in the spaces that they give the clipboard.
fn fingerprint(text: &str) -> String {
    drafts::fingerprint(&text.replace(char::is_whitespace, ""))
}

/// Firefox leaves a box's selection out of the page's.
fn selected(event: &ev::Event) -> String {
    let in_box = target(event, "textarea, input").and_then(|element| {
        let text_box = element.unchecked_into::<HtmlTextAreaElement>();
        let (start, end) = (text_box.selection_start().ok()??, text_box.selection_end().ok()??);
        (start < end).then(|| JsString::from(text_box.value()).slice(start, end))
    });
    let in_page = || Some(window().get_selection().ok()??.to_string());
    in_box.or_else(in_page).map(String::from).unwrap_or_default()
}
