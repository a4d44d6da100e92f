use std::time::Duration;

use leptos::prelude::*;
use leptos::{ev, html};

use super::browser;

/// Browsers say when a departure begins, but not when it is called off.
const LONGEST_DEPARTURE: Duration = Duration::from_secs(30);

/// Replaces its children with the HTML at `url` each second, and reloads the page once that says
/// 205 Reset Content.
#[island]
pub fn Live(url: String, children: Children) -> impl IntoView {
    let root = NodeRef::<html::Div>::new();
    let is_stale = RwSignal::new(false);
    Effect::new(move || poll(url.clone(), root, is_stale, count_departures()));
    view! {
        <div node_ref=root>{children()}</div>
        <p class="save-trouble" role="alert">
            {move || if is_stale.get() { "The server is not answering, so these numbers may be old." } else { "" }}
        </p>
    }
}

/// How many clicks on links and buttons may still be waiting for their page.
fn count_departures() -> RwSignal<u32> {
    let departures = RwSignal::new(0);
    window_event_listener(ev::beforeunload, move |_| {
        *departures.write() += 1;
        set_timeout(move || *departures.write() -= 1, LONGEST_DEPARTURE);
    });
    departures
}

fn poll(
    url: String,
    root: NodeRef<html::Div>,
    is_stale: RwSignal<bool>,
    departures: RwSignal<u32>,
) {
    let refresh = async move {
        match (browser::fetch(&url, None).await, root.get_untracked()) {
            (Some((200, html)), Some(root)) => {
                root.set_inner_html(&html);
                is_stale.set(false);
            }
            // A reload would cancel the departure.
            (Some((205 | 401, _)), _) if departures.get_untracked() > 0 => {}
            (Some((205 | 401, _)), _) if window().location().reload().is_ok() => return,
            _ => is_stale.set(true),
        }
        poll(url, root, is_stale, departures);
    };
    set_timeout(move || wasm_bindgen_futures::spawn_local(refresh), Duration::from_secs(1));
}
