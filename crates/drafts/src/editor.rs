//! What one page does with its own text, and with the drafts that it finds on the device.

use crate::{Edit, fingerprint};

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Which answer it is for.
    pub place: String,
    pub edit: Edit,
}

/// The device's store of one attempt's drafts, which all its tabs share. It has one draft for each
/// page load, so no tab writes over another's.
pub trait Shelf {
    fn drafts(&self) -> Vec<Draft>;
    /// Whether the device took it.
    fn put(&mut self, draft: &Draft) -> bool;
    fn remove(&mut self, draft: &Draft);
}

/// What the server said of a text box when it made the page.
pub struct Served {
    pub place: String,
    pub page: i64,
    /// The fingerprint of the saved text.
    pub base: String,
    /// The page load and the edit that wrote the saved text.
    pub saved_by: (i64, i64),
}

/// The server's answer to a draft. Without one, the draft is simply sent again.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    Held,
    /// It has this other text, which the draft's author has not seen.
    Changed(String),
    /// It will not take the draft, for this reason.
    Refused(String),
    /// The browser now holds another attempt or none, so anyone may have typed the draft.
    NotYours(String),
}

/// Another version of the text in the box.
#[derive(Debug, Clone, PartialEq)]
pub enum Rival {
    OnServer(String),
    OnDevice(Draft),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Choice {
    Mine,
    Theirs,
    Both,
}

pub struct Editor<S> {
    shelf: S,
    text_box: Option<TextBox>,
    /// Sending these again would get the same reply.
    turned_down: Vec<(Draft, Reply)>,
    is_kept: bool,
}

struct TextBox {
    draft: Draft,
    is_saved: bool,
    last_typed_at: Option<i64>,
}

impl Draft {
    fn is(&self, other: &Self) -> bool {
        self.place == other.place
            && (self.edit.page, self.edit.edit) == (other.edit.page, other.edit.edit)
    }
}

impl Rival {
    pub fn text(&self) -> &str {
        match self {
            Self::OnServer(text) => text,
            Self::OnDevice(draft) => &draft.edit.text,
        }
    }
}

impl<S: Shelf> Editor<S> {
    /// For a page with nothing to write in, which still sends what waits.
    pub fn without_box(shelf: S) -> Self {
        Self { shelf, text_box: None, turned_down: Vec::new(), is_kept: true }
    }

    /// `shown` is what the box holds, which may have been typed before this code ran.
    pub fn with_box(shelf: S, served: Served, shown: String, now: i64) -> Self {
        let is_saved = fingerprint(&shown) == served.base;
        let edit = Edit {
            text: shown.clone(),
            page: served.page,
            base: served.base.clone(),
            ..Edit::default()
        };
        let draft = Draft { place: served.place.clone(), edit };
        let mut editor = Self {
            text_box: Some(TextBox { draft, is_saved, last_typed_at: None }),
            ..Self::without_box(shelf)
        };
        if !is_saved {
            editor.typed(shown, now);
        }
        for found in editor.others_here() {
            editor.take_up(found, &served);
        }
        editor
    }

    /// A draft that was typed over some other version stays where it is, as a rival.
    fn take_up(&mut self, found: Draft, served: &Served) {
        let (saved_page, saved_edit) = served.saved_by;
        let wrote_saved = found.edit.page == saved_page;
        if fingerprint(&found.edit.text) == served.base
            || wrote_saved && found.edit.edit <= saved_edit
        {
            return self.shelf.remove(&found);
        }
        let follows_saved = wrote_saved || found.edit.base == served.base;
        // The server hands text back in the box when it cannot save it.
        let is_in_box = self.text() == Some(&found.edit.text);
        if is_in_box || follows_saved && self.unsent().is_none() {
            self.change(found.edit.text.clone(), found.edit.typed_at);
            if self.is_kept {
                self.shelf.remove(&found);
            }
        }
    }

    /// What the box should hold.
    pub fn text(&self) -> Option<&str> {
        self.own().map(|own| own.edit.text.as_str())
    }

    /// The box's text, with the version that it was typed over.
    pub fn own(&self) -> Option<&Draft> {
        self.text_box.as_ref().map(|text_box| &text_box.draft)
    }

    /// The same, unless the server holds it.
    pub fn unsent(&self) -> Option<&Draft> {
        self.text_box.as_ref().filter(|text_box| !text_box.is_saved).map(|text_box| &text_box.draft)
    }

    /// Whether closing the page would leave nothing on the device.
    pub fn is_settled(&self) -> bool {
        self.unsent().is_none() && self.shelf.drafts().is_empty()
    }

    /// Whether the device holds the box's latest text.
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    pub fn typed(&mut self, text: String, now: i64) {
        self.change(text, Some(now));
    }

    fn change(&mut self, text: String, time: Option<i64>) {
        let Some(TextBox { draft, is_saved, last_typed_at }) = &mut self.text_box else { return };
        *last_typed_at = time;
        // Someone who is offline does not hear of the close, and must not lose all by typing on.
        let typed_at = if *is_saved { time } else { draft.edit.typed_at.or(time) };
        draft.edit = Edit { text, typed_at, edit: draft.edit.edit + 1, ..draft.edit.clone() };
        *is_saved = false;
        self.is_kept = self.shelf.put(draft);
    }

    /// The box's text comes first. Each draft goes with the version that it was typed over.
    pub fn next_to_send(&self) -> Option<Draft> {
        let elsewhere = self.shelf.drafts().into_iter().filter(|draft| !self.is_here(draft));
        let mut waiting = self.unsent().cloned().into_iter().chain(elsewhere);
        waiting.find(|draft| self.reply_to(draft).is_none())
    }

    pub fn answered(&mut self, sent: &Draft, reply: Reply) {
        let is_own = self.own().is_some_and(|own| own.edit.page == sent.edit.page);
        if is_own {
            self.turned_down.retain(|(draft, _)| draft.edit.page != sent.edit.page);
        }
        match reply {
            Reply::Held if is_own => self.own_was_saved(sent),
            Reply::Held => self.remove_if_unchanged(sent),
            Reply::NotYours(_) if is_own => {
                self.forget_base();
                self.turned_down.push((sent.clone(), reply));
            }
            _ => self.turned_down.push((sent.clone(), reply)),
        }
    }

    fn own_was_saved(&mut self, sent: &Draft) {
        let Some(TextBox { draft, is_saved, last_typed_at }) = &mut self.text_box else { return };
        (draft.edit.base, draft.edit.typed_at) = (fingerprint(&sent.edit.text), *last_typed_at);
        *is_saved = draft.is(sent);
        if *is_saved {
            self.shelf.remove(draft);
        } else {
            self.is_kept = self.shelf.put(draft);
        }
        for twin in self.others_here().iter().filter(|other| other.edit.text == sent.edit.text) {
            self.shelf.remove(twin);
        }
    }

    /// Makes the box's text a draft that follows no version, so that it can only ever be offered.
    fn forget_base(&mut self) {
        let Some(TextBox { draft, .. }) = &mut self.text_box else { return };
        self.shelf.remove(draft);
        let page = -draft.edit.page;
        let edit = Edit { page, base: String::new(), ..draft.edit.clone() };
        self.is_kept = self.shelf.put(&Draft { place: draft.place.clone(), edit });
    }

    /// Why the server did not take the box's text.
    pub fn refusal(&self) -> Option<&str> {
        match self.reply_to(self.unsent()?)? {
            Reply::Refused(reason) | Reply::NotYours(reason) => Some(reason),
            Reply::Held | Reply::Changed(_) => None,
        }
    }

    /// The next version that the person must choose for or against.
    pub fn rival(&self) -> Option<Rival> {
        let own = self.own()?;
        let on_server = self.turned_down.iter().find_map(|(draft, reply)| match reply {
            Reply::Changed(text) if draft.edit.page == own.edit.page => Some(text.clone()),
            _ => None,
        });
        on_server.map(Rival::OnServer).or_else(|| {
            let mut others = self.others_here().into_iter();
            others.find(|other| other.edit.text != own.edit.text).map(Rival::OnDevice)
        })
    }

    /// `rival` is the one that the person was shown.
    pub fn choose(&mut self, rival: &Rival, choice: Choice, now: i64) {
        let Some(TextBox { draft, .. }) = &mut self.text_box else { return };
        let (mine, theirs) = (draft.edit.text.as_str(), rival.text());
        let text = match choice {
            Choice::Mine => mine.to_owned(),
            Choice::Theirs => theirs.to_owned(),
            Choice::Both => format!("{mine}\n\n{theirs}"),
        };
        if let Rival::OnServer(theirs) = rival {
            draft.edit.base = fingerprint(theirs);
            self.turned_down.retain(|(other, _)| other.edit.page != draft.edit.page);
        }
        self.typed(text, now);
        if let Rival::OnDevice(other) = rival {
            self.remove_if_unchanged(other);
        }
    }

    /// Drafts of other answers that the server did not take. They stay until their author decides.
    pub fn left_over(&self) -> Vec<Draft> {
        let elsewhere = self.shelf.drafts().into_iter().filter(|draft| !self.is_here(draft));
        elsewhere.filter(|draft| self.reply_to(draft).is_some()).collect()
    }

    /// For a draft that its author has seen and given up.
    pub fn discard(&mut self, draft: &Draft) {
        self.remove_if_unchanged(draft);
    }

    fn reply_to(&self, draft: &Draft) -> Option<&Reply> {
        self.turned_down.iter().find(|(sent, _)| sent.is(draft)).map(|(_, reply)| reply)
    }

    /// Its tab may still be open, and typed in.
    fn remove_if_unchanged(&mut self, draft: &Draft) {
        if self.shelf.drafts().iter().any(|kept| kept.is(draft)) {
            self.shelf.remove(draft);
        }
    }

    fn is_here(&self, draft: &Draft) -> bool {
        self.own().is_some_and(|own| own.place == draft.place)
    }

    /// Other page loads' drafts of this page's answer.
    fn others_here(&self) -> Vec<Draft> {
        let own_page = self.own().map(|own| own.edit.page);
        let mut drafts = self.shelf.drafts();
        drafts.retain(|draft| self.is_here(draft) && Some(draft.edit.page) != own_page);
        drafts
    }
}
