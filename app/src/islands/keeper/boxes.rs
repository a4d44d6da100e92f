//! The box for working and any control for the result, as one text.

use drafts::{joined, parted};
use wasm_bindgen::JsCast;
use web_sys::js_sys::Reflect;
use web_sys::{Element, HtmlElement, HtmlTextAreaElement};

use crate::islands::browser::find;

pub struct Boxes {
    working: HtmlTextAreaElement,
    /// An input, a text box or a menu.
    result: Option<HtmlElement>,
    read_as: Option<HtmlElement>,
}

impl Boxes {
    pub fn within(root: &Element) -> Option<Self> {
        let working = find(root, "textarea")?.unchecked_into();
        Some(Self {
            working,
            result: find(root, "[name=result]"),
            read_as: find(root, "[data-read-as]"),
        })
    }

    pub fn text(&self) -> String {
        joined(&self.working.value(), &self.result())
    }

    pub fn set_text(&self, text: &str) {
        if self.text() != text {
            // A control drops what it cannot hold.
            let (working, result) = parted(text, |result| self.set_result(result) == result);
            self.set_result(result);
            self.working.set_value(working);
            self.show_reading("");
        }
    }

    fn result(&self) -> String {
        let value =
            self.result.as_ref().and_then(|control| Reflect::get(control, &"value".into()).ok());
        value.and_then(|value| value.as_string()).unwrap_or_default()
    }

    /// Gives what the control then holds.
    fn set_result(&self, result: &str) -> String {
        let _ = self
            .result
            .as_ref()
            .map(|control| Reflect::set(control, &"value".into(), &result.into()));
        self.result()
    }

    pub fn show_reading(&self, reading: &str) {
        // Setting it again would make a screen reader repeat it.
        let place =
            self.read_as.as_ref().filter(|place| place.text_content().as_deref() != Some(reading));
        place.inspect(|place| place.set_text_content(Some(reading)));
    }

    pub fn focus(&self) {
        let _ = self.working.focus();
    }

    pub fn lock(&self) {
        self.working.set_read_only(true);
        let _ = self.result.as_ref().map(|control| control.set_attribute("inert", ""));
    }
}
