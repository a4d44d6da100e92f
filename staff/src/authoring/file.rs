//! The study as TOML.

use engine::access::Permit;
use engine::{Error, authoring, studies};
use leptos::prelude::*;

use super::earlier::{self, Saving};
use super::{VersioningNote, saved};
use crate::components::{Hidden, Once, Step, TextArea, link};
use crate::files::attachment;
use app::web::{Html, Problem, Reply, Upload, html, paths, rendered};

/// How many lines are quoted on each side of a faulty one.
const CONTEXT: usize = 2;
const LONGEST_QUOTE: usize = 200;

pub async fn download(permit: Permit) -> Reply {
    attachment(
        &format!("{}.toml", permit.study.name),
        "application/toml",
        studies::source(&permit).await?,
    )
}

pub async fn show(permit: Permit) -> Reply {
    page(&permit, None, Ok(None)).await
}

pub async fn save(permit: Permit, Upload { fields, .. }: Upload) -> Reply {
    let source = fields.text("source");
    let revision = authoring::edit_file(&permit, source, fields.text("base")).await;
    match earlier::save(revision, &fields).await {
        Ok(Saving::Saved(study)) => saved(&study),
        Ok(Saving::Asks(questions)) => page(&permit, Some(source), Ok(Some(questions))).await,
        Err(error) => page(&permit.renewed().await?, Some(source), Err(error)).await,
    }
}

/// `outcome` is why what was `typed` is not saved: an error, or questions to answer first.
async fn page(
    permit: &Permit,
    typed: Option<&str>,
    outcome: engine::Result<Option<Html>>,
) -> Reply {
    let (study, (stored, base)) = (&permit.study, authoring::open_file(permit).await?);
    let (text, error) = (typed.unwrap_or(&stored), outcome.as_ref().err().cloned());
    let quote = match error {
        Some(Error::InStudyFile { line, .. }) => Some(quote(text, line)),
        _ => None,
    };
    let problem = error.map(Problem::from);
    let body = html! {
        <h2>"The study file"</h2>
        {problem.as_ref().map(|Problem { message, .. }| html! {
            <div class="notice error" role="alert"><p>{format!("Not saved: {message}")}</p>{quote}</div>
        })}
        <form method="post" action=paths::EditFile::to(&study.name) enctype="multipart/form-data" class="source">
            <Once />
            <Hidden name="base" value=base />
            {outcome.ok().flatten()}
            <TextArea name="source" label="TOML" text is_code=true rows=32
                hint="The manual’s page on study files describes each field. Images, and the items that scripts have made, are kept but not shown." />
            <div class="actions">
                <button class="primary">"Save"</button>
                <a class="button" href=Step::Design.path(study)>"Cancel"</a>
                {link(paths::DownloadFile::to(&study.name), "Download the saved file")}
            </div>
            <VersioningNote />
        </form>
    };
    Step::Design.page(permit, body).status_of(&problem).reply()
}

/// A text box has no line numbers.
fn quote(source: &str, faulty: usize) -> Html {
    let near =
        (1_usize..).zip(source.lines()).filter(|(number, _)| number.abs_diff(faulty) <= CONTEXT);
    let lines = near.map(|(number, line)| {
        let text = format!("{number:>4}  {line:.LONGEST_QUOTE$}\n");
        if number == faulty {
            html! { <strong>{text}</strong> }
        } else {
            rendered(text)
        }
    });
    html! { <pre class="quoted" tabindex="0">{lines.collect_view()}</pre> }
}
