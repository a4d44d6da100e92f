//! One attempt, turn by turn.

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::attempts::transcript::{self, Sample, Transcript, Turn};
use engine::attempts::{self, AnswerState};
use engine::grading::Duty;
use engine::studies::Study;
use leptos::prelude::*;

use super::attempt_list::{respondent_name, stage_name};
use crate::components::{
    Field, Step, action_button, facts, fraction, grade_history, link, once, posed, reference,
    study_page, verbatim,
};
use crate::grading::queue_path;
use crate::web::{App, Fields, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, id)): Segments<(String, i64)>,
) -> Reply {
    let transcript = transcript::read(&app.engine, account.caller(), &study, id).await?;
    let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let shown = study.clone();
    study_page(account, &study, Step::Collect, move || page(&shown, transcript)).reply()
}

pub async fn set_exclusion(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, id)): Segments<(String, i64)>,
    fields: Fields,
) -> Reply {
    attempts::exclude_by_hand(&app.engine, account.caller(), &study, id, fields.get("reason"))
        .await?;
    go_to(&format!("/studies/{study}/attempts/{id}"))
}

fn exclusion(study: &Study, attempt_id: i64, reason: Option<String>) -> AnyView {
    let action = format!("/studies/{}/attempts/{attempt_id}/exclusion", study.name);
    match reason {
        Some(reason) => view! {
            <div class="notice warning">
                <p><strong>"Excluded by hand: "</strong>{reason}</p>
                {action_button(action, "Count it again", "small")}
            </div>
        }
        .into_any(),
        None => view! {
            <details>
                <summary>"Exclude this attempt from the results"</summary>
                <form class="one-line" method="post" action=action>
                    {once()}
                    <Field name="reason" label="Reason" required=true />
                    <button>"Exclude"</button>
                </form>
                <p class="hint">"Nothing is deleted, and the results say how many were excluded in this way."</p>
            </details>
        }
        .into_any(),
    }
}

fn page(study: &Study, transcript: Transcript) -> AnyView {
    let summary = &transcript.summary;
    let mut about = vec![
        ("Population".to_owned(), summary.population.clone().unwrap_or_default()),
        ("Form".to_owned(), summary.form.clone().unwrap_or_default()),
        ("State".to_owned(), stage_name(summary.stage).to_owned()),
        ("Study version".to_owned(), transcript.study_version.to_string()),
        ("Consent version".to_owned(), transcript.consent_version.unwrap_or_default()),
    ];
    about.extend(
        transcript.background.into_iter().map(|(id, answer)| (id.replace('_', " "), answer)),
    );
    about.extend(
        transcript
            .self_ratings
            .iter()
            .map(|(subject, step)| (format!("Self-rating, {subject}"), step.to_string())),
    );
    about.retain(|(_, value)| !value.is_empty());
    let is_model = transcript.run_id.is_some();
    let aside = |title: &'static str, text: String| view! { <section class="example"><h3>{title}</h3>{verbatim(text)}</section> };
    view! {
        <h2>{format!("Transcript: {}", respondent_name(summary))}</h2>
        {facts(about)}
        {transcript.run_id.map(|id| view! { <p>{link(format!("/runs/{id}"), format!("Back to run {id}"))}</p> })}
        {transcript.replay_of.map(|id| view! { <p>{link(format!("/studies/{}/attempts/{id}", study.name), "The person whose items these are")}</p> })}
        {exclusion(study, summary.id, transcript.exclusion_reason)}
        {transcript.system_prompt.map(|prompt| aside("System prompt", prompt))}
        {transcript.worked.iter().map(|item| view! {
            <section class="example"><h3>"Worked example"</h3>{posed(&item.prompt, item.figure.as_ref())}{reference("Solution", &item.reference)}</section>
        }).collect_view()}
        {transcript.turns.into_iter().map(|turn| turn_section(study, turn, is_model)).collect_view()}
        {(!transcript.feedback.is_empty()).then(|| aside("Feedback", transcript.feedback))}
    }
    .into_any()
}

fn turn_section(study: &Study, turn: Turn, is_model: bool) -> AnyView {
    let Turn { item, state, text, blind_id, score, history, samples } = turn;
    let is_vote = samples.len() > 1;
    let outcome = match score {
        Some(found) => format!("Score {}, by {}", fraction(found.score), found.source.word()),
        None if state.is_gradable() => "Not graded yet".to_owned(),
        None => state.word().replace('_', " "),
    };
    let is_cut_short = matches!(state, AnswerState::Truncated | AnswerState::Refused);
    let sent = is_model.then(|| view! { <details><summary>"As the model got it"</summary>{verbatim(item.text())}</details> });
    view! {
        <section class="example">
            <h3>{format!("Level {} ({})", study.definition.level_name(&item.level), item.question)}</h3>
            {posed(&item.prompt, item.figure.as_ref())}
            {sent}
            {state.is_gradable().then(|| verbatim(text))}
            {(!history.is_empty()).then(|| grade_history(&history))}
            <p>
                <span class="badge">{outcome}</span>
                {is_cut_short.then(|| view! { <span class="badge warning">{state.word()}</span> })}
                {state.is_gradable().then(|| link(format!("{}/{blind_id}", queue_path(&study.name, Duty::Adjudicate)), "Adjudicate this answer"))}
            </p>
            {is_vote.then(|| view! { <p class="muted">"The answer is the first sample with the most frequent value."</p> })}
            {(1..).zip(samples).map(|(number, sample)| call_details(sample, is_vote.then_some(number))).collect_view()}
        </section>
    }
    .into_any()
}

/// `number` is its place among several samples.
fn call_details(sample: Sample, number: Option<u32>) -> AnyView {
    let tokens = |count: Option<i64>, way: &str| count.map(|count| format!("{count} tokens {way}"));
    let seconds = format!("{:.1} s", sample.duration_ms as f64 / 1000.0);
    let parts = [
        sample.returned_model,
        tokens(sample.input_tokens, "in"),
        tokens(sample.output_tokens, "out"),
        tokens(sample.reasoning_tokens.filter(|&count| count > 0), "of those for reasoning"),
        Some(seconds),
    ];
    view! {
        {number.zip(sample.text).map(|(number, text)| view! {
            <details><summary>{format!("Sample {number}: {}", sample.vote.as_deref().unwrap_or("no value"))}</summary>{verbatim(text)}</details>
        })}
        {sample.error.map(|error| view! { <p class="notice error">{error}</p> })}
        {sample.reasoning.map(|text| view! { <details><summary>"Reasoning, which graders do not see"</summary>{verbatim(text)}</details> })}
        <p class="hint">{parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</p>
    }
    .into_any()
}
