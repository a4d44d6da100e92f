//! The sheets in a grader's hands: those to come, the one on screen, and those that Undo can bring back.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, FormData, HtmlFormElement, SubmitEvent, UrlSearchParams};

use super::outbox::Outbox;
use super::{Signals, keys};
use crate::islands::browser::{fetch, find, target};

pub const SAVED: &str = "Saved";
const LOADED_AHEAD: usize = 2;
const MOST_UNDOS: usize = 1000;
const RETRY_AFTER: Duration = Duration::from_secs(3);
/// Counting reads the whole queue, so the page keeps its own count in between.
const RECOUNT_AFTER: Duration = Duration::from_secs(8);

pub struct Tray {
    base: String,
    account: i64,
    slot: Element,
    signals: Signals,
    outbox: Outbox,
    ahead: RefCell<VecDeque<Element>>,
    /// Each with the stamp of what was sent for it. A skip sends nothing.
    behind: RefCell<Vec<(Element, Option<String>)>>,
    /// Rises with each act, so that a reply to an older question can be told apart.
    moves: Cell<u32>,
    is_loading: Cell<bool>,
    is_sending: Cell<bool>,
    is_counting: Cell<bool>,
    is_retrying: Cell<bool>,
}

fn answer_of(sheet: &Element) -> String {
    sheet.get_attribute("data-answer").unwrap_or_default()
}

impl Tray {
    pub fn start(base: String, account: i64, slot: Element, signals: Signals) {
        let tray = Rc::new(Self {
            outbox: Outbox::new(format!("{base}#{account}")),
            base,
            account,
            slot,
            signals,
            ahead: RefCell::default(),
            behind: RefCell::default(),
            moves: Cell::default(),
            is_loading: Cell::default(),
            is_sending: Cell::default(),
            is_counting: Cell::default(),
            is_retrying: Cell::default(),
        });
        let this = tray.clone();
        window_event_listener(ev::submit, move |event| {
            this.submit(&event);
        });
        let this = tray.clone();
        window_event_listener(ev::click, move |event| {
            if let Some(button) = target(&event, "[data-retry], [data-forget]") {
                this.outbox.forget(&button.get_attribute("data-forget").unwrap_or_default());
                this.work();
            }
        });
        let this = tray.clone();
        window_event_listener(ev::beforeunload, move |event| {
            if this.outbox.first_unsent().is_some() {
                event.prevent_default();
            }
        });
        let this = tray.clone();
        window_event_listener(ev::pagehide, move |_| {
            // If this is lost, the leases expire by themselves.
            let _ = window().navigator().send_beacon(&format!(
                "{}/release?held={}",
                this.base,
                this.held().join("&held=")
            ));
        });
        signals.state.set("ready");
        tray.work();
    }

    fn work(self: &Rc<Self>) {
        spawn_local(self.clone().send());
        spawn_local(self.clone().load());
    }

    /// A form that this leaves alone is sent as it would be without scripts.
    fn submit(self: &Rc<Self>, event: &SubmitEvent) -> Option<()> {
        let form: HtmlFormElement =
            target(event, "[data-slot] form, [data-undo]")?.unchecked_into();
        if form.has_attribute("data-undo") {
            if self.undo().is_some() || find(&form, "[name=answer]").is_none() {
                event.prevent_default();
            }
            return None;
        }
        let button = event.submitter()?;
        let (name, value) = (button.get_attribute("name")?, button.get_attribute("value")?);
        let fields = UrlSearchParams::new_with_str_sequence_sequence(
            &FormData::new_with_form(&form).ok()?.into(),
        )
        .ok()?;
        fields.append(&name, &value);
        // The outbox has its own stamp, and a repeated grade needs no stored reply.
        fields.delete("once");
        let sheet = self.slot.first_element_child()?;
        event.prevent_default();

        let stamp = (value != "skip").then(|| self.outbox.add(answer_of(&sheet), &fields));
        if stamp.is_some() {
            self.count(&sheet, -1);
        }
        if name == "score" {
            let _ = find(&form, "[aria-current]")
                .map(|earlier| earlier.remove_attribute("aria-current"));
            let _ = button.set_attribute("aria-current", "true");
        }
        let mut behind = self.behind.borrow_mut();
        behind.push((sheet, stamp));
        if behind.len() > MOST_UNDOS {
            behind.remove(0);
        }
        self.show(self.ahead.borrow_mut().pop_front());
        self.moved();
        Some(())
    }

    fn undo(self: &Rc<Self>) -> Option<()> {
        let (sheet, stamp) = self.behind.borrow_mut().pop()?;
        if let Some(stamp) = stamp {
            let fields = UrlSearchParams::new_with_str(&format!(
                "act=undo&stamp={stamp}&account={}",
                self.account
            ))
            .ok()?;
            self.outbox.add(answer_of(&sheet), &fields);
            self.count(&sheet, 1);
            let _ = sheet.set_attribute("data-undone", "");
        }
        let mut ahead = self.ahead.borrow_mut();
        if let Some(current) = self.slot.first_element_child() {
            ahead.push_front(current);
        }
        // A skipped answer may have come round again.
        ahead.retain(|other| answer_of(other) != answer_of(&sheet));
        self.show(Some(sheet));
        self.moved();
        Some(())
    }

    fn count(&self, sheet: &Element, change: i64) {
        if !sheet.has_attribute("data-revising") {
            self.signals.left.set(self.signals.left.get_untracked() + change);
        }
    }

    fn moved(self: &Rc<Self>) {
        self.moves.set(self.moves.get() + 1);
        self.work();
    }

    fn show(&self, sheet: Option<Element>) {
        if let Some(current) = self.slot.first_element_child() {
            current.remove();
        }
        let place = sheet.as_ref().map_or("next".to_owned(), answer_of);
        let _ = window().history().and_then(|history| {
            history.replace_state_with_url(
                &JsValue::NULL,
                "",
                Some(&format!("{}/{place}", self.base)),
            )
        });
        let is_shown = sheet.is_some_and(|sheet| self.slot.append_child(&sheet).is_ok());
        self.signals.state.set(if is_shown { "ready" } else { "loading" });
        window().scroll_to_with_x_and_y(0.0, 0.0);
        keys::focus_sheet();
    }

    /// The answers that the server must not offer again.
    fn held(&self) -> Vec<String> {
        let unsent = self.outbox.entries().into_iter().filter(|entry| entry.refusal.is_empty());
        let mut held: Vec<String> = unsent.map(|entry| entry.answer).collect();
        held.extend(
            self.slot.first_element_child().iter().chain(&*self.ahead.borrow()).map(answer_of),
        );
        held
    }

    async fn load(self: Rc<Self>) {
        if self.is_loading.replace(true) {
            return;
        }
        while self.ahead.borrow().len() < LOADED_AHEAD {
            let (moves, held) = (self.moves.get(), self.held());
            let in_hand = self.ahead.borrow().back().cloned().or(self.slot.first_element_child());
            let last = in_hand.or(self.behind.borrow().last().map(|(sheet, _)| sheet.clone()));
            let fields = format!(
                "after={}&held={}",
                last.as_ref().map(answer_of).unwrap_or_default(),
                held.join("&held=")
            );
            let form = UrlSearchParams::new_with_str(&fields).ok();
            let reply = fetch(&format!("{}/sheet", self.base), form.as_ref()).await;
            let Some((200 | 204, html)) = reply else {
                self.report(reply.map(|(status, _)| status));
                break;
            };
            // A sheet that loads says nothing of a grade that cannot be sent.
            if self.outbox.first_unsent().is_none() {
                self.signals.trouble.set("");
            }
            let is_waiting = self.slot.first_element_child().is_none();
            match parse(&html).filter(|sheet| !self.held().contains(&answer_of(sheet))) {
                Some(sheet) if is_waiting => self.show(Some(sheet)),
                Some(sheet) => self.ahead.borrow_mut().push_back(sheet),
                None if moves != self.moves.get() => {}
                None => {
                    if is_waiting {
                        self.signals.state.set("finished");
                        request_animation_frame(keys::focus_sheet);
                    }
                    break;
                }
            }
        }
        self.is_loading.set(false);
    }

    /// One at a time and in order, so that an undo never overtakes its grade.
    async fn send(self: Rc<Self>) {
        if self.is_sending.replace(true) {
            return;
        }
        self.show_refusals();
        while let Some(entry) = self.outbox.first_unsent() {
            self.signals.status.set("Saving…");
            match fetch(&format!("{}/{}/save", self.base, entry.answer), entry.form().as_ref())
                .await
            {
                Some((204, _)) => self.outbox.mark_saved(&entry),
                Some((400 | 404 | 409 | 413, reason)) => {
                    self.outbox.mark_refused(&entry, &reason);
                    // If the rubric has changed, the other sheets in hand are stale too.
                    self.ahead.borrow_mut().clear();
                    if reason.contains("rubric")
                        && find(&self.slot, "textarea:placeholder-shown").is_some()
                    {
                        self.show(None);
                    }
                    spawn_local(self.clone().load());
                }
                reply => {
                    self.signals.status.set("Not saved");
                    self.report(reply.map(|(status, _)| status));
                    break;
                }
            }
            self.signals.trouble.set("");
            self.signals.status.set(if self.show_refusals() { "Not saved" } else { SAVED });
            self.recount_soon();
        }
        self.is_sending.set(false);
    }

    /// Whether there are any.
    fn show_refusals(&self) -> bool {
        let mut refused = self.outbox.entries();
        refused.retain(|entry| !entry.refusal.is_empty());
        let count = refused.len();
        // Setting it again would make a screen reader repeat it.
        if self.signals.refused.with_untracked(Vec::len) != count {
            self.signals.refused.set(refused);
        }
        count > 0
    }

    fn report(self: &Rc<Self>, status: Option<u16>) {
        let trouble = match status {
            Some(401 | 403) => {
                "You are signed out, or may no longer grade here. Your grades are kept: sign in from another tab."
            }
            Some(_) => {
                "The server has a problem. Your grades are kept, and will be sent when it answers."
            }
            None => {
                "The server cannot be reached. Your grades are kept, and will be sent when it answers."
            }
        };
        if self.signals.trouble.get_untracked() != trouble {
            self.signals.trouble.set(trouble);
        }
        if !self.is_retrying.replace(true) {
            let tray = self.clone();
            set_timeout(
                move || {
                    tray.is_retrying.set(false);
                    tray.work()
                },
                RETRY_AFTER,
            );
        }
    }

    fn recount_soon(self: &Rc<Self>) {
        if self.is_counting.replace(true) {
            return;
        }
        let tray = self.clone();
        let recount = async move {
            let (moves, is_saved) = (tray.moves.get(), tray.outbox.first_unsent().is_none());
            if let Some((200, left)) = fetch(&format!("{}/left", tray.base), None).await
                && let (true, Ok(left)) = (is_saved && moves == tray.moves.get(), left.parse())
            {
                tray.signals.left.set(left);
            }
            tray.is_counting.set(false);
        };
        set_timeout(move || spawn_local(recount), RECOUNT_AFTER);
    }
}

fn parse(html: &str) -> Option<Element> {
    let holder = document().create_element("div").ok()?;
    holder.set_inner_html(html);
    find(&holder, "[data-answer]").map(Element::from)
}
