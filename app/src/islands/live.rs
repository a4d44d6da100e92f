use std::time::Duration;

use leptos::html;
use leptos::prelude::*;

use super::browser;

/// Replaces its children with the HTML at `url` each second, and reloads the page once that says
/// 205 Reset Content.
#[island]
pub fn Live(url: String, children: Children) -> impl IntoView {
    let root = NodeRef::<html::Div>::new();
    let is_stale = RwSignal::new(false);
    Effect::new(move || poll(url.clone(), root, is_stale));
    view! {
        <div node_ref=root>{children()}</div>
        <p class="save-trouble" role="alert">
            {move || if is_stale.get() { "The server is not answering, so these numbers may be old." } else { "" }}
        </p>
    }
}

fn poll(url: String, root: NodeRef<html::Div>, is_stale: RwSignal<bool>) {
    let refresh = async move {
        match (browser::fetch(&url, None).await, root.get_untracked()) {
            (Some((200, html)), Some(root)) => {
                root.set_inner_html(&html);
                is_stale.set(false);
            }
            (Some((205 | 401, _)), _) if window().location().reload().is_ok() => return,
            _ => is_stale.set(true),
        }
        poll(url, root, is_stale);
    };
    set_timeout(move || wasm_bindgen_futures::spawn_local(refresh), Duration::from_secs(1));
}
