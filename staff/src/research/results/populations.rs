//! The populations' labels and order, and which models are newer.

use engine::access::Permit;
use engine::model::Study;
use engine::quiz::analysis::Populations;
use engine::results::{self, Kind, View};
use engine::{Error, authoring};
use leptos::prelude::*;

use crate::components::{Field, Hidden, Once, ProblemNotice, Step};
use app::web::{Fields, Html, Problem, Reply, go_to, html, paths};

pub async fn show(permit: Permit) -> Reply {
    page(&permit, &Fields::default(), None).await
}

pub async fn save(permit: Permit, typed: Fields) -> Reply {
    let saving =
        async { authoring::set_populations(&permit, &read(&typed)?, typed.text("base")).await };
    match saving.await {
        Ok(study) => go_to(&Step::Results.path(&study)),
        Err(error) => page(&permit, &typed, Some(error.into())).await,
    }
}

/// Each field's name ends in its population's.
fn read(typed: &Fields) -> engine::Result<Populations> {
    let filled = |prefix: &'static str| {
        let own = typed
            .pairs()
            .filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value.trim())));
        own.filter(|(_, value)| !value.is_empty())
    };
    let ordered = |prefix| {
        let mut places = Vec::new();
        for (name, text) in filled(prefix) {
            let unreadable =
                |_| Error::Invalid(format!("“{text}”, for {name}, is not a whole number."));
            let place: u32 = text.parse().map_err(unreadable)?;
            if let Some((_, other)) = places.iter().find(|(taken, _)| *taken == place) {
                return Err(Error::Invalid(format!(
                    "{other} and {name} both have the number {place}. Give each its own."
                )));
            }
            places.push((place, name.to_owned()));
        }
        places.sort();
        Ok(places.into_iter().map(|(_, name)| name).collect())
    };
    Ok(Populations {
        order: ordered("place.")?,
        models: ordered("age.")?,
        labels: filled("label.").map(|(name, label)| (name.to_owned(), label.to_owned())).collect(),
    })
}

async fn page(permit: &Permit, typed: &Fields, problem: Option<Problem>) -> Reply {
    let (study, results) = (&permit.study, results::results(permit, View::default()).await?);
    let present = results.roster.iter().filter(|member| !member.is_group);
    let mut names = Vec::from_iter(present.map(|member| (member.name.clone(), member.kind)));
    // The study file may name some that have yet to answer.
    let Populations { order, labels, models } = &study.definition.populations;
    for name in order.iter().chain(models).chain(labels.keys()).map(|name| study.population(name)) {
        if names.iter().all(|(other, _)| *other != name) {
            names.push((name, Kind::Unknown));
        }
    }
    let body = html! {
        <h2>"Order and labels"</h2>
        <p class="muted">
            "These hold in every figure and printed table. Those with no place follow the others, people before models. "
            "Number the models from the oldest, which is 1, to test whether newer ones score higher."
        </p>
        <ProblemNotice problem=&problem />
        {names.is_empty().then(|| html! { <p>"The populations appear here once someone has answered."</p> })}
        <form method="post" action=paths::ShownPopulations::to(&study.name)>
            <Once />
            <Hidden name="base" value=authoring::populations_base(study) />
            {names.iter().enumerate().map(|(index, (name, kind))| fields(study, index, name, *kind, typed)).collect_view()}
            <div class="actions">
                <button class="primary">"Save"</button>
                <a href=Step::Results.path(study)>"Back to the results"</a>
            </div>
        </form>
    };
    Step::Results.page(permit, body).status_of(&problem).reply()
}

fn fields(study: &Study, index: usize, name: &str, kind: Kind, typed: &Fields) -> Html {
    let Populations { order, labels, models } = &study.definition.populations;
    let label = labels
        .iter()
        .find(|(named, _)| study.population(named) == name)
        .map(|(_, label)| label.clone());
    let number = |list| study.place_of(name, list).map(|place| (place + 1).to_string());
    let field = |prefix: &str, label: &str, kind: &str, value: Option<String>| {
        let (name, id) = (format!("{prefix}.{name}"), format!("{prefix}-{index}"));
        html! { <Field name=&name id=&id label kind typed value=value.unwrap_or_default() /> }
    };
    html! {
        <fieldset class="population">
            <legend>{name}</legend>
            {field("label", "Label", "text", label)}
            {field("place", "Place", "number", number(order))}
            {(kind != Kind::People).then(|| field("age", "Oldest first", "number", number(models)))}
        </fieldset>
    }
}
