//! Feeds the page's events to its `Editor`, sends what that has waiting, and holds the form back
//! until it is safe to go.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use drafts::{Choice, Draft, Editor, Reply, Served};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::js_sys::Date;
use web_sys::{Element, HtmlElement, UrlSearchParams};

use super::boxes::Boxes;
use super::counts::{Counter, Counts};
use super::shelf::{self, DeviceShelf};
use super::wire::{self, Failure};
use super::{KeeperRole, Quiz, SAVED, Signals, idling, time_left};
use crate::islands::browser::{self, find_in_page, target};

const SAVE_AFTER: Duration = Duration::from_millis(700);
const RETRY_AFTER: Duration = Duration::from_secs(2);

pub struct Saver {
    quiz: Quiz,
    role: KeeperRole,
    signals: Signals,
    text_box: Option<Boxes>,
    editor: RefCell<Editor<DeviceShelf>>,
    counter: Option<Rc<Counter>>,
    /// The server's clock less the device's, which may be wrong.
    clock_offset: i64,
    failure: Cell<Option<Failure>>,
    /// The button that was pressed, while its form waits.
    departure: RefCell<Option<HtmlElement>>,
    is_letting_through: Cell<bool>,
    /// The form is on its way, with the text in it.
    is_leaving: Cell<bool>,
    is_working: Cell<bool>,
    is_resting: Cell<bool>,
}

impl Saver {
    pub fn start(quiz: Quiz, role: KeeperRole, root: &Element, signals: Signals) {
        let new_shelf = || DeviceShelf::new(&quiz.tag, quiz.is_shared_computer);
        let (shelf, text_box, mut counter) = (new_shelf(), Boxes::within(root), None);
        let editor = match (role.clone(), &text_box) {
            (KeeperRole::Writing(given), Some(text_box)) => {
                let super::TextBox { save_url, page, base, saved_by, counts } = given;
                counter = counts.map(|saved| Counter::start(new_shelf(), save_url.clone(), saved));
                let served = Served { place: save_url, page, base, saved_by };
                Editor::with_box(shelf, served, text_box.text(), quiz.now)
            }
            _ => Editor::without_box(shelf),
        };
        let saver = Rc::new(Self {
            clock_offset: quiz.now - Date::now() as i64,
            quiz,
            role,
            signals,
            text_box,
            editor: RefCell::new(editor),
            counter,
            failure: Cell::default(),
            departure: RefCell::default(),
            is_letting_through: Cell::default(),
            is_leaving: Cell::default(),
            is_working: Cell::default(),
            is_resting: Cell::default(),
        });
        saver.listen();
        saver.fill_box();
        saver.show();
        spawn_local(saver.work());
    }

    fn listen(self: &Rc<Self>) {
        let this = self.clone();
        window_event_listener(ev::input, move |event| {
            let Some(text_box) = &this.text_box else { return };
            // A picture is saved as soon as it is chosen.
            if target(&event, "[type=file]").is_some() {
                return find_in_page("button[value=stay]").iter().for_each(HtmlElement::click);
            }
            this.is_leaving.set(false);
            this.editor.borrow_mut().typed(text_box.text(), this.now());
            this.show();
            this.rest(SAVE_AFTER);
        });
        let this = self.clone();
        window_event_listener(ev::click, move |event| {
            if let Some(button) = target(&event, "[data-choice], [data-discard]") {
                this.decide(&button);
            }
        });
        let this = self.clone();
        window_event_listener(ev::submit, move |event| {
            if let Some(button) = event.submitter().filter(|_| !this.is_letting_through.get()) {
                event.prevent_default();
                this.departure.replace(Some(button));
                spawn_local(this.clone().work());
            }
        });
        let this = self.clone();
        window_event_listener(ev::beforeunload, move |event| {
            let editor = this.editor.borrow();
            let would_be_lost = this.quiz.is_shared_computer || !editor.is_kept();
            if would_be_lost && !editor.is_settled() && !this.is_leaving.get() {
                event.prevent_default();
            }
        });
        let this = self.clone();
        shelf::on_leaving(self.quiz.tag.clone(), move || this.forget_and_go(&this.quiz.exit));
        if let Some(deadline) = self.quiz.deadline {
            let this = self.clone();
            set_interval(move || this.watch_the_time(deadline), Duration::from_secs(1));
        }
        if self.quiz.is_shared_computer {
            let this = self.clone();
            idling::watch(self.quiz.tag.clone(), self.signals.is_idle, move || {
                spawn_local(this.clone().leave())
            });
        }
    }

    fn now(&self) -> i64 {
        Date::now() as i64 + self.clock_offset
    }

    /// At the end the boxes lock, and once their text is saved the server says what comes next.
    fn watch_the_time(self: &Rc<Self>, deadline: i64) {
        let left = deadline - self.now();
        set_if_new(self.signals.time_left, time_left(left));
        if left > 0 || self.is_leaving.get() {
            return;
        }
        self.text_box.iter().for_each(Boxes::lock);
        if self.editor.borrow().next_to_send().is_none() {
            self.is_leaving.set(true);
            spawn_local(self.clone().end());
        }
    }

    /// The time since the last keystroke has yet to be told.
    async fn end(self: Rc<Self>) {
        self.counter.iter().for_each(|counter| counter.end_absence());
        let own = self.editor.borrow().own().cloned();
        if let Some(mut unchanged) = own {
            unchanged.edit.edit = 0;
            let _ = wire::send(&self.quiz.tag, &unchanged, self.counts_for(&unchanged)).await;
        }
        let _ = window().location().assign(&format!("{}/resume", self.quiz.home));
    }

    /// Those of a closed section wait for the last page, which shows them to be copied.
    fn left_over(&self) -> Vec<Draft> {
        let is_closed = |draft: &Draft| {
            let position =
                wire::page_of(draft).rsplit('/').next().and_then(|last| last.parse::<i64>().ok());
            position.is_some_and(|position| position < self.quiz.first_open)
        };
        let mut drafts = self.editor.borrow().left_over();
        drafts.retain(|draft| matches!(self.role, KeeperRole::Ending) || !is_closed(draft));
        drafts
    }

    fn shelf(&self) -> DeviceShelf {
        DeviceShelf::new(&self.quiz.tag, self.quiz.is_shared_computer)
    }

    fn counts_for(&self, draft: &Draft) -> Option<Counts> {
        let own = self.counter.as_ref().filter(|counter| counter.place == draft.place);
        own.map(|counter| counter.counts.get())
            .or_else(|| Counts::noted(&self.shelf(), &draft.place))
    }

    fn decide(self: &Rc<Self>, button: &Element) {
        let choice = button.get_attribute("data-choice").map(|word| match word.as_str() {
            "mine" => Choice::Mine,
            "theirs" => Choice::Theirs,
            _ => Choice::Both,
        });
        if let Some((choice, rival)) = choice.zip(self.signals.rival.get_untracked()) {
            self.editor.borrow_mut().choose(&rival, choice, self.now());
            self.fill_box();
            self.text_box.iter().for_each(Boxes::focus);
        }
        for draft in self.signals.left_over.get_untracked() {
            if button.get_attribute("data-discard") == Some(draft.edit.page.to_string()) {
                self.editor.borrow_mut().discard(&draft);
            }
        }
        self.show();
        spawn_local(self.clone().work());
    }

    /// Works again after `wait`, unless that is arranged already.
    fn rest(self: &Rc<Self>, wait: Duration) {
        if !self.is_resting.replace(true) {
            let this = self.clone();
            let wake = move || {
                this.is_resting.set(false);
                spawn_local(this.work());
            };
            set_timeout(wake, wait);
        }
    }

    async fn work(self: Rc<Self>) {
        if self.is_working.replace(true) {
            return;
        }
        let outcome = self.send_waiting().await;
        self.is_working.set(false);
        self.failure.set(outcome.err());
        self.show();
        match (outcome, self.departure.take()) {
            (Err(Failure::Withdrawn), _) => {
                self.forget_and_go(&format!("{}/withdrawn", self.quiz.home))
            }
            (Err(_), _) => self.rest(RETRY_AFTER),
            (Ok(()), Some(button)) => self.depart(&button),
            (Ok(()), None) if matches!(self.role, KeeperRole::Ending) => {
                self.shelf().remove_notes()
            }
            (Ok(()), None) => {}
        }
    }

    async fn send_waiting(&self) -> Result<(), Failure> {
        let mut has_heard = false;
        loop {
            let is_departing = self.departure.borrow().is_some();
            // Someone who is typing gets one save for each pause.
            if has_heard && self.is_resting.get() && !is_departing {
                return Ok(());
            }
            let next = self.editor.borrow().next_to_send();
            match next {
                Some(draft) => {
                    let (reply, news) =
                        wire::send(&self.quiz.tag, &draft, self.counts_for(&draft)).await?;
                    self.hear(&draft, &reply, news);
                    self.editor.borrow_mut().answered(&draft, reply);
                }
                None if has_heard || !is_departing && self.failure.get().is_none() => return Ok(()),
                None => wire::probe().await?,
            }
            has_heard = true;
        }
    }

    fn hear(&self, draft: &Draft, reply: &Reply, news: Option<UrlSearchParams>) {
        let is_own = self.editor.borrow().own().is_some_and(|own| own.place == draft.place);
        if *reply == Reply::Held && !is_own {
            // The page counted the answers before this one arrived.
            let _ = find_in_page("[data-tally]").map(|tally| tally.set_hidden(true));
        }
        match (reply, &self.text_box) {
            (Reply::NotYours(_), Some(text_box)) => text_box.lock(),
            (Reply::Held, Some(text_box)) if is_own => {
                let told = |name| news.as_ref().and_then(|news| news.get(name)).unwrap_or_default();
                set_if_new(self.signals.closing_notice, told(wire::CLOSING_NOTICE));
                text_box.show_reading(&told(wire::READ_AS));
            }
            _ => {}
        }
    }

    /// A button with `data-final` closes the way back to this device's drafts.
    fn depart(&self, button: &HtmlElement) {
        let (has_rival, left_over) = (self.editor.borrow().rival().is_some(), self.left_over());
        let must_decide =
            button.has_attribute("data-final") && !matches!(self.role, KeeperRole::Ending);
        if has_rival {
            let _ = find_in_page("[data-choice]").map(|first| first.focus());
        } else if let Some(draft) = left_over.first().filter(|_| must_decide) {
            self.is_leaving.set(true);
            let _ = window().location().assign(wire::page_of(draft));
        } else {
            self.is_leaving.set(true);
            self.is_letting_through.set(true);
            button.click();
            self.is_letting_through.set(false);
        }
    }

    /// Not while text waits to be sent. Nobody is there to choose between versions, so both are kept.
    async fn leave(self: Rc<Self>) {
        if let Some(rival) = self.signals.rival.get_untracked() {
            self.editor.borrow_mut().choose(&rival, Choice::Both, self.now());
            self.fill_box();
        }
        if self.editor.borrow().next_to_send().is_some() {
            return self.work().await;
        }
        let form = UrlSearchParams::new_with_str(&format!("attempt={}", self.quiz.tag)).ok();
        let reply = browser::request(&format!("{}/leave", self.quiz.home), form.as_ref()).await;
        if reply.is_some_and(|reply| reply.redirected()) {
            self.forget_and_go(&self.quiz.exit);
        }
    }

    fn forget_and_go(&self, address: &str) {
        shelf::clear(&self.quiz.tag);
        self.editor.replace(Editor::without_box(self.shelf()));
        let _ = window().location().replace(address);
    }

    fn fill_box(&self) {
        if let Some((text_box, text)) = self.text_box.as_ref().zip(self.editor.borrow().text()) {
            text_box.set_text(text);
        }
    }

    fn show(&self) {
        let (editor, failure) = (self.editor.borrow(), self.failure.get());
        let (rival, refusal) = (editor.rival(), editor.refusal());
        self.signals.status.set(match (editor.unsent(), failure) {
            _ if rival.is_some() || refusal.is_some() => "Not saved",
            (Some(_), Some(Failure::Unreachable)) => "Offline",
            (Some(_), Some(_)) => "Not saved",
            (Some(_), None) => "Saving…",
            (None, _) if editor.text() == Some("") => "Saves as you type",
            (None, _) => SAVED,
        });
        let remedy = match editor.unsent() {
            Some(_) if editor.is_kept() && !self.quiz.is_shared_computer => {
                "Your text is kept on this device; we will keep trying."
            }
            Some(_) => "Keep this page open; we will keep trying.",
            None => "Stay on this page, and try again in a moment.",
        };
        let trouble = failure.map(|failure| format!("{} {remedy}", failure.cause()));
        set_if_new(
            self.signals.trouble,
            trouble.or(refusal.map(str::to_owned)).unwrap_or_default(),
        );
        set_if_new(self.signals.rival, rival);
        if !matches!(self.role, KeeperRole::Silent) {
            set_if_new(self.signals.left_over, self.left_over());
        }

        // The form carries the text too. Once that is saved, it must not count as a new edit.
        if let Some(own) = editor.own() {
            let edit = editor.unsent().map_or(0, |unsent| unsent.edit.edit);
            for (name, value) in wire::version_fields(&drafts::Edit { edit, ..own.edit.clone() }) {
                let input = find_in_page(&format!("main input[name={name}]"));
                let _ = input.map(|input| input.set_attribute("value", &value));
            }
        }
    }
}

/// Setting it again would make a screen reader repeat it.
fn set_if_new<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|shown| *shown != value) {
        signal.set(value);
    }
}
