use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::JsCast;
use web_sys::{HtmlTextAreaElement, KeyboardEvent};

use super::browser;
use super::draft::Draft;

const SAVE_AFTER: Duration = Duration::from_millis(700);
const RETRY_AFTER: Duration = Duration::from_secs(2);
const SAVED: &str = "Saved";

/// Saves the `<textarea>` among its children as the person types. The box stays uncontrolled, so
/// whatever was typed before this code arrived is kept.
#[island]
pub fn AnswerBox(
    save_url: String,
    attempt: String,
    page: i64,
    base: String,
    /// The page load and edit that wrote the saved text.
    saved_version: (i64, i64),
    /// The page came back with text that the server could not save.
    is_unsaved: bool,
    children: Children,
) -> impl IntoView {
    let root = NodeRef::<html::Div>::new();
    let edits = RwSignal::new(0_i64);
    let status = RwSignal::new("");
    let trouble = RwSignal::new(String::new());

    // Effects run only in the browser. Outside this one, anything thread-local would also be made
    // on the server, and panic when another of its threads dropped it.
    Effect::new(move || {
        let Some(text_box) = root.get().and_then(|root| root.query_selector("textarea").ok()?)
        else {
            return;
        };
        let saver = Rc::new(Autosave {
            text_box: text_box.unchecked_into(),
            url: save_url.clone(),
            attempt: attempt.clone(),
            page,
            base: base.clone(),
            edits,
            status,
            trouble,
            is_busy: Cell::new(false),
            is_kept: Cell::new(false),
        });
        saver.start(saved_version, is_unsaved);
        window_event_listener(ev::input, move |_| saver.note_edit());
    });

    view! {
        <div class="answer-box" node_ref=root on:keydown=keep_indentation>
            {children()}
            <input type="hidden" name="edit" value=move || edits.get() />
            <p class="save-status" class:saved=move || status.get() == SAVED>{move || status.get()}</p>
            <p class="save-trouble" role="alert">{move || trouble.get()}</p>
        </div>
    }
}

struct Autosave {
    text_box: HtmlTextAreaElement,
    url: String,
    attempt: String,
    page: i64,
    base: String,
    edits: RwSignal<i64>,
    status: RwSignal<&'static str>,
    trouble: RwSignal<String>,
    /// A save is waiting or under way.
    is_busy: Cell<bool>,
    /// The device holds the latest text.
    is_kept: Cell<bool>,
}

impl Autosave {
    fn start(self: &Rc<Self>, saved_version: (i64, i64), is_unsaved: bool) {
        let served = self.text_box.default_value().unwrap_or_default();
        let draft = Draft::load(&self.url).filter(|draft| {
            !is_unsaved && draft.attempt == self.attempt && draft.version > saved_version
        });
        if let Some(Draft { text, .. }) = draft {
            let shown = self.text_box.value();
            self.text_box.set_value(&match shown.strip_prefix(&served) {
                Some(just_typed) => text + just_typed,
                None => format!("{text}\n\n{shown}"),
            });
        }
        if is_unsaved || self.text_box.value() != served {
            self.note_edit();
        } else {
            Draft::discard(&self.url);
            self.status.set(if served.is_empty() { "Saves as you type" } else { SAVED });
        }

        wasm_bindgen_futures::spawn_local(self.clone().send_other_drafts());

        // Offline, sending the form would swap the question for the browser's error page.
        let trouble = self.trouble;
        window_event_listener(ev::submit, move |event| {
            if !window().navigator().on_line() {
                event.prevent_default();
                trouble.set(
                    "You are offline. Keep this page open, and go on when you are connected again."
                        .into(),
                );
            }
        });
    }

    fn note_edit(self: &Rc<Self>) {
        self.edits.set(self.edits.get_untracked() + 1);
        self.is_kept.set(self.draft().keep(&self.url));
        if self.trouble.with_untracked(String::is_empty) {
            self.status.set("Saving…");
        }
        if !self.is_busy.replace(true) {
            self.save_after(SAVE_AFTER);
        }
    }

    fn save_after(self: &Rc<Self>, wait: Duration) {
        let saver = self.clone();
        set_timeout(move || wasm_bindgen_futures::spawn_local(saver.save()), wait);
    }

    async fn save(self: Rc<Self>) {
        let edit = self.edits.get_untracked();
        let outcome = self.draft().send(&self.url).await;
        let is_latest = edit == self.edits.get_untracked();
        let kept = if self.is_kept.get() {
            "Your text is kept on this device"
        } else {
            "Keep this page open"
        };
        let (status, trouble, again) = match outcome {
            // Only the server's own 204 means that the text is committed.
            Some((204, _)) if is_latest => (SAVED, String::new(), None),
            Some((204, _)) => ("Saving…", String::new(), Some(SAVE_AFTER)),
            Some((400 | 404 | 409 | 413, reason)) => {
                ("Not saved", reason, (!is_latest).then_some(SAVE_AFTER))
            }
            Some((507, _)) => (
                "Not saved",
                format!(
                    "The server’s disk is full: tell whoever runs it. {kept}; we will keep trying."
                ),
                Some(RETRY_AFTER),
            ),
            Some(_) => (
                "Not saved",
                format!("The server has a problem. {kept}; we will keep trying."),
                Some(RETRY_AFTER),
            ),
            None => (
                "Offline",
                format!("The server cannot be reached. {kept}; we will keep trying."),
                Some(RETRY_AFTER),
            ),
        };
        self.status.set(status);
        // Setting it again would make a screen reader repeat it.
        if self.trouble.with_untracked(|shown| *shown != trouble) {
            self.trouble.set(trouble);
        }
        match again {
            Some(wait) => self.save_after(wait),
            None => self.is_busy.set(false),
        }
    }

    fn draft(&self) -> Draft {
        let version = (self.page, self.edits.get_untracked());
        Draft {
            attempt: self.attempt.clone(),
            version,
            base: self.base.clone(),
            text: self.text_box.value(),
        }
    }

    /// Text that was left unsent at another question must not wait for that page to be opened again.
    async fn send_other_drafts(self: Rc<Self>) {
        for (url, draft) in
            Draft::all_of(&self.attempt).into_iter().filter(|(url, _)| *url != self.url)
        {
            if !matches!(draft.send(&url).await, Some((204, _))) {
                let page = url.rsplit('/').nth(1).unwrap_or_default();
                let place = if page == "finish" {
                    "the last page".to_owned()
                } else {
                    format!("question {page}")
                };
                self.trouble.set(format!("Some of what you typed at {place} is not saved. Open it again before you finish."));
            }
        }
    }
}

/// In a code box, Enter starts the new line at the same depth. Tab is left to move the focus.
fn keep_indentation(event: KeyboardEvent) {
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
