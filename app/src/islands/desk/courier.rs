//! Sends the grades that a closed desk has left on this device.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::outbox::Outbox;
use crate::islands::browser::{find_in_page, storage};

const RETRY_AFTER: Duration = Duration::from_secs(5);

/// On every staff page. It shows one of the notices that are beside it, by their `data-courier`.
#[island]
pub fn Courier(account: i64) -> impl IntoView {
    Effect::new(move || spawn_local(deliver(account)));
}

async fn deliver(account: i64) {
    let (mut has_sent, mut is_stuck) = (false, false);
    for queue in queues(account) {
        let outbox = Outbox::new(&queue, account);
        while let Some(entry) = outbox.first_unsent() {
            let status = outbox.send(&entry).await;
            has_sent |= status == Some(204);
            if outbox.first_unsent().is_some_and(|next| next.stamp == entry.stamp) {
                is_stuck = true;
                break;
            }
        }
        if let Some(refused) = outbox.entries().iter().find(|entry| !entry.refusal.is_empty()) {
            let link = find_in_page("[data-courier=refused] a");
            let _ =
                link.map(|link| link.set_attribute("href", &format!("{queue}/{}", refused.answer)));
            show("refused", true);
            if refused.is_gone() {
                outbox.forget(&refused.stamp);
                show("refused", false);
            }
        }
    }
    if has_sent {
        show("sent", true);
    }
    show("stuck", is_stuck);
    if is_stuck {
        set_timeout(move || spawn_local(deliver(account)), RETRY_AFTER);
    }
}

/// Without the one whose desk is open here, which sends its own.
fn queues(account: i64) -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    let open = find_in_page("[data-queue]").and_then(|desk| desk.get_attribute("data-queue"));
    let ending = format!("#{account}");
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let queues = keys.filter_map(|key| Some(key.strip_suffix(&ending)?.to_owned()));
    queues.filter(|queue| queue.starts_with("/studies/") && Some(queue) != open.as_ref()).collect()
}

fn show(notice: &str, is_shown: bool) {
    if let Some(notice) = find_in_page(&format!("[data-courier={notice}]")) {
        notice.set_hidden(!is_shown);
    }
}
