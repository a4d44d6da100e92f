//! The frame round a researcher's pages.

use engine::access::Permit;
use engine::model::Study;
use engine::{Word, erasing};
use leptos::prelude::*;
use strum::{IntoStaticStr, VariantArray};

use super::Notice;
use app::web::{Html, Page, html, paths};

/// A researcher's path through a study.
#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
pub enum Step {
    Design,
    Collect,
    Grade,
    Results,
}

/// The pages under Collect, and then those under Grade.
#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
pub enum Tab {
    Overview,
    Recruiting,
    Import,
    Records,
    Progress,
    Agreement,
    Judge,
}

impl Step {
    pub fn path(self, study: &Study) -> String {
        match self {
            Self::Design => paths::Design::to(&study.name),
            Self::Collect => paths::Collect::to(&study.name),
            Self::Grade => paths::Grading::to(&study.name),
            Self::Results => paths::Scores::to(&study.name),
        }
    }

    pub fn links(study: &Study, current: Option<Self>) -> Html {
        let link = |&step: &Self| {
            let mark = (Some(step) == current).then_some("page");
            html! { <li><a href=step.path(study) aria-current=mark>{step.word()}</a></li> }
        };
        html! {
            <nav class="path" aria-label=format!("Steps of {}", study.name)>
                <ol>{Self::ALL.iter().map(link).collect_view()}</ol>
            </nav>
        }
    }

    /// Under the study's title and its path.
    pub fn page(self, Permit { study, account, .. }: &Permit, body: Html) -> Page {
        let title = study.definition.title.as_str();
        let simulated = "This study is simulated. Its answers and scores are random draws, and say \
            nothing about real people or models.";
        let body = html! {
            <h1>{title}</h1>
            {Self::links(study, Some(self))}
            <Notice when=study.is_simulated tone="warning" text=simulated />
            {erasing::upcoming(study).map(|time| html! {
                <p class="notice warning">
                    {format!("The participants’ data will be erased on {}. ", study.recruiting.readable(time))}
                    "Export what you need before then. "
                    <a href=Tab::Records.path(study)>"Change the date"</a>
                </p>
            })}
            {body}
        };
        Page::new(format!("{} · {title}", self.word()), body).for_staff(account)
    }
}

impl Tab {
    pub fn path(self, study: &Study) -> String {
        match self {
            Self::Overview => paths::Collect::to(&study.name),
            Self::Recruiting => paths::Recruit::to(&study.name),
            Self::Import => paths::ImportTable::to(&study.name),
            Self::Records => paths::Records::to(&study.name),
            Self::Progress => paths::Grading::to(&study.name),
            Self::Agreement => paths::GradersAgreement::to(&study.name),
            Self::Judge => paths::Judge::to(&study.name),
        }
    }

    pub fn page(self, permit: &Permit, body: Html) -> Page {
        let (step, label, tabs) = match self {
            Self::Overview | Self::Recruiting | Self::Import | Self::Records => {
                (Step::Collect, "Collecting", &Self::ALL[..4])
            }
            _ => (Step::Grade, "Grading", &Self::ALL[4..]),
        };
        let is_shown =
            |tab: &&Self| **tab != Self::Recruiting || !permit.study.definition.asks_nothing();
        let option = |&tab: &Self| (tab.path(&permit.study), tab.word(), tab == self);
        let options = tabs.iter().filter(is_shown).map(option).collect();
        step.page(permit, html! { <Switch label options /> {body} })
    }
}

/// Links to sibling pages. Each is an address, a name and whether it is the present one.
#[component]
pub fn Switch<'a>(label: &'a str, options: Vec<(String, &'a str, bool)>) -> Html {
    let option = |(href, name, is_current): (String, &str, bool)| {
        html! { <a href=href aria-current=is_current.then_some("true")>{name}</a> }
    };
    html! { <nav class="switch" aria-label=label>{options.into_iter().map(option).collect_view()}</nav> }
}
