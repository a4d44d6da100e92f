//! What is left once a person has finished, or the study has closed on them.

use engine::attempts::{self, Attempt, Debrief, Stage};
use engine::recruiting::prolific;
use engine::token;
use leptos::prelude::*;

use super::Visit;
use super::writing::version_fields;
use crate::components::{count, hidden, link, markdown, posed, reference, verbatim};
use crate::islands::Role;
use crate::web::{Page, Reply};

pub async fn show(visit: Visit) -> Reply {
    let is_over =
        |attempt: &Attempt| attempt.stage == Stage::Finished || !attempt.accepts_answers();
    let Some(attempt) = visit.attempt().await?.filter(is_over) else { return visit.onward().await };
    let engine = &visit.app.engine;
    let debrief = attempts::debrief(engine, &attempt).await?;
    let is_finished = attempt.stage == Stage::Finished;
    let (title, opening) = match is_finished {
        true => ("Thank you", "You have finished."),
        false => ("This study is closed", "It is not taking answers at the moment."),
    };
    let answered =
        attempt.question_count - attempts::unanswered(engine, &attempt).await?.len() as i64;
    let tally = (attempt.question_count > 0).then(|| {
        format!(
            " We have your answers to {answered} of {}.",
            count(attempt.question_count, "question")
        )
    });
    let handing_in = attempt.can_finish(engine.now()).then(|| hand_in(&visit, &attempt));
    let (code, prolific) =
        (attempt.completion_code(), attempt.completion_url().filter(|_| is_finished));
    let is_debrief_due = attempt.will_be_debriefed() && debrief.is_none();
    let (own_link, leave, afresh) =
        (visit.path("/own-link"), visit.path("/leave"), visit.fresh_start(&attempt));
    let body = move || {
        view! {
            <h1>{title}</h1>
            <p>{opening}<span data-tally>{tally}</span></p>
            {handing_in}
            {prolific.map(|url| view! { <p><a class="button primary" href=url>"Return to Prolific"</a></p> })}
            {code.map(|code| view! {
                <section class="card code-card">
                    <h2>"Your completion code"</h2>
                    <p class="completion-code">{code}</p>
                    <p class="hint">"Copy it now, and hand it in for credit. It shows that you took part, and holds nothing of what you wrote."</p>
                </section>
            })}
            <p>
                {link(own_link, "Keep your own link")}
                {if is_debrief_due { " to see worked solutions once the study has closed, or to withdraw your answers." } else { " if you may want to see this page again, or to withdraw your answers." }}
            </p>
        }
    };
    let foot = move || {
        view! {
            {debrief.map(solutions)}
            <p class="ways-out">
                {link(leave, "Leave this computer")}
                {is_finished.then(|| link(afresh, "Start a quiz for a new person"))}
            </p>
        }
        .into_any()
    };
    let exit = attempt.completion_url().map(|_| prolific::ORIGIN);
    let page = visit.kept(&attempt, Role::Ending, Page::new(title, body));
    let page = page.followed_by(foot).may_lead_to(exit);
    visit.show(&attempt, if is_finished { page.finished() } else { page })
}

/// For someone whom the close has cut off.
fn hand_in(visit: &Visit, attempt: &Attempt) -> AnyView {
    view! {
        <form method="post" action=visit.path("/finish") class="actions">
            {version_fields(&visit.tag(), token::random_id(), &attempt.feedback)}
            {hidden("text", &attempt.feedback.text)}
            <button class="primary">"Finish with these answers"</button>
        </form>
    }
    .into_any()
}

fn solutions(Debrief { text, questions }: Debrief) -> AnyView {
    let questions = (1..).zip(questions).map(|(position, (solved, answer)): (u32, _)| {
        view! {
            <section class="example">
                <h3>{format!("Question {position}")}</h3>
                {posed(&solved.prompt, solved.figure.as_ref())}
                <p class="eyebrow">"Your answer"</p>
                {verbatim(answer)}
                {reference("Worked solution", &solved.solution)}
            </section>
        }
    });
    view! { <h2>"Worked solutions"</h2> {markdown(&text)} {questions.collect_view()} }.into_any()
}
