use engine::token;
use leptos::prelude::*;

use super::text::escape;
use crate::web::{Fields, Html, ONCE, html, rendered};

/// The only way to make a `<textarea>`: Leptos does not escape that element's children.
#[component]
pub fn TextArea<'a>(
    name: &'a str,
    label: &'a str,
    text: &'a str,
    #[prop(optional)] is_code: bool,
    #[prop(default = 9)] rows: u8,
    /// The hotkey that leads into the box.
    #[prop(optional)]
    key: Option<char>,
    #[prop(optional)] hint: Option<&'a str>,
) -> Html {
    let (off_for_code, hint_id) = (is_code.then_some("off"), hint.map(|_| format!("hint-{name}")));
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
            inner_html=format!("\n{}", escape(text))
        ></textarea>
    };
    html! {
        <label for=name data-key=key>{label}</label>
        {text_box.attr("autocorrect", off_for_code)}
        {hint.map(|hint| view! { <p class="hint" id=hint_id>{hint}</p> })}
    }
}

#[component]
pub fn Field<'a>(
    name: &'a str,
    label: &'a str,
    /// The form as it was sent, whose value for this field is shown again.
    #[prop(optional)]
    typed: Option<&'a Fields>,
    /// Failing that.
    #[prop(optional, into)]
    value: String,
    #[prop(default = "text")] kind: &'a str,
    #[prop(optional, into)] hint: Option<String>,
    #[prop(optional)] required: bool,
    #[prop(default = "off")] autocomplete: &'a str,
    /// The id of some `Suggestions`.
    #[prop(optional)]
    list: Option<&'a str>,
    /// For when another form on the page has a field of this name.
    #[prop(default = name)]
    id: &'a str,
    /// Among a form's fields of this name, from 0.
    #[prop(optional)]
    place: usize,
) -> Html {
    let id = numbered(id, place);
    let (hint_id, id) = (hint.as_ref().map(|_| format!("hint-{id}")), format!("field-{id}"));
    let (kind, step) = if kind == "decimal" { ("number", Some("any")) } else { (kind, None) };
    html! {
        <div class="field">
            <label for=&id>{label}</label>
            <input
                id=&id
                name=name
                type=kind
                value=typed.and_then(|typed| typed.get(name)).unwrap_or(&value)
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
}

fn numbered(id: &str, place: usize) -> String {
    if place == 0 { id.to_owned() } else { format!("{id}-{}", place + 1) }
}

/// A radio button or a checkbox, as a whole row to tap.
#[component]
pub fn Choice<'a>(
    #[prop(default = "radio")] kind: &'a str,
    name: &'a str,
    #[prop(optional, into)] value: Option<String>,
    label: Html,
    #[prop(optional)] checked: bool,
    #[prop(optional)] required: bool,
) -> Html {
    html! {
        <label class="choice">
            <input type=kind name=name value=value checked=checked required=required />
            <span>{label}</span>
        </label>
    }
}

#[component]
pub fn Checkbox<'a>(
    name: &'a str,
    #[prop(into)] value: String,
    #[prop(into)] label: String,
    checked: bool,
) -> Html {
    html! {
        <label class="inline">
            <input type="checkbox" name=name value=value checked=checked />
            <span>{label}</span>
        </label>
    }
}

#[component]
pub fn Hidden<'a>(name: &'a str, #[prop(into)] value: String) -> Html {
    html! { <input type="hidden" name=name value=value /> }
}

#[component]
pub fn HiddenFields(fields: Fields) -> Html {
    rendered(fields.pairs().map(|(name, value)| html! { <Hidden name value /> }).collect_view())
}

/// Makes its form safe to send twice. Every form that posts has one, but for the steps of a quiz.
#[component]
pub fn Once() -> Html {
    html! { <Hidden name=ONCE value=token::new() /> }
}

#[component]
pub fn FileField<'a>(label: &'a str, accept: &'a str, hint: &'a str) -> Html {
    html! {
        <div class="field">
            <label for="field-file">{label}</label>
            <input id="field-file" name="file" type="file" accept=accept aria-describedby="hint-file" />
            <p class="hint" id="hint-file">{hint}</p>
        </div>
    }
}

/// Values for a `Field` to offer, each with a note that may be empty.
#[component]
pub fn Suggestions<'a>(id: &'a str, values: Vec<(String, String)>) -> Html {
    let option = |(value, note): (String, String)| view! { <option value=value>{note}</option> };
    html! { <datalist id=id>{values.into_iter().map(option).collect_view()}</datalist> }
}

#[component]
pub fn Select<'a>(
    name: &'a str,
    #[prop(into)] label: String,
    /// Values with their labels.
    options: Vec<(String, String)>,
    chosen: &'a str,
    /// The label of a first option with no value.
    #[prop(optional)]
    none: Option<&'a str>,
    /// Among a form's fields of this name, from 0.
    #[prop(optional)]
    place: usize,
) -> Html {
    let id = format!("field-{}", numbered(name, place));
    let options = none.map(|label| (String::new(), label.to_owned())).into_iter().chain(options);
    let option = |(value, label): (String, String)| {
        html! { <option value=&value selected={value == chosen}>{label}</option> }
    };
    html! {
        <div class="field">
            <label for=&id>{label}</label>
            <select id=&id name=name>{options.map(option).collect_view()}</select>
        </div>
    }
}

/// For a `Select` whose values are their own labels.
pub fn options(values: impl IntoIterator<Item = impl ToString>) -> Vec<(String, String)> {
    values.into_iter().map(|value| (value.to_string(), value.to_string())).collect()
}

/// A form that is only a button.
#[component]
pub fn ActionButton(
    #[prop(into)] to: String,
    #[prop(into)] label: String,
    #[prop(optional)] class: &'static str,
) -> Html {
    html! { <form method="post" action=to><Once /><button class=class>{label}</button></form> }
}
