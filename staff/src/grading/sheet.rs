//! One answer with all that is needed to grade it. Every answer looks the same, whoever wrote it.

use engine::access::Seat;
use engine::grading::{Assessment, Flag, Sheet};
use engine::model::{AccountId, Drawings, Duty, Study};
use engine::quiz::Network;
use engine::quiz::checkers::Verdict;
use leptos::prelude::*;

use super::rubric_form::rubric_form;
use crate::components::{
    Badge, DrawnAnswer, GradeHistory, Markdown, NetworkFigure, QuestionText, RenderedAnswer,
    Verbatim, fraction, or_dash,
};
use app::web::{Html, Reply, html, jpeg, paths, rendered};

/// `entered` fills the form in, in place of the grader's earlier grade.
pub fn sheet_view(
    sheet: &Sheet,
    account: AccountId,
    entered: Option<Assessment>,
    is_undone: bool,
) -> Html {
    let item = &sheet.item;
    let grades = match &sheet.history[..] {
        [] => sheet.hint.as_ref().map(checker_note),
        history => Some(html! { <h2>"Grades so far"</h2> <GradeHistory history /> }),
    };
    let flag = |flag: &Flag| {
        note("notice warning lines", &format!("Flagged by {}. ", flag.grader), &flag.comment)
    };
    let reply =
        |reply: &String| note("notice lines", "The researcher’s reply to the flag: ", reply);
    let outdated = sheet.outdated.as_ref().map(|grade| {
        let opening =
            format!("Under an earlier rubric or key you gave {}. ", or_dash(grade.score, fraction));
        note("notice lines", &opening, &grade.comment)
    });
    let adjudicated = sheet.adjudicated.filter(|_| sheet.duty == Duty::Grade).map(|score| {
        let opening =
            format!("A researcher gave {} under an earlier rubric or key. ", fraction(score));
        note("notice warning", &opening, "Your grade would replace theirs.")
    });
    html! {
        <article data-answer=sheet.blind_id.0 data-revising=sheet.earlier.is_some() data-undone=is_undone>
            <header class="desk-title">
                <h1 tabindex="-1">{format!("Level {}", sheet.study.definition.level_name(&item.level))}</h1>
                <Badge when={sheet.duty == Duty::Adjudicate} text="Adjudication" />
                <Badge when=sheet.study.is_simulated tone="warning" text="Simulated" />
            </header>
            <div class="desk">
                <section class="desk-question">
                    <h2>"Question " <span class="id">{item.question.as_str()}</span></h2>
                    <QuestionText prompt=&item.prompt figure=&item.figure options=&item.choices />
                </section>
                <section class="desk-answer">
                    <h2>"Answer"</h2>
                    <div class="as-typed"><Verbatim text=&sheet.text unread=&sheet.unread /></div>
                    <div class="as-rendered"><RenderedAnswer text=&sheet.text /></div>
                    {drawn(&sheet.study, &sheet.drawings)}
                    {grades} {outdated} {adjudicated}
                    {sheet.flags.iter().map(flag).chain(sheet.replies.iter().map(reply)).collect_view()}
                    {rubric_form(sheet, account, entered.or_else(|| sheet.earlier.clone()))}
                </section>
                <section class="desk-reference">
                    {sheet.offered.as_ref().map(offered_network)}
                    {guidance("Reference answer", &item.reference)}
                    {guidance("How to score", &item.notes)}
                </section>
            </div>
        </article>
    }
}

pub async fn drawing(seat: Seat, path: paths::Drawing) -> Reply {
    jpeg(engine::attempts::drawings::to_grade(&seat, &path.hash).await?)
}

pub fn drawn(study: &Study, drawings: &Drawings) -> Html {
    let picture = |(number, hash): (u32, &String)| {
        html! { <DrawnAnswer address=paths::Drawing::to(&study.name, hash) number /> }
    };
    rendered((1..).zip(&drawings.0).map(picture).collect_view())
}

fn guidance(title: &str, source: &str) -> Option<Html> {
    (!source.is_empty()).then(|| html! { <h2>{title}</h2> <Markdown source /> })
}

fn note(class: &str, opening: &str, text: &str) -> Html {
    html! { <p class=class><strong>{opening}</strong>{text}</p> }
}

fn checker_note(verdict: &Verdict) -> Html {
    let opening = match verdict.score.map(fraction) {
        Some(score) if verdict.is_certain => format!("The checker is certain of {score}: "),
        Some(score) => format!("The checker suggests {score}: "),
        None => "The checker cannot tell: ".to_owned(),
    };
    note("notice checker-note", &opening, &verdict.reason)
}

fn offered_network(network: &Network) -> Html {
    html! {
        <div class="offered">
            <h2>"The answer’s network, as it was read"</h2>
            <p>
                "Its true maximum flow is " <strong>{network.max_flow()}</strong>
                ". Check the drawing against the text."
            </p>
            <NetworkFigure network />
        </div>
    }
}
