use engine::access::Account;
use engine::studies::Study;
use leptos::prelude::*;

use super::switch;
use crate::web::Page;

/// A researcher's path through a study.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Design,
    Collect,
    Grade,
    Results,
}

impl Step {
    const ALL: [Self; 4] = [Self::Design, Self::Collect, Self::Grade, Self::Results];

    fn name(self) -> &'static str {
        match self {
            Self::Design => "Design",
            Self::Collect => "Collect",
            Self::Grade => "Grade",
            Self::Results => "Results",
        }
    }

    pub fn path(self, study: &str) -> String {
        format!("/studies/{study}/{}", self.name().to_lowercase())
    }

    pub fn links(study: &Study, current: Option<Self>) -> AnyView {
        let link = |step: Self| {
            view! {
                <li><a href=step.path(&study.name) aria-current=(Some(step) == current).then_some("page")>{step.name()}</a></li>
            }
        };
        view! {
            <nav class="path" aria-label=format!("Steps of {}", study.name)>
                <ol>{Self::ALL.map(link)}</ol>
            </nav>
        }
        .into_any()
    }
}

/// A page under the study's title and its path.
pub fn study_page<V: IntoView + 'static>(
    account: Account,
    study: &Study,
    step: Step,
    body: impl FnOnce() -> V + Send + 'static,
) -> Page {
    let study = study.clone();
    let title = format!("{} · {}", step.name(), study.definition.title);
    Page::new(title, move || (heading(&study, step), body().into_any())).for_staff(account)
}

fn heading(study: &Study, step: Step) -> AnyView {
    view! {
        <h1>{study.definition.title.clone()}</h1>
        {Step::links(study, Some(step))}
        {study.is_simulated.then(|| view! {
            <p class="notice warning">"This study is simulated. Its answers and scores are random draws, and say nothing about real people or models."</p>
        })}
    }
    .into_any()
}

/// The researcher's pages under Grade.
#[derive(Clone, Copy, PartialEq)]
pub enum GradeTab {
    Progress,
    Agreement,
    Judge,
}

impl GradeTab {
    pub fn path(self, study: &str) -> String {
        match self {
            Self::Progress => Step::Grade.path(study),
            Self::Agreement => format!("/studies/{study}/agreement"),
            Self::Judge => format!("/studies/{study}/judge"),
        }
    }

    pub fn page(
        self,
        account: Account,
        study: &Study,
        body: impl FnOnce(&Study) -> AnyView + Send + 'static,
    ) -> Page {
        let shown = study.clone();
        study_page(account, study, Step::Grade, move || (self.links(&shown.name), body(&shown)))
    }

    fn links(self, study: &str) -> AnyView {
        let tabs =
            [(Self::Progress, "Progress"), (Self::Agreement, "Agreement"), (Self::Judge, "Judge")];
        switch(
            "Grading",
            tabs.map(|(tab, name)| (tab.path(study), name.to_owned(), tab == self)).into(),
        )
    }
}

/// The researcher's pages under Collect.
#[derive(Clone, Copy, PartialEq)]
pub enum CollectTab {
    Overview,
    Recruiting,
    Import,
}

impl CollectTab {
    pub fn path(self, study: &str) -> String {
        match self {
            Self::Overview => Step::Collect.path(study),
            Self::Recruiting => format!("/studies/{study}/recruiting"),
            Self::Import => format!("/studies/{study}/import"),
        }
    }

    pub fn page(
        self,
        account: Account,
        study: &Study,
        body: impl FnOnce(&Study) -> AnyView + Send + 'static,
    ) -> Page {
        let shown = study.clone();
        study_page(account, study, Step::Collect, move || (self.links(&shown), body(&shown)))
    }

    fn links(self, study: &Study) -> AnyView {
        let tabs = [
            (Self::Overview, "Overview"),
            (Self::Recruiting, "Recruiting"),
            (Self::Import, "Import"),
        ];
        let tabs = tabs
            .into_iter()
            .filter(|(tab, _)| *tab != Self::Recruiting || !study.definition.asks_nothing());
        switch(
            "Collecting",
            tabs.map(|(tab, name)| (tab.path(&study.name), name.to_owned(), tab == self)).collect(),
        )
    }
}
