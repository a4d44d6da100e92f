//! Looks after a student's text in the browser. The rules are those of the `drafts` crate; this
//! connects them to the page, the device's storage and the network.

mod boxes;
mod counts;
mod idling;
mod indentation;
mod saver;
mod shelf;
mod wire;

use drafts::{Draft, Rival};
use leptos::html;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

pub use counts::Counts;
pub use idling::IDLE_MINUTES;
use saver::Saver;
pub use wire::{CLOSING_NOTICE, NEWS, READ_AS};

const SAVED: &str = "Saved";

/// The attempt that a page belongs to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quiz {
    pub tag: String,
    /// Where the addresses of its pages begin.
    pub home: String,
    /// The page to show once this browser has let go of it.
    pub exit: String,
    pub is_shared_computer: bool,
    /// By the server's clock.
    pub now: i64,
    pub closing_notice: String,
    /// The first question that they can still go back to.
    pub first_open: i64,
    /// When their time is up, by the server's clock.
    pub deadline: Option<i64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TextBox {
    pub save_url: String,
    pub page: i64,
    pub base: String,
    pub saved_by: (i64, i64),
    /// `None` if nothing is to be counted.
    pub counts: Option<Counts>,
}

/// Whatever its role, a page sends the drafts that wait on the device.
#[derive(Clone, Serialize, Deserialize)]
pub enum KeeperRole {
    /// The children hold a `<textarea>`.
    Writing(TextBox),
    Step,
    /// Nothing can be changed any more, so text that came too late is shown, to be copied.
    Ending,
    /// The reader may be someone else.
    Silent,
}

#[derive(Clone, Copy)]
struct Signals {
    status: RwSignal<&'static str>,
    trouble: RwSignal<String>,
    closing_notice: RwSignal<String>,
    rival: RwSignal<Option<Rival>>,
    left_over: RwSignal<Vec<Draft>>,
    is_idle: RwSignal<bool>,
    time_left: RwSignal<String>,
}

/// The box stays uncontrolled, so whatever was typed before this code arrived is kept.
#[island]
pub fn Keeper(quiz: Quiz, role: KeeperRole, children: Children) -> impl IntoView {
    let root = NodeRef::<html::Div>::new();
    let signals = Signals {
        status: RwSignal::new(""),
        trouble: RwSignal::new(String::new()),
        closing_notice: RwSignal::new(quiz.closing_notice.clone()),
        rival: RwSignal::new(None),
        left_over: RwSignal::new(Vec::new()),
        is_idle: RwSignal::new(false),
        time_left: RwSignal::new(
            quiz.deadline.map(|end| time_left(end - quiz.now)).unwrap_or_default(),
        ),
    };
    let Signals { status, trouble, closing_notice, rival, left_over, is_idle, time_left } = signals;
    let (has_box, is_ending) =
        (matches!(role, KeeperRole::Writing(_)), matches!(role, KeeperRole::Ending));

    // Effects run only in the browser. Outside this one, anything thread-local would also be made
    // on the server, and panic when another of its threads dropped it.
    Effect::new(move || {
        if let Some(root) = root.get() {
            Saver::start(quiz.clone(), role.clone(), &root, signals);
        }
    });

    view! {
        <div class="keeper" node_ref=root on:keydown=indentation::keep_indentation>
            <p class="notice warning" role="status" hidden=move || closing_notice.get().is_empty()>
                {move || closing_notice.get()}
            </p>
            <p class="notice time-left" role="timer" hidden=move || time_left.get().is_empty()>{move || time_left.get()}</p>
            {children()}
            <p class="save-status" class:saved=move || status.get() == SAVED hidden=!has_box>{move || status.get()}</p>
            {move || rival.get().map(|rival| choice(rival.text().to_owned()))}
            {move || left_over.get().into_iter().map(|draft| unsent(draft, is_ending)).collect_view()}
            <p class="save-trouble" role="alert">{move || trouble.get()}</p>
            <p class="notice warning idle-warning" role="alert" hidden=move || !is_idle.get()>
                "Are you still there? In two minutes this computer forgets your quiz. Touch the page to stay."
            </p>
        </div>
    }
}

fn time_left(milliseconds: i64) -> String {
    match milliseconds / 1000 {
        ..=0 => "Your time is up.".into(),
        seconds @ ..120 => format!("You have {seconds} seconds left."),
        seconds => format!("You have {} minutes left.", seconds / 60),
    }
}

fn choice(text: String) -> impl IntoView {
    view! {
        <div class="notice warning other-version" role="alert">
            <p>"There is another version of this, from another tab or device. Which do you want?"</p>
            <div class="verbatim">{text}</div>
            <div class="actions">
                <button type="button" data-choice="theirs">"Use this version"</button>
                <button type="button" data-choice="mine">"Keep what is in the box"</button>
                <button type="button" data-choice="both">"Keep both"</button>
            </div>
        </div>
    }
}

fn unsent(draft: Draft, is_ending: bool) -> impl IntoView {
    let page = wire::page_of(&draft);
    let name = match page.rsplit('/').next() {
        Some("finish") | None => "the last page".to_owned(),
        Some(position) => format!("question {position}"),
    };
    let sequel = if is_ending {
        "It can no longer be added."
    } else {
        "You will be taken there before you finish."
    };
    view! {
        <div class="notice warning other-version" role="alert">
            <p>{format!("Some of what you typed on this device at {name} is not saved. {sequel}")}</p>
            <div hidden=!is_ending>
                <div class="verbatim">{if is_ending { draft.edit.text } else { String::new() }}</div>
                <button type="button" data-discard=draft.edit.page.to_string()>"Delete it from this device"</button>
            </div>
        </div>
    }
}

/// Clears the device of an attempt's drafts, and closes that attempt in the other tabs.
#[island]
pub fn Forget(tag: String) -> impl IntoView {
    Effect::new(move || {
        shelf::clear(&tag);
        shelf::announce_leaving(&tag);
    });
}
