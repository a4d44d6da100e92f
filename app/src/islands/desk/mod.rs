//! Grading without waiting. The server renders each sheet as a plain form; this keeps the next ones
//! loaded, swaps them in on a key, and sends the grades in the background.

mod clerk;
mod courier;
mod keys;
mod outbox;
mod tray;

pub use courier::Courier;

use leptos::html;
use leptos::prelude::*;

use super::browser::find;
use clerk::Clerk;
use outbox::Entry;

/// What the page says about the tray.
#[derive(Clone, Copy)]
struct DeskSignals {
    left: RwSignal<i64>,
    status: RwSignal<&'static str>,
    /// Why the server is not taking requests.
    trouble: RwSignal<&'static str>,
    refused: RwSignal<Vec<Entry>>,
    /// `ready`, `loading` or `finished`, for the style sheet. Empty until this code runs.
    state: RwSignal<&'static str>,
}

/// `base` is the queue's address. The children hold a `[data-slot]` with the first sheet in it.
#[island]
pub fn Desk(
    base: String,
    overview: String,
    account: i64,
    done: i64,
    left: i64,
    children: Children,
) -> impl IntoView {
    let root = NodeRef::<html::Div>::new();
    let signals = DeskSignals {
        left: RwSignal::new(left),
        status: RwSignal::new(""),
        trouble: RwSignal::new(""),
        refused: RwSignal::new(Vec::new()),
        state: RwSignal::new(""),
    };
    let (queue, links) = (base.clone(), base.clone());
    Effect::new(move || {
        let Some(slot) = root.get().and_then(|root| find(&root, "[data-slot]")) else { return };
        Clerk::start(queue.clone(), account, slot.into(), signals);
        keys::listen();
    });

    let (total, remaining) = (done + left, move || signals.left.get().max(0));
    let count =
        move || format!("{} answer{} left", remaining(), if remaining() == 1 { "" } else { "s" });
    let status = move || signals.status.get();
    view! {
        <div class="desk-frame" node_ref=root data-queue=base data-state=move || signals.state.get()>
            <div class="desk-count">
                <a href=overview>{count}</a>
                <progress value=move || (total - remaining()).max(0) max=total.max(1) aria-label="Your progress" />
                <span class="save-status" class:saved=move || status() == clerk::SAVED>{status}</span>
            </div>
            <div class="desk-trouble" role="alert">
                <p class="notice error" hidden=move || signals.trouble.get().is_empty()>
                    {move || signals.trouble.get()} " "
                    <button type="button" class="small" data-retry>"Try again now"</button>
                </p>
                {move || signals.refused.get().iter().map(|entry| refusal(&links, entry)).collect_view()}
            </div>
            {children()}
        </div>
    }
}

fn refusal(base: &str, entry: &Entry) -> impl IntoView + use<> {
    let comment =
        entry.form().and_then(|form| form.get("comment")).filter(|comment| !comment.is_empty());
    let comment =
        comment.map(|comment| format!(" Your comment was: “{comment}”")).unwrap_or_default();
    view! {
        <p class="notice error">
            {format!("A grade was not saved. {}{comment} ", entry.refusal)}
            <a href=format!("{base}/{}", entry.answer)>"Open that answer"</a> " "
            <button type="button" class="small" data-forget=entry.stamp.clone()>"Dismiss"</button>
        </p>
    }
}
