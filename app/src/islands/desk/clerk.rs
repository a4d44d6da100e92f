//! Connects the `Tray` and the `Outbox` to the page and the server.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, FormData, HtmlFormElement, SubmitEvent, UrlSearchParams};

use super::outbox::Outbox;
use super::tray::{Tray, TraySheet};
use super::{DeskSignals, keys};
use crate::islands::browser::{fetch, find, target};

pub const SAVED: &str = "Saved";
const NOT_SAVED: &str = "Not saved";
const RETRY_AFTER: Duration = Duration::from_secs(3);
/// Counting reads the whole queue, so the page keeps its own count in between.
const RECOUNT_AFTER: Duration = Duration::from_secs(8);

pub struct Clerk {
    base: String,
    account: i64,
    slot: Element,
    signals: DeskSignals,
    outbox: Outbox,
    tray: RefCell<Tray<Element>>,
    is_loading: Cell<bool>,
    is_sending: Cell<bool>,
    is_counting: Cell<bool>,
    is_retrying: Cell<bool>,
}

fn sheet_of(markup: Element) -> TraySheet<Element> {
    let answer = markup.get_attribute("data-answer").unwrap_or_default();
    TraySheet { answer, is_revising: markup.has_attribute("data-revising"), markup }
}

impl Clerk {
    pub fn start(base: String, account: i64, slot: Element, signals: DeskSignals) {
        let clerk = Rc::new(Self {
            outbox: Outbox::new(&base, account),
            base,
            account,
            tray: RefCell::new(Tray::new(
                slot.first_element_child().map(sheet_of),
                signals.left.get_untracked(),
            )),
            slot,
            signals,
            is_loading: Cell::default(),
            is_sending: Cell::default(),
            is_counting: Cell::default(),
            is_retrying: Cell::default(),
        });
        let this = clerk.clone();
        window_event_listener(ev::submit, move |event| {
            this.submit(&event);
        });
        let this = clerk.clone();
        window_event_listener(ev::click, move |event| {
            if let Some(button) = target(&event, "[data-retry], [data-forget]") {
                this.outbox.forget(&button.get_attribute("data-forget").unwrap_or_default());
                this.work();
            }
        });
        let this = clerk.clone();
        window_event_listener(ev::beforeunload, move |event| {
            if this.outbox.first_unsent().is_some() {
                event.prevent_default();
            }
        });
        let this = clerk.clone();
        window_event_listener(ev::pagehide, move |_| {
            // If this is lost, the leases expire by themselves.
            let _ = window().navigator().send_beacon(&format!(
                "{}/release?held={}",
                this.base,
                this.held().join("&held=")
            ));
        });
        clerk.work();
    }

    fn work(self: &Rc<Self>) {
        self.paint();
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
        let answer = self.tray.borrow().shown.as_ref()?.answer.clone();
        event.prevent_default();

        let stamp = (value != "skip").then(|| self.outbox.add(answer, &fields));
        self.tray.borrow_mut().put_down(stamp);
        self.work();
        Some(())
    }

    fn undo(self: &Rc<Self>) -> Option<()> {
        if let (sheet, Some(stamp)) = self.tray.borrow_mut().undo()? {
            let fields = format!("act=undo&stamp={stamp}&account={}", self.account);
            self.outbox.add(sheet.answer.clone(), &UrlSearchParams::new_with_str(&fields).ok()?);
            let _ = sheet.markup.set_attribute("data-undone", "");
        }
        self.work();
        Some(())
    }

    /// Brings the page into line with the tray.
    fn paint(&self) {
        let (shown, is_finished, left) = {
            let tray = self.tray.borrow();
            (tray.shown.clone(), tray.is_finished, tray.left)
        };
        self.signals.left.set(left);
        let state = match shown {
            Some(_) => "ready",
            None if is_finished => "finished",
            None => "loading",
        };
        if self.signals.state.get_untracked() != state {
            self.signals.state.set(state);
            if is_finished {
                request_animation_frame(keys::focus_sheet);
            }
        }
        let on_screen = self.slot.first_element_child();
        if on_screen.as_ref() == shown.as_ref().map(|sheet| &sheet.markup) {
            return;
        }
        on_screen.inspect(|sheet| sheet.remove());
        let address =
            format!("{}/{}", self.base, shown.as_ref().map_or("next", |sheet| &sheet.answer));
        let _ = window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address)));
        let _ = shown.map(|sheet| self.slot.append_child(&sheet.markup));
        window().scroll_to_with_x_and_y(0.0, 0.0);
        keys::focus_sheet();
    }

    fn unsent(&self) -> Vec<String> {
        let unsent = self.outbox.entries().into_iter().filter(|entry| entry.refusal.is_empty());
        unsent.map(|entry| entry.answer).collect()
    }

    fn held(&self) -> Vec<String> {
        self.tray.borrow().held(self.unsent())
    }

    /// The fields that ask for another sheet, if one is wanted.
    fn request(&self) -> Option<UrlSearchParams> {
        let (tray, held) = (self.tray.borrow(), self.held().join("&held="));
        UrlSearchParams::new_with_str(&format!("after={}&held={held}", tray.wants_one_after()?))
            .ok()
    }

    async fn load(self: Rc<Self>) {
        if self.is_loading.replace(true) {
            return;
        }
        while let Some(request) = self.request() {
            let moves = self.tray.borrow().moves;
            let reply = fetch(&format!("{}/sheet", self.base), Some(&request)).await;
            let Some((200 | 204, html)) = reply else {
                self.report(reply.map(|(status, _)| status));
                break;
            };
            // A sheet that loads says nothing of a grade that cannot be sent.
            if self.outbox.first_unsent().is_none() {
                self.signals.trouble.set("");
            }
            let sheet = parse(&html).map(sheet_of);
            let asks_again = self.tray.borrow_mut().take_in(sheet, moves, self.unsent());
            self.paint();
            if !asks_again {
                break;
            }
        }
        self.is_loading.set(false);
    }

    /// One at a time and in order, so that an undo never overtakes its grade.
    async fn send(self: Rc<Self>) {
        if self.is_sending.replace(true) {
            return;
        }
        if !self.show_refusals() && self.signals.status.get_untracked() == NOT_SAVED {
            self.signals.status.set("");
        }
        while let Some(entry) = self.outbox.first_unsent() {
            self.signals.status.set("Saving…");
            match self.outbox.send(&entry).await {
                Some(204) => {}
                Some(status @ (400 | 404 | 409 | 412 | 413)) => {
                    self.tray.borrow_mut().forget_ahead();
                    // The rubric has changed, so the sheet on screen goes too, unless it has a comment.
                    if status == 412 && find(&self.slot, "textarea:placeholder-shown").is_some() {
                        self.tray.borrow_mut().shown = None;
                        self.paint();
                    }
                    spawn_local(self.clone().load());
                }
                status => {
                    self.signals.status.set(NOT_SAVED);
                    self.report(status);
                    break;
                }
            }
            self.signals.trouble.set("");
            self.signals.status.set(if self.show_refusals() { NOT_SAVED } else { SAVED });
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
            let clerk = self.clone();
            set_timeout(
                move || {
                    clerk.is_retrying.set(false);
                    clerk.work()
                },
                RETRY_AFTER,
            );
        }
    }

    fn recount_soon(self: &Rc<Self>) {
        if self.is_counting.replace(true) {
            return;
        }
        let clerk = self.clone();
        let recount = async move {
            let (moves, is_saved) = (clerk.tray.borrow().moves, clerk.unsent().is_empty());
            if let Some((200, left)) = fetch(&format!("{}/left", clerk.base), None).await
                && let (true, Ok(left)) = (is_saved, left.parse())
            {
                clerk.tray.borrow_mut().recount(left, moves);
                clerk.paint();
            }
            clerk.is_counting.set(false);
        };
        set_timeout(move || spawn_local(recount), RECOUNT_AFTER);
    }
}

fn parse(html: &str) -> Option<Element> {
    let holder = document().create_element("div").ok()?;
    holder.set_inner_html(html);
    find(&holder, "[data-answer]").map(Element::from)
}
