//! Text that the server has not yet confirmed, kept on the device in case the tab closes.
//! A draft is stored under the address that saves it.

use web_sys::UrlSearchParams;

use super::browser::{self, storage};

#[derive(Clone)]
pub struct Draft {
    pub attempt: String,
    /// The page load and its count of edits, which order it against the saved text.
    pub version: (i64, i64),
    /// The fingerprint of the text that its page was served with.
    pub base: String,
    pub text: String,
}

impl Draft {
    pub fn load(url: &str) -> Option<Self> {
        let stored = storage()?.get_item(url).ok()??;
        let mut parts = stored.splitn(5, ' ');
        Some(Self {
            attempt: parts.next()?.to_owned(),
            version: (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?),
            base: parts.next()?.to_owned(),
            text: parts.next()?.to_owned(),
        })
    }

    /// Every draft of one attempt, with its address.
    pub fn all_of(attempt: &str) -> Vec<(String, Self)> {
        let Some(storage) = storage() else { return Vec::new() };
        let urls = (0..).map_while(|index| storage.key(index).ok()?);
        urls.filter_map(|url| {
            Self::load(&url).filter(|draft| draft.attempt == attempt).map(|draft| (url, draft))
        })
        .collect()
    }

    /// Whether the device took it: storage may be full or switched off.
    pub fn keep(&self, url: &str) -> bool {
        let Self { attempt, version: (page, edit), base, text } = self;
        storage().is_some_and(|storage| {
            storage.set_item(url, &format!("{attempt} {page} {edit} {base} {text}")).is_ok()
        })
    }

    /// The server's status and message. Once it has committed the text, the device's copy goes,
    /// unless that has changed in the meantime.
    pub async fn send(&self, url: &str) -> Option<(u16, String)> {
        let form = UrlSearchParams::new().ok()?;
        form.append("text", &self.text);
        form.append("attempt", &self.attempt);
        form.append("page", &self.version.0.to_string());
        form.append("edit", &self.version.1.to_string());
        form.append("base", &self.base);
        let outcome = browser::fetch(url, Some(&form)).await?;
        if outcome.0 == 204 && Self::load(url).is_some_and(|kept| kept.version == self.version) {
            Self::discard(url);
        }
        Some(outcome)
    }

    pub fn discard(url: &str) {
        if let Some(storage) = storage() {
            // A draft that lingers is older than the saved text, so it is never restored.
            let _ = storage.remove_item(url);
        }
    }
}
