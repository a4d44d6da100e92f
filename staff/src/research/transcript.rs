//! One attempt, turn by turn.

use engine::Word;
use engine::access::Permit;
use engine::attempts::transcript::{self, AttemptSummary, StoredCall, Transcript, Turn};
use engine::attempts::{self, ScriptLine};
use engine::model::{AnswerState, Duty, Study};
use leptos::prelude::*;

use super::attempt_list::{self, respondent_name, stage_name};
use crate::components::{
    ActionButton, Badge, Facts, Field, GradeHistory, Hidden, Notice, Once, QuestionText, Reference,
    Step, Verbatim, fraction, link,
};
use crate::grading::{drawn, queue_path};
use app::web::{Fields, Html, Reply, go_to, html, paths};

pub async fn show(permit: Permit, path: paths::OneAttempt) -> Reply {
    let transcript = transcript::read(&permit, path.attempt).await?;
    Step::Collect.page(&permit, body(&permit.study, &transcript)).reply()
}

pub async fn set_exclusion(permit: Permit, path: paths::Exclude, fields: Fields) -> Reply {
    attempts::exclude_by_hand(&permit, path.attempt, fields.get("reason")).await?;
    go_to(&paths::OneAttempt::to(path.study, path.attempt))
}

fn body(study: &Study, transcript: &Transcript) -> Html {
    let Transcript { summary, run_id, replay_of, feedback, .. } = transcript;
    let aside = |title: &str, text: &str| {
        html! { <section class="example"><h3>{title}</h3><Verbatim text /></section> }
    };
    let worked = transcript.worked.iter().map(|item| {
        html! {
            <section class="example">
                <h3>"Worked example"</h3>
                <QuestionText prompt=&item.prompt figure=&item.figure options=&item.choices />
                <Reference title="Solution" text=&item.reference />
            </section>
        }
    });
    let run = run_id.map(|id| link(paths::OneRun::to(id), format!("Back to run {id}")));
    let import = transcript
        .import_id
        .map(|id| link(paths::OneImport::to(&study.name, id), format!("From import {id}")));
    let person = replay_of
        .map(|id| link(paths::OneAttempt::to(&study.name, id), "The person whose items these are"));
    html! {
        <h2>{format!("Transcript: {}", respondent_name(summary))}</h2>
        {about(transcript)}
        {run.into_iter().chain(import).chain(person).map(|link| html! { <p>{link}</p> }).collect_view()}
        {summary.excluded_by_rule.as_ref().map(|reason| html! {
            <Notice tone="warning" text=format!("Excluded by a rule of the study: {reason}") />
        })}
        {exclusion(study, summary)}
        {transcript.system_prompt.as_ref().map(|prompt| aside("System prompt", prompt))}
        {worked.collect_view()}
        {transcript.turns.iter().map(|turn| turn_section(study, turn, transcript)).collect_view()}
        {(!feedback.is_empty()).then(|| aside("Feedback", feedback))}
    }
}

fn about(transcript: &Transcript) -> Html {
    let summary = &transcript.summary;
    let mut facts = vec![
        ("Population", summary.population.clone().unwrap_or_default()),
        ("Wave", summary.wave.clone().unwrap_or_default()),
        ("Flags", Vec::from_iter(summary.flags.iter().map(|flag| flag.words())).join("; ")),
        (
            "Used an aid",
            transcript.used_aid.map_or("", |used| if used { "Yes" } else { "No" }).to_owned(),
        ),
        ("Form", summary.form.clone().unwrap_or_default()),
        ("State", stage_name(summary.stage).to_owned()),
        ("Study version", transcript.study_version.to_string()),
        ("Consent version", transcript.consent_version.clone().unwrap_or_default()),
    ];
    let background =
        transcript.background.iter().map(|(id, answer)| (id.replace('_', " "), answer.clone()));
    let ratings = transcript
        .self_ratings
        .iter()
        .map(|(subject, step)| (format!("Self-rating, {subject}"), step.to_string()));
    let own: Vec<(String, String)> = background.chain(ratings).collect();
    facts.extend(own.iter().map(|(name, value)| (name.as_str(), value.clone())));
    facts.retain(|(_, value)| !value.is_empty());
    html! { <Facts facts /> }
}

fn exclusion(study: &Study, summary: &AttemptSummary) -> Html {
    let to = paths::Exclude::to(&study.name, summary.id);
    let erasing = html! {
        <form method="post" action=paths::Delete::to(&study.name)>
            <Once />
            <Hidden name="attempt" value=summary.id.to_string() />
            <button class="link">"Erase this respondent for good…"</button>
        </form>
    };
    match summary.exclusion_reason.as_deref() {
        Some(reason) => html! {
            <div class="notice warning">
                <p><strong>{attempt_list::exclusion(summary)} ": "</strong>{reason}</p>
                <div class="actions"><ActionButton to label="Count it again" class="small" /> {erasing}</div>
            </div>
        },
        None => html! {
            <details>
                <summary>"Exclude this attempt from the results, or erase it"</summary>
                <form class="one-line" method="post" action=to>
                    <Once />
                    <Field name="reason" label="Reason" required=true />
                    <button>"Exclude"</button>
                </form>
                <p class="hint">"Excluding deletes nothing, and the results say how many were excluded in this way."</p>
                {erasing}
            </details>
        },
    }
}

fn how_it_was_written(Turn { spent_ms, pasted, away_ms, .. }: &Turn) -> Option<Html> {
    let seconds = |milliseconds: u32| (milliseconds + 500) / 1000;
    let counts = match pasted.zip(*away_ms) {
        Some((pasted, away_ms)) => {
            format!("{} s away from the page; characters pasted: {pasted}", seconds(away_ms))
        }
        None => "pasting and time away were not counted".to_owned(),
    };
    (*spent_ms > 0).then(|| html! { <p class="hint">{format!("{} s at this question; {counts}.", seconds(*spent_ms))}</p> })
}

fn turn_section(study: &Study, turn: &Turn, transcript: &Transcript) -> Html {
    let Turn { item, state, text, drawings, blind_id, score, history, samples, .. } = turn;
    let is_vote = samples.len() > 1;
    let outcome = match score {
        Some(found) => format!("Score {}, by {}", fraction(found.score), found.source.word()),
        None if state.is_gradable() && !item.is_scored() => "Not scored".to_owned(),
        None if state.is_gradable() => "Not graded yet".to_owned(),
        None => state.word().replace('_', " "),
    };
    let desk = format!("{}/{blind_id}", queue_path(study, Duty::Adjudicate));
    let calls =
        (1..).zip(samples).map(|(number, sample)| call_details(sample, is_vote.then_some(number)));
    let heading = match item.is_scored() {
        true => format!("Level {} ({})", study.definition.level_name(&item.level), item.question),
        false => item.question.clone(),
    };
    let sent = ScriptLine::asking(item, transcript.has_pictures);
    let as_sent = if sent.picture.is_some() {
        "As the model got it, after the picture"
    } else {
        "As the model got it"
    };
    html! {
        <section class="example">
            <h3>{heading}</h3>
            <QuestionText prompt=&item.prompt figure=&item.figure options=&item.choices />
            {transcript.run_id.map(|_| folded(as_sent, &sent.text))}
            {state.is_gradable().then(|| html! { <Verbatim text /> })}
            {drawn(study, drawings)}
            {how_it_was_written(turn)}
            {(!history.is_empty()).then(|| html! { <GradeHistory history /> })}
            <p>
                <Badge text=outcome />
                <Badge when=matches!(state, AnswerState::Truncated | AnswerState::Refused)
                    text=state.word() tone="warning" />
                {(state.is_gradable() && item.is_scored()).then(|| link(desk, "Adjudicate this answer"))}
            </p>
            {is_vote.then(|| html! {
                <p class="muted">"The answer is the first sample with the most frequent value."</p>
            })}
            {calls.collect_view()}
        </section>
    }
}

/// `number` is its place among several samples.
fn call_details(sample: &StoredCall, number: Option<u32>) -> Html {
    let tokens = |count: Option<i64>, way: &str| count.map(|count| format!("{count} tokens {way}"));
    let parts = [
        sample.returned_model.clone(),
        tokens(sample.input_tokens, "in"),
        tokens(sample.output_tokens, "out"),
        tokens(sample.reasoning_tokens.filter(|&count| count > 0), "of those for reasoning"),
        Some(format!("{:.1} s", sample.duration_ms as f64 / 1000.0)),
    ];
    let vote = sample.vote.as_deref().unwrap_or("no value");
    html! {
        {number.zip(sample.text.as_ref()).map(|(number, text)| folded(&format!("Sample {number}: {vote}"), text))}
        <Notice tone="error" text=sample.error.clone().unwrap_or_default() />
        {sample.reasoning.as_ref().map(|text| folded("Reasoning, which graders do not see", text))}
        <p class="hint">{Vec::from_iter(parts.into_iter().flatten()).join(" · ")}</p>
    }
}

fn folded(title: &str, text: &str) -> Html {
    html! { <details><summary>{title}</summary><Verbatim text /></details> }
}
