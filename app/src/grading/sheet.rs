//! One answer with all that is needed to grade it. Every answer looks the same, whoever wrote it.

use engine::grading::{Duty, Flag, Sheet, Verdict};
use engine::quiz::Network;
use leptos::prelude::*;

use super::rubric_form::rubric_form;
use crate::components::{
    checker_note, grade_history, markdown, network_figure, posed, rendered_answer, verbatim_marking,
};

/// `entered` fills the form in, in place of the grader's earlier grade.
pub fn sheet_view(
    sheet: &Sheet,
    account_id: i64,
    entered: Option<Verdict>,
    is_undone: bool,
) -> AnyView {
    let item = &sheet.item;
    let level = sheet.study.definition.level_name(&item.level);
    view! {
        <article data-answer=sheet.blind_id data-revising=sheet.earlier.is_some() data-undone=is_undone>
            <header class="desk-title">
                <h1 tabindex="-1">{format!("Level {level}")}</h1>
                {(sheet.duty == Duty::Adjudicate).then(|| view! { <span class="badge">"Adjudication"</span> })}
                {sheet.study.is_simulated.then(|| view! { <span class="badge warning">"Simulated"</span> })}
            </header>
            <div class="desk">
                <section class="desk-question">
                    <h2>"Question " <span class="id">{item.question.clone()}</span></h2>
                    {posed(&item.prompt, item.figure.as_ref())}
                </section>
                <section class="desk-answer">
                    <h2>"Answer"</h2>
                    <div class="as-typed">{verbatim_marking(&sheet.text, &sheet.unread)}</div>
                    <div class="as-rendered">{rendered_answer(&sheet.text)}</div>
                    {if sheet.history.is_empty() { sheet.hint.as_ref().map(checker_note).into_any() } else { grades_so_far(sheet) }}
                    {sheet.flags.iter().map(flag_note).collect_view()}
                    {sheet.replies.iter().map(|reply| view! { <p class="notice lines"><strong>"The researcher’s reply to your flag: "</strong>{reply.clone()}</p> }).collect_view()}
                    {rubric_form(sheet, account_id, entered.or_else(|| sheet.earlier.clone()))}
                </section>
                <section class="desk-reference">
                    {sheet.offered.as_ref().map(offered_network)}
                    {guidance("Reference answer", &item.reference)}
                    {guidance("How to score", &item.notes)}
                </section>
            </div>
        </article>
    }
    .into_any()
}

fn guidance(title: &'static str, text: &str) -> AnyView {
    (!text.is_empty()).then(|| view! { <h2>{title}</h2> {markdown(text)} }).into_any()
}

fn grades_so_far(sheet: &Sheet) -> AnyView {
    view! { <h2>"Grades so far"</h2> {grade_history(&sheet.history)} }.into_any()
}

fn flag_note(flag: &Flag) -> AnyView {
    view! { <p class="notice warning lines"><strong>{format!("Flagged by {}. ", flag.grader)}</strong>{flag.comment.clone()}</p> }.into_any()
}

fn offered_network(network: &Network) -> AnyView {
    view! {
        <div class="offered">
            <h2>"The answer’s network, as it was read"</h2>
            <p>"Its true maximum flow is " <strong>{network.max_flow()}</strong> ". Check the drawing against the text."</p>
            {network_figure(network)}
        </div>
    }
    .into_any()
}
