//! What is left once a person has finished, or the study has closed on them.

use engine::attempts::{self, Attempt, Debrief, Debriefed};
use engine::model::Stage;
use engine::recruiting::prolific;
use engine::token;
use leptos::prelude::*;

use super::visit::Visit;
use super::writing::version_fields;
use super::{Stop, closing, drawings};
use crate::components::{
    DrawnAnswer, Hidden, Markdown, QuestionText, Reference, Verbatim, count, fraction, link,
};
use crate::islands::KeeperRole;
use crate::web::{Html, Page, Reply, html};

pub async fn show(visit: Visit) -> Reply {
    let is_over =
        |attempt: &Attempt| attempt.stage == Stage::Finished || !attempt.accepts_answers();
    let Some(attempt) = visit.attempt().await?.filter(is_over) else { return visit.onward().await };
    let engine = &visit.app.engine;
    let debrief = attempts::debrief(engine, &attempt).await?;
    let is_finished = attempt.stage == Stage::Finished;
    let (title, opening) = match is_finished {
        true => ("Thank you", "You have finished."),
        false if attempt.is_out_of_time() => ("Your time is up", "What you had typed is saved."),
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
    let purpose = match attempt.will_be_debriefed()
        && !debrief.as_ref().is_some_and(|debrief| debrief.has_solutions)
    {
        true => " to see worked solutions once the study has closed",
        false => " if you may want to see this page again",
    };
    let (own_link, leave, afresh) =
        (visit.path(Stop::OwnLink), visit.path(Stop::Leave), visit.fresh_start(&attempt));
    let body = html! {
        <h1>{title}</h1>
        <p>{opening}<span data-tally>{tally}</span></p>
        {handing_in}
        {attempt.next_wave().map(|text| html! { <p class="notice">{text}</p> })}
        {prolific.map(|url| html! { <p><a class="button primary" href=url>"Return to Prolific"</a></p> })}
        {code.map(|code| html! {
            <section class="card code-card">
                <h2>"Your completion code"</h2>
                <p class="completion-code">{code}</p>
                <p class="hint">"Copy it now, and hand it in for credit. It shows that you took \
                    part, and holds nothing of what you wrote."</p>
            </section>
        })}
        <p>
            {link(own_link, "Keep your own link")}
            {purpose} ", or to withdraw your answers."
        </p>
    };
    let foot = html! {
        {debrief.map(|debrief| solutions(&visit, debrief))}
        <p class="ways-out">
            {link(leave, "Leave this computer")}
            {is_finished.then(|| link(afresh, "Start a quiz for a new person"))}
        </p>
    };
    let exit = attempt.completion_url().map(|_| prolific::ORIGIN);
    let page = visit.kept(&attempt, KeeperRole::Ending, Page::new(title, body));
    let page = page.followed_by(foot).may_lead_to(exit);
    visit.show(&attempt, if is_finished { page.finished() } else { page })
}

/// For someone whom the close has cut off.
fn hand_in(visit: &Visit, attempt: &Attempt) -> Html {
    html! {
        <form method="post" action=visit.path(Stop::Finish)>
            {version_fields(&visit.tag(), token::random_id(), &attempt.feedback())}
            <Hidden name="text" value=attempt.feedback().text />
            <Hidden name=closing::CUT_OFF value="yes" />
            {closing::aid_question(attempt)}
            <div class="actions"><button class="primary">"Finish with these answers"</button></div>
        </form>
    }
}

fn solutions(visit: &Visit, Debrief { text, questions, has_solutions, out_of }: Debrief) -> Html {
    let question = |(position, Debriefed { solved, answer, drawings, score, comments }): (
        u32,
        _,
    )| {
        let score = score.zip(out_of).map(|(score, out_of)| match score {
            Some(score) => format!("Your score: {} out of {}", fraction(score), fraction(out_of)),
            None => "Not graded yet".to_owned(),
        });
        html! {
            <section class="example">
                <h3>{format!("Question {position}")}</h3>
                <QuestionText prompt=&solved.prompt figure=&solved.figure options=&solved.options />
                <p class="eyebrow">"Your answer"</p>
                <Verbatim text=&answer />
                {(1..).zip(&drawings.0).map(|(number, hash)| html! { <DrawnAnswer address=drawings::address(visit, hash) number /> }).collect_view()}
                {score.map(|score| html! { <p><strong>{score}</strong></p> })}
                {comments.into_iter().map(|comment| html! { <p class="notice lines">"From a grader: " {comment}</p> }).collect_view()}
                {(!solved.solution.is_empty()).then(|| html! { <Reference title="Worked solution" text=&solved.solution /> })}
            </section>
        }
    };
    html! {
        <h2>{if has_solutions { "Worked solutions" } else { "Your scores" }}</h2>
        <Markdown source=&text />
        {(1..).zip(questions).map(question).collect_view()}
    }
}
