//! The box for working and any control for the result, as one text.

use drafts::{BETWEEN_CHOICES, joined, parted};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement, HtmlTextAreaElement};

use crate::islands::browser::find;

pub struct Boxes {
    working: HtmlTextAreaElement,
    /// An input, a text box, which has the same properties, or one input for each option.
    results: Vec<HtmlInputElement>,
    read_as: Option<HtmlElement>,
}

impl Boxes {
    pub fn within(root: &Element) -> Option<Self> {
        let working = find(root, "textarea")?.unchecked_into();
        let results = root.query_selector_all("[name=result]").ok()?;
        Some(Self {
            working,
            results: (0..)
                .map_while(|place| results.item(place))
                .map(JsCast::unchecked_into)
                .collect(),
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
            if let Ok(Some(fold)) = self.working.closest("details")
                && !working.is_empty()
            {
                let _ = fold.set_attribute("open", "");
            }
            self.show_reading("");
        }
    }

    fn result(&self) -> String {
        let is_given = |control: &&HtmlInputElement| !is_ticked_kind(control) || control.checked();
        let given = self.results.iter().filter(is_given).map(HtmlInputElement::value);
        Vec::from_iter(given).join(BETWEEN_CHOICES)
    }

    /// Gives what the controls then hold.
    fn set_result(&self, result: &str) -> String {
        for control in &self.results {
            let value = control.value();
            match control.type_().as_str() {
                "radio" => control.set_checked(value == result),
                "checkbox" => {
                    control.set_checked(result.split(BETWEEN_CHOICES).any(|part| part == value))
                }
                _ => control.set_value(result),
            }
        }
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
        self.results.iter().for_each(|control| drop(control.set_attribute("inert", "")));
    }
}

fn is_ticked_kind(control: &HtmlInputElement) -> bool {
    matches!(control.type_().as_str(), "radio" | "checkbox")
}
