//! Starting a model judge, and how far it agrees with people.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use engine::access::Permit;
use engine::agreement::{self, JudgeAgreement};
use engine::calling::{Limits, Prices};
use engine::grading;
use engine::judging::{self, Judging, NewJudging};
use engine::llm::ROOMY_LIMIT;
use engine::model::Study;
use engine::results::{self, View};
use leptos::prelude::*;
use serde::Deserialize;

use super::agreement::{MEASURES, measure_cells, notes, with_interval};
use super::model_choice::{ModelChoice, price_fields, silence_field};
use super::results::judged::corrected_means;
use super::run_progress::spent;
use crate::components::{
    ActionButton, Choice, Field, Notice, Once, ProblemNotice, Select, Tab, Table, options, or_dash,
    row, thousands,
};
use app::islands::Live;
use app::web::{
    Fields, Form, Html, Problem, Query, Reply, Sent, fragment, go_to, html, island, paths, rendered,
};

const LIMITS: [&str; 5] =
    ["max_tokens", "silence_limit", "input_price", "output_price", "spending_cap"];

#[derive(Deserialize)]
struct JudgeForm {
    #[serde(default)]
    model: String,
    max_tokens: Option<u32>,
    input_price: Option<f64>,
    output_price: Option<f64>,
    spending_cap: Option<f64>,
    silence_limit: Option<u64>,
    #[serde(default)]
    may_send_answers: Sent,
}

#[derive(Deserialize)]
pub struct Counting {
    judge: Option<String>,
}

pub async fn show(permit: Permit, Query(query): Query<Fields>) -> Reply {
    page(&permit, &query, None).await
}

pub async fn start(permit: Permit, typed: Fields) -> Reply {
    match async { judging::start(&permit, read_judging(&typed).await?).await }.await {
        Ok(_) => go_to(&Tab::Judge.path(&permit.study)),
        Err(error) => page(&permit, &typed, Some(error.into())).await,
    }
}

async fn read_judging(typed: &Fields) -> engine::Result<NewJudging> {
    let form: JudgeForm = typed.read().await?;
    let JudgeForm { model, max_tokens, spending_cap, silence_limit, .. } = form;
    let prices = Prices::given(form.input_price, form.output_price)?;
    Ok(NewJudging {
        model,
        provider: typed.tidied().read().await?,
        max_tokens,
        limits: Limits { prices, spending_cap, silence_limit, calls_per_minute: None },
        may_send_answers: form.may_send_answers.0,
    })
}

pub async fn stop(permit: Permit) -> Reply {
    judging::stop(&permit).await?;
    go_to(&Tab::Judge.path(&permit.study))
}

pub async fn set_counting(permit: Permit, form: Form<Counting>) -> Reply {
    grading::set_counted_judge(&permit, form.value?.judge.as_deref()).await?;
    go_to(&Tab::Judge.path(&permit.study))
}

pub async fn live_progress(permit: Permit) -> Reply {
    match judging::list(&permit).await?.iter().find(|judging| judging.waiting > 0) {
        Some(judging) => fragment(meter(judging)),
        None => Ok(StatusCode::RESET_CONTENT.into_response()),
    }
}

async fn page(permit: &Permit, typed: &Fields, problem: Option<Problem>) -> Reply {
    let (study, judgings) = (&permit.study, judging::list(permit).await?);
    let mut so_far = None;
    if !judgings.is_empty() {
        let against_people = against_people(study, &agreement::agreement(permit).await?.judges);
        so_far = Some((passes(&judgings), against_people, counting(study, &judgings)));
    }
    let control = match judgings.iter().find(|judging| judging.waiting > 0) {
        Some(judging) => {
            let (url, meter) = (paths::JudgeProgress::to(&study.name), meter(judging));
            html! {
                {island(|| html! { <Live url>{meter}</Live> })}
                <ActionButton to=paths::StopJudge::to(&study.name) label="Stop" />
            }
        }
        None => form(study, &ModelChoice::load(permit).await?, typed),
    };
    let mut corrected = None;
    if study.counted_judge.is_some() {
        corrected =
            Some(results::results(permit, View::default()).await?.compute(corrected_means).await?);
    }
    let body = html! {
        {corrected}
        <h2>"A model as judge"</h2>
        <p class="muted">
            "A model scores each answer that no checker has settled, from the rubric and the reference answer, "
            "and gives its reason. Graders never see its grades, and they count only once people have graded a sample."
        </p>
        <ProblemNotice problem=&problem />
        {control}
        {so_far}
    };
    Tab::Judge.page(permit, body).status_of(&problem).reply()
}

fn form(study: &Study, choice: &ModelChoice, typed: &Fields) -> Html {
    let here = Tab::Judge.path(study);
    let warning = format!(
        "Students’ answers will be sent to {}{}. Check that your consent text and your institution allow that.",
        choice.addresses(),
        if choice.takes_base_url { ", or to the base URL if you give one" } else { "" },
    );
    html! {
        <form class="card narrow-card" method="post" action=&here>
            <Once />
            {choice.fields(typed, 0)}
            {choice.suggestions()}
            {choice.takes_base_url.then(|| html! { <Field name="base_url" label="Base URL (optional)" typed /> })}
            <details open=LIMITS.iter().any(|name| !typed.text(name).is_empty())>
                <summary>"Limits and cost"</summary>
                <div class="pair">
                    <Field name="max_tokens" label="Token limit" kind="number" typed
                        hint=format!("With its reasoning. Empty: {}.", thousands(ROOMY_LIMIT.into())) />
                    {silence_field(typed)}
                    {price_fields(typed, 0)}
                    <Field name="spending_cap" label="Spending cap" kind="decimal" typed hint="For this pass. It needs prices." />
                </div>
            </details>
            <Notice tone="warning" text=warning />
            <Choice kind="checkbox" name="may_send_answers" required=true
                label=rendered("The answers may be sent to this provider") />
            <div class="actions"><button class="primary">"Start the judge"</button></div>
        </form>
    }
}

fn meter(judging: &Judging) -> Html {
    let done = judging.graded + judging.unusable;
    let all = done + judging.waiting;
    html! {
        <p>{format!("{} has been asked about {done} of {all} answers.", judging.model)}</p>
        <progress value=done max=all aria-label="Answers judged"></progress>
        {judging.held_up_by.as_ref().map(|text| html! { <p class="notice">{text.as_str()}</p> })}
    }
}

fn passes(judgings: &[Judging]) -> Html {
    let pass_row = |Judging { model, route, graded, unusable, limits, tokens, .. }: &Judging| {
        let cost = or_dash(limits.prices, |prices| spent(prices.of(*tokens), limits.spending_cap));
        row(
            model.as_str(),
            [route.base_url.clone(), graded.to_string(), unusable.to_string(), cost],
        )
    };
    let newest = &judgings[0];
    let stopped = newest.stop_reason.as_ref().map(|reason| {
        format!("The judge stopped early. {reason} Start it again to go on from there.")
    });
    let failed = newest.last_problem.as_ref().map(|problem| {
        format!(
            "The last call that gave no grade: {problem} Starting the judge again retries these."
        )
    });
    html! {
        <h2>"So far"</h2>
        <Notice tone="warning" text=stopped.unwrap_or_default() />
        <Table label="Passes of the judge" columns=&["Model", "Provider", "Graded", "No grade", "Spent"]
            rows=judgings.iter().map(pass_row).collect() />
        {failed.map(|text| html! { <p class="hint">{text}</p> })}
    }
}

fn against_people(study: &Study, rows: &[JudgeAgreement]) -> Html {
    let population_row = |found: &JudgeAgreement| {
        let cells = [found.judge.clone()].into_iter().chain(measure_cells(&found.measures));
        row(study.label(&found.population), cells.chain([with_interval(found.leniency)]))
    };
    let columns = [&["Population", "Judge"], &MEASURES[..], &["Leniency (95% interval)"]].concat();
    rendered((!rows.is_empty()).then(|| html! {
        <h2>"Against people"</h2>
        <p class="muted">
            "On the answers that people have graded too. Leniency is the judge’s score minus theirs. "
            "If it differs between populations, the judge would tilt a comparison of them."
        </p>
        <Table label="The judge against people" columns=&columns rows=rows.iter().map(population_row).collect() />
        {notes(rows.iter().map(|found| &found.measures))}
    }))
}

fn counting(study: &Study, judgings: &[Judging]) -> Html {
    let state = match &study.counted_judge {
        Some(judge) => format!(
            "Where an answer has no other grade, that of {judge} counts, as corrected by a sample that people grade."
        ),
        None => "No judge’s grades are in the results.".to_owned(),
    };
    let models = BTreeSet::from_iter(judgings.iter().map(|judging| &judging.model));
    html! {
        <h2>"In the results"</h2>
        <p>{state}</p>
        <form class="one-line" method="post" action=paths::CountJudge::to(&study.name)>
            <Once />
            <Select name="judge" label="The judge that counts where there is no other grade" none="None"
                options=options(models) chosen=study.counted_judge.as_deref().unwrap_or_default() />
            <button>"Set the judge"</button>
        </form>
    }
}
