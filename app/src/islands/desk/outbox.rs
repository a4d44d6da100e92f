//! Grades that the server has not confirmed, kept on the device in case the tab closes.

use std::cell::{Cell, RefCell};

use web_sys::UrlSearchParams;
use web_sys::js_sys::Math;

use crate::islands::browser::{fetch, storage};

const GONE: &str = "The answer has been withdrawn or erased.";

#[derive(Clone)]
pub struct Entry {
    pub stamp: String,
    pub answer: String,
    /// URL-encoded, so it holds no space or line end.
    fields: String,
    /// The server's reason, if it will never take this.
    pub refusal: String,
}

impl Entry {
    pub fn form(&self) -> Option<UrlSearchParams> {
        UrlSearchParams::new_with_str(&self.fields).ok()
    }

    pub fn is_gone(&self) -> bool {
        self.refusal.trim() == GONE
    }

    fn parse(line: &str) -> Option<Self> {
        let mut parts = line.splitn(4, ' ').map(str::to_owned);
        Some(Self {
            stamp: parts.next()?,
            answer: parts.next()?,
            fields: parts.next()?,
            refusal: parts.next()?,
        })
    }
}

/// Storage is read before each change, since another tab may share it.
pub struct Outbox {
    queue: String,
    key: String,
    /// Stands in when storage is full or switched off.
    copy: RefCell<String>,
    is_stored: Cell<bool>,
}

impl Outbox {
    pub fn new(queue: &str, account: i64) -> Self {
        let (queue, key) = (queue.to_owned(), format!("{queue}#{account}"));
        Self { queue, key, copy: RefCell::default(), is_stored: Cell::new(true) }
    }

    /// Oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        if let Some(storage) = storage().filter(|_| self.is_stored.get()) {
            self.copy.replace(storage.get_item(&self.key).ok().flatten().unwrap_or_default());
        }
        self.copy.borrow().lines().filter_map(Entry::parse).collect()
    }

    pub fn first_unsent(&self) -> Option<Entry> {
        self.entries().into_iter().find(|entry| entry.refusal.is_empty())
    }

    /// Gives the act's stamp, by which it can be undone.
    pub fn add(&self, answer: String, form: &UrlSearchParams) -> String {
        let stamp = ((Math::random() * 1e15) as u64).to_string();
        // An undo already carries the stamp of the act that it takes back.
        if !form.has("stamp") {
            form.append("stamp", &stamp);
        }
        let entry = Entry {
            stamp: stamp.clone(),
            answer,
            fields: form.to_string().into(),
            refusal: String::new(),
        };
        self.change(|entries| entries.push(entry));
        stamp
    }

    /// Gives the reply's status. The entry stays unsent unless the server has taken or refused it.
    pub async fn send(&self, entry: &Entry) -> Option<u16> {
        let address = format!("{}/{}/save", self.queue, entry.answer);
        let (status, reason) = fetch(&address, entry.form().as_ref()).await?;
        match status {
            204 => self.mark_saved(entry),
            404 => self.mark_refused(entry, GONE),
            400 | 409 | 412 | 413 => self.mark_refused(entry, &reason),
            _ => {}
        }
        Some(status)
    }

    /// This also answers any earlier refusal for the same answer.
    fn mark_saved(&self, saved: &Entry) {
        let is_answered = |entry: &Entry| entry.answer == saved.answer && !entry.refusal.is_empty();
        self.change(|entries| {
            entries.retain(|entry| entry.stamp != saved.stamp && !is_answered(entry))
        });
    }

    fn mark_refused(&self, refused: &Entry, reason: &str) {
        self.change(|entries| {
            for entry in entries.iter_mut().filter(|entry| entry.stamp == refused.stamp) {
                entry.refusal = format!(" {}", reason.replace(['\n', '\r'], " "));
            }
        });
    }

    pub fn forget(&self, stamp: &str) {
        self.change(|entries| entries.retain(|entry| entry.stamp != stamp));
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Entry>)) {
        let mut entries = self.entries();
        change(&mut entries);
        let line = |Entry { stamp, answer, fields, refusal }| {
            format!("{stamp} {answer} {fields} {refusal}\n")
        };
        let text: String = entries.into_iter().map(line).collect();
        self.is_stored
            .set(storage().is_some_and(|storage| storage.set_item(&self.key, &text).is_ok()));
        self.copy.replace(text);
    }
}
