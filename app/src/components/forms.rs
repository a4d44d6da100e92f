use engine::token;
use leptos::prelude::*;

use super::text::escape;
use crate::web::ONCE;

/// The only way to make a `<textarea>`: Leptos does not escape that element's children.
#[component]
pub fn TextArea(
    name: &'static str,
    #[prop(into)] label: String,
    text: String,
    #[prop(optional)] is_code: bool,
    #[prop(default = 9)] rows: u8,
    /// The hotkey that leads into the box.
    #[prop(optional)]
    key: Option<char>,
    #[prop(optional, into)] hint: Option<String>,
) -> impl IntoView {
    let off_for_code = is_code.then_some("off");
    let hint_id = hint.is_some().then(|| format!("hint-{name}"));
    let text_box = view! {
        <textarea
            id=name
            name=name
            class=is_code.then_some("code")
            rows=rows
            // The style sheet tells an empty box by its placeholder.
            placeholder=" "
            spellcheck=is_code.then_some("false")
            autocapitalize=off_for_code
            wrap=off_for_code
            aria-describedby=hint_id.clone()
            // Parsers drop a first newline, so one is added to protect the text's own.
            inner_html=format!("\n{}", escape(&text))
        ></textarea>
    };
    view! {
        <label for=name data-key=key>{label}</label>
        {text_box.attr("autocorrect", off_for_code)}
        {hint.map(|hint| view! { <p class="hint" id=hint_id.clone()>{hint}</p> })}
    }
    .into_any()
}

#[component]
pub fn Field(
    #[prop(into)] name: String,
    #[prop(into)] label: String,
    #[prop(optional, into)] value: String,
    #[prop(default = "text")] kind: &'static str,
    #[prop(optional, into)] hint: Option<String>,
    #[prop(optional)] required: bool,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] step: Option<&'static str>,
    /// The id of some `suggestions`.
    #[prop(optional)]
    list: Option<&'static str>,
    /// For when another form on the page has a field of this name.
    #[prop(optional)]
    id: Option<&'static str>,
) -> impl IntoView {
    let hint_id = hint.is_some().then(|| format!("hint-{}", id.unwrap_or(&name)));
    let id = format!("field-{}", id.unwrap_or(&name));
    view! {
        <div class="field">
            <label for=id.clone()>{label}</label>
            <input
                id=id
                name=name
                type=kind
                value=value
                required=required
                autocomplete=autocomplete
                min=(kind == "number").then_some("0")
                step=step
                list=list
                aria-describedby=hint_id.clone()
            />
            {hint.map(|hint| view! { <p class="hint" id=hint_id.clone()>{hint}</p> })}
        </div>
    }
    .into_any()
}

/// One radio button of a group, as a whole row to tap.
pub fn choice(name: &str, value: &str, label: &str, is_chosen: bool, required: bool) -> AnyView {
    view! {
        <label class="choice">
            <input type="radio" name=name.to_owned() value=value.to_owned() checked=is_chosen required=required />
            <span>{label.to_owned()}</span>
        </label>
    }
    .into_any()
}

pub fn checkbox(name: &str, value: &str, label: &str, is_checked: bool) -> AnyView {
    view! {
        <label class="inline">
            <input type="checkbox" name=name.to_owned() value=value.to_owned() checked=is_checked />
            <span>{label.to_owned()}</span>
        </label>
    }
    .into_any()
}

/// A checkbox with a sentence, as a whole row to tap.
pub fn tick(
    name: &'static str,
    title: &'static str,
    detail: &'static str,
    is_checked: bool,
) -> AnyView {
    view! {
        <label class="choice">
            <input type="checkbox" name=name checked=is_checked />
            <span><strong>{title}</strong>" "<span class="muted">{detail}</span></span>
        </label>
    }
    .into_any()
}

pub fn hidden(name: &str, value: impl Into<String>) -> AnyView {
    view! { <input type="hidden" name=name.to_owned() value=value.into() /> }.into_any()
}

/// Makes its form safe to send twice. Every form that posts has one, but for the steps of a quiz.
pub fn once() -> AnyView {
    hidden(ONCE, token::new())
}

pub fn file_field(label: &'static str, accept: &'static str, hint: &'static str) -> AnyView {
    view! {
        <div class="field">
            <label for="field-file">{label}</label>
            <input id="field-file" name="file" type="file" accept=accept aria-describedby="hint-file" />
            <p class="hint" id="hint-file">{hint}</p>
        </div>
    }
    .into_any()
}

/// Values for a `Field` to offer, each with any note on it.
pub fn suggestions(id: &'static str, values: Vec<(String, Option<String>)>) -> AnyView {
    let option = |(value, note): (String, Option<String>)| view! { <option value=value>{note.unwrap_or_default()}</option> };
    view! { <datalist id=id>{values.into_iter().map(option).collect_view()}</datalist> }.into_any()
}

/// `options` are values with their labels.
pub fn select(name: &str, label: &str, options: Vec<(String, String)>, chosen: &str) -> AnyView {
    let id = format!("field-{name}");
    let option = |(value, label): (String, String)| {
        let is_chosen = value == chosen;
        view! { <option value=value selected=is_chosen>{label}</option> }
    };
    view! {
        <div class="field">
            <label for=id.clone()>{label.to_owned()}</label>
            <select id=id name=name.to_owned()>{options.into_iter().map(option).collect_view()}</select>
        </div>
    }
    .into_any()
}

/// A form that is only a button.
pub fn action_button(action: String, label: impl Into<String>, class: &'static str) -> AnyView {
    view! {
        <form method="post" action=action>
            {once()}
            <button class=class>{label.into()}</button>
        </form>
    }
    .into_any()
}
