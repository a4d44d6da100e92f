use leptos::prelude::event_target;
use web_sys::{HtmlTextAreaElement, KeyboardEvent};

use crate::islands::browser;

/// In a code box, Enter starts the new line at the same depth. Tab is left to move the focus.
pub fn keep_indentation(event: KeyboardEvent) {
    let text_box: HtmlTextAreaElement = event_target(&event);
    if event.key() != "Enter" || event.is_composing() || !text_box.class_list().contains("code") {
        return;
    }
    let cursor = text_box.selection_start().ok().flatten().unwrap_or(0);
    let before = String::from_utf16_lossy(
        &text_box.value().encode_utf16().take(cursor as usize).collect::<Vec<_>>(),
    );
    let line = before.rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    if !indent.is_empty() && browser::type_text(&format!("\n{indent}")) {
        event.prevent_default();
    }
}
