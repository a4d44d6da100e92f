//! Each hypothesis's verdict, and the tests behind it.

use engine::results::{Finding, Results, Verdict};
use leptos::prelude::*;

use super::test_table::{TestTable, sentences};
use super::{address, provisional_mark};
use crate::components::{Badge, Step, link};
use app::web::{Html, html, paths, rendered};

/// A longer table is folded away.
const MOST_ROWS_SHOWN: usize = 24;

/// One line for each, which leads to its tests.
pub fn verdicts(results: &Results, findings: &[Finding]) -> Html {
    let tests = address(paths::Comparisons::to(&results.study.name), &results.view);
    let line = |finding: &Finding| {
        html! {
            <li>
                {verdict(finding)}
                <span>
                    <strong>{format!("{}. ", finding.id)}</strong>{finding.statement.as_str()} " "
                    <a class="muted" href=format!("{tests}#hypothesis-{}", finding.id)>{finding.counts()}</a>
                    {remedy(results, finding)}
                </span>
            </li>
        }
    };
    rendered((!findings.is_empty()).then(|| {
        html! { <ul class="verdicts" aria-label="Hypotheses">{findings.iter().map(line).collect_view()}</ul> }
    }))
}

/// A printed page cannot be unfolded, and has no links.
pub fn sections(results: &Results, findings: &[Finding], is_printed: bool) -> Html {
    let section = |finding: &Finding| {
        let (id, rows) = (&finding.id, Vec::from_iter(&finding.rows));
        let table = html! { <TestTable results label=format!("The tests of {id}") rows=&rows /> };
        let tests = match rows.len() {
            0 => Html::new(""),
            1..=MOST_ROWS_SHOWN => table,
            _ => {
                html! { <details open=is_printed><summary>{format!("The tests of {id}")}</summary>{table}</details> }
            }
        };
        html! {
            <h2 id=format!("hypothesis-{id}")>{format!("{id}. ")}<span class="lead">{finding.statement.as_str()}</span></h2>
            <p>{verdict(finding)} {finding.counts()} {(!is_printed).then(|| remedy(results, finding))}</p>
            {tests}
            {sentences(results, &format!("{id} in words"), &rows, &finding.gaps, is_printed)}
        }
    };
    rendered(findings.iter().map(section).collect_view())
}

fn verdict(finding: &Finding) -> Html {
    let tone = match finding.verdict() {
        Verdict::Supported => "good",
        Verdict::Contradicted => "error",
        Verdict::Mixed => "warning",
        Verdict::Unsettled => "",
    };
    html! {
        <span class="verdict"><Badge text=finding.headline() tone />{provisional_mark(finding.is_provisional())}</span>
    }
}

/// What the researcher could say that would give its tests a direction.
fn remedy(results: &Results, finding: &Finding) -> Option<Html> {
    let (path, text) = if finding.expects_nothing {
        (Step::Design.path(&results.study), "Say what you expect")
    } else if finding.needs_order {
        (paths::ShownPopulations::to(&results.study.name), "Say which models are newer")
    } else {
        return None;
    };
    Some(html! { " " {link(path, text)} })
}
