use leptos::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

/// Shows only where it can work: browsers offer the clipboard on HTTPS and on localhost.
#[island]
pub fn CopyButton(text: String) -> impl IntoView {
    let label = RwSignal::new("");
    Effect::new(move || label.set(if window().is_secure_context() { "Copy" } else { "" }));
    let copy = move |_| {
        let writing = JsFuture::from(window().navigator().clipboard().write_text(&text));
        spawn_local(async move {
            label.set(if writing.await.is_ok() { "Copied" } else { "Not copied" })
        });
    };
    view! {
        <button type="button" hidden=move || label.get().is_empty() on:click=copy>
            {move || label.get()}
        </button>
    }
}
