//! Text that the server has not yet confirmed, kept on the device in case the tab closes.

use leptos::prelude::window;
use web_sys::Storage;

pub struct Draft {
    pub attempt: String,
    /// The page load and its count of edits, which order it against the saved text.
    pub version: (i64, i64),
    pub text: String,
}

impl Draft {
    pub fn load(key: &str) -> Option<Self> {
        let stored = storage()?.get_item(key).ok()??;
        let mut parts = stored.splitn(4, ' ');
        Some(Self {
            attempt: parts.next()?.to_owned(),
            version: (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?),
            text: parts.next()?.to_owned(),
        })
    }

    /// Whether the device took it: storage may be full or switched off.
    pub fn keep(&self, key: &str) -> bool {
        let Self { attempt, version: (page, edit), text } = self;
        storage().is_some_and(|storage| {
            storage.set_item(key, &format!("{attempt} {page} {edit} {text}")).is_ok()
        })
    }

    pub fn discard(key: &str) {
        if let Some(storage) = storage() {
            // A draft that lingers is older than the saved text, so it is never restored.
            let _ = storage.remove_item(key);
        }
    }
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
