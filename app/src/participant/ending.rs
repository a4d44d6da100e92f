//! What is left once a person has finished, or the study has closed on them.

use engine::attempts::{self, Attempt, Debrief, Stage};
use leptos::prelude::*;

use super::Visit;
use crate::components::{link, markdown, posed, reference, verbatim};
use crate::web::{Page, Reply};

/// `is_again` if they have opened their own link once more.
pub async fn show(visit: &Visit, attempt: &Attempt, is_again: bool) -> Reply {
    let debrief = attempts::debrief(&visit.app.engine, attempt).await?;
    let is_finished = attempt.stage == Stage::Finished;
    let (title, text) = match (is_finished, is_again) {
        (true, true) => {
            ("Already finished", "You have taken this quiz, and your answers are saved.")
        }
        (true, false) => ("Thank you", "You have finished, and your answers are saved."),
        (false, _) => (
            "This study is closed",
            "It is not taking answers at the moment. What you had written is saved.",
        ),
    };
    let (code, prolific) =
        (attempt.completion_code(), attempt.completion_url().filter(|_| is_finished));
    let is_debrief_due = attempt.will_be_debriefed() && debrief.is_none();
    let (own_link, afresh) = (visit.path("/own-link"), visit.fresh_start(attempt));
    let body = move || {
        view! {
            <h1>{title}</h1>
            <p>{text}</p>
            {prolific.map(|url| view! { <p><a class="button primary" href=url>"Return to Prolific"</a></p> })}
            {code.map(|code| view! {
                <section class="card code-card">
                    <h2>"Your completion code"</h2>
                    <p class="completion-code">{code}</p>
                    <p class="hint">"Hand this in for credit. It shows that you took part, and cannot be traced to your answers."</p>
                </section>
            })}
            <p>
                {link(own_link, "Keep your own link")}
                {if is_debrief_due { " to see worked solutions once the study has closed, or to withdraw your answers." } else { " if you may want to withdraw your answers later." }}
            </p>
            {debrief.map(solutions)}
            {is_finished.then(|| view! { <p class="muted">"Is someone else using this computer next? " {link(afresh, "Start a quiz for a new person")} "."</p> })}
        }
    };
    let page = Page::new(title, body);
    visit.show(attempt, if is_finished { page.finished() } else { page })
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
