//! Sending a draft, and what the server's statuses mean.

use drafts::{Draft, Edit, Reply};
use web_sys::UrlSearchParams;

use super::Counts;
use crate::islands::browser;

/// The header of a save's reply. It is URL-encoded, with the two fields below.
pub const NEWS: &str = "grasp-news";
/// The closing time may have been set since the page was made.
pub const CLOSING_NOTICE: &str = "closing";
pub const READ_AS: &str = "read_as";

/// Why the server has given no verdict on a draft.
#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    Unreachable,
    DiskFull,
    ServerFault,
    Withdrawn,
}

impl Failure {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Unreachable => "The server cannot be reached.",
            Self::DiskFull => "The server’s disk is full: tell whoever runs it.",
            Self::ServerFault => "The server has a problem.",
            Self::Withdrawn => "These answers have been withdrawn.",
        }
    }
}

/// The address of the page that the draft was typed in.
pub fn page_of(draft: &Draft) -> &str {
    draft.place.trim_end_matches("/save")
}

/// The fields that say which version a text is, by their names in the form.
pub fn version_fields(edit: &Edit) -> [(&'static str, String); 4] {
    [
        ("page", edit.page.to_string()),
        ("edit", edit.edit.to_string()),
        ("base", edit.base.clone()),
        ("typed_at", edit.typed_at.map(|time| time.to_string()).unwrap_or_default()),
    ]
}

/// Gives the reply, and any news.
pub async fn send(
    tag: &str,
    draft: &Draft,
    counts: Option<Counts>,
) -> Result<(Reply, Option<UrlSearchParams>), Failure> {
    let form = UrlSearchParams::new().map_err(|_| Failure::Unreachable)?;
    form.append("attempt", tag);
    form.append("text", &draft.edit.text);
    for (name, value) in
        version_fields(&draft.edit).into_iter().chain(counts.into_iter().flat_map(Counts::fields))
    {
        form.append(name, &value);
    }
    let response = browser::request(&draft.place, Some(&form)).await.ok_or(Failure::Unreachable)?;
    let (status, body) = browser::read(&response).await.ok_or(Failure::Unreachable)?;
    let news = response.headers().get(NEWS).ok().flatten();
    let reply = match status {
        // Only the server's own 204 means that the text is committed.
        204 => Reply::Held,
        412 => Reply::Changed(body),
        423 => Reply::NotYours(body),
        413 => {
            Reply::Refused("This text is too long: the limit is 64 KB. Please shorten it.".into())
        }
        // A proxy's own page is no verdict.
        400 | 404 | 409 if !body.starts_with('<') => Reply::Refused(body),
        410 => return Err(Failure::Withdrawn),
        507 => return Err(Failure::DiskFull),
        _ => return Err(Failure::ServerFault),
    };
    Ok((reply, news.and_then(|news| UrlSearchParams::new_with_str(&news).ok())))
}

/// Whether a form that is sent now would get one of Grasp's own pages back.
pub async fn probe() -> Result<(), Failure> {
    match browser::fetch("/healthz", None).await {
        Some((200, body)) if body.trim() == "ok" => Ok(()),
        Some(_) => Err(Failure::ServerFault),
        None => Err(Failure::Unreachable),
    }
}
