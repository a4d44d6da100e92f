//! Drafts in the device's storage. A key is the address that saves the draft, and its page load.

use drafts::{Draft, Edit, Shelf};
use leptos::ev;
use leptos::prelude::{window, window_event_listener};
use web_sys::Storage;

use crate::islands::browser::storage;

/// Set for an instant, since tabs hear of each other's changes to storage.
const LEAVING: &str = "grasp-leaving";
const NOTE: &str = "grasp-note ";

pub struct DeviceShelf {
    storage: Option<Storage>,
    tag: String,
}

impl DeviceShelf {
    /// On a shared computer, drafts last no longer than their tab.
    pub fn new(tag: &str, is_shared_computer: bool) -> Self {
        let storage =
            if is_shared_computer { window().session_storage().ok().flatten() } else { storage() };
        Self { storage, tag: tag.to_owned() }
    }

    /// Each with its key.
    fn entries(&self) -> Vec<(String, Draft)> {
        let Some(storage) = &self.storage else { return Vec::new() };
        let keys = (0..).map_while(|index| storage.key(index).ok()?);
        keys.filter_map(|key| {
            let draft = self.parse(&key, &storage.get_item(&key).ok()??)?;
            Some((key, draft))
        })
        .collect()
    }

    /// Format 1 stored a draft under its bare address, and without the time.
    fn parse(&self, key: &str, stored: &str) -> Option<Draft> {
        let mut parts = stored.strip_prefix(&self.tag)?.strip_prefix(' ')?.splitn(4, ' ');
        let (page, edit) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let version = parts.next()?;
        let (base, typed_at) = version.split_once('@').unwrap_or((version, ""));
        let (base, typed_at, text) = (base.into(), typed_at.parse().ok(), parts.next()?.into());
        let place = key.split('#').next()?.to_owned();
        Some(Draft { place, edit: Edit { text, page, edit, base, typed_at } })
    }

    /// Something of this attempt's that is no draft.
    pub fn note(&self, name: &str) -> Option<String> {
        let stored = self.storage.as_ref()?.get_item(&format!("{NOTE}{name}")).ok()??;
        Some(stored.strip_prefix(&self.tag)?.strip_prefix('#')?.to_owned())
    }

    pub fn set_note(&self, name: &str, note: &str) {
        let (key, stored) = (format!("{NOTE}{name}"), format!("{}#{note}", self.tag));
        let _ = self.storage.as_ref().map(|storage| storage.set_item(&key, &stored));
    }

    pub fn remove_notes(&self) {
        let Some(storage) = &self.storage else { return };
        for key in Vec::from_iter((0..).map_while(|index| storage.key(index).ok()?)) {
            if key.strip_prefix(NOTE).and_then(|name| self.note(name)).is_some() {
                let _ = storage.remove_item(&key);
            }
        }
    }

    fn remove_where(&self, is_unwanted: impl Fn(&Draft) -> bool) {
        for (key, _) in self.entries().iter().filter(|(_, draft)| is_unwanted(draft)) {
            // One that lingers is found to be saved already, or is offered again.
            let _ = self.storage.as_ref().map(|storage| storage.remove_item(key));
        }
    }
}

impl Shelf for DeviceShelf {
    fn drafts(&self) -> Vec<Draft> {
        self.entries().into_iter().map(|(_, draft)| draft).collect()
    }

    fn put(&mut self, draft: &Draft) -> bool {
        let Edit { text, page, edit, base, typed_at } = &draft.edit;
        let time = typed_at.map(|time| time.to_string()).unwrap_or_default();
        let stored = format!("{} {page} {edit} {base}@{time} {text}", self.tag);
        let key = format!("{}#{page}", draft.place);
        self.storage.as_ref().is_some_and(|storage| storage.set_item(&key, &stored).is_ok())
    }

    fn remove(&mut self, draft: &Draft) {
        self.remove_where(|kept| kept.place == draft.place && kept.edit.page == draft.edit.page);
    }
}

pub fn clear(tag: &str) {
    for is_shared_computer in [true, false] {
        let shelf = DeviceShelf::new(tag, is_shared_computer);
        shelf.remove_where(|_| true);
        shelf.remove_notes();
    }
}

pub fn announce_leaving(tag: &str) {
    if let Some(storage) = storage() {
        let _ = storage.set_item(LEAVING, tag).and(storage.remove_item(LEAVING));
    }
}

pub fn on_leaving(tag: String, react: impl Fn() + 'static) {
    window_event_listener(ev::storage, move |event| {
        if event.key().as_deref() == Some(LEAVING) && event.new_value().as_ref() == Some(&tag) {
            react();
        }
    });
}
