//! The figures, on the page and as files.

use engine::Word;
use engine::results::{Drawing, FigureFormat, Results};
use leptos::prelude::*;

use super::{Looking, address};
use crate::components::{LinkButton, Table, row};
use crate::files::attachment;
use app::web::{Html, Problem, Reply, html, paths, rendered};

pub async fn show(looking: Looking) -> Reply {
    let figures = looking.results.compute(|results| all_figures(results, true)).await?;
    looking.page(paths::Figures::to(&looking.results.study.name), || figures)
}

/// The file is such as `means.pdf`.
pub async fn download(
    looking: Looking,
    paths::FigureFile { study, file }: paths::FigureFile,
) -> Reply {
    let (name, format) = file.split_once('.').ok_or_else(Problem::no_such_page)?;
    let (name, format) = (name.to_owned(), format.parse()?);
    let media_type = match format {
        FigureFormat::Svg => "image/svg+xml",
        FigureFormat::Png => "image/png",
        FigureFormat::Pdf => "application/pdf",
    };
    let bytes = looking.results.compute(move |results| results.chart_file(&name, format)).await??;
    attachment(&format!("{study}-{file}"), media_type, bytes)
}

pub fn all_figures(results: &Results, has_links: bool) -> Html {
    let figure =
        |(name, drawing): (String, Drawing)| figure_view(results, &name, drawing, has_links);
    rendered(results.charts().into_iter().map(figure).collect_view())
}

pub fn figure_view(results: &Results, name: &str, drawing: Drawing, has_links: bool) -> Html {
    let figure = match drawing {
        Drawing::Drawn(figure) => figure,
        Drawing::Empty { title, reason } => {
            return html! { <h2>{title}</h2> <p class="muted">{reason}</p> };
        }
        Drawing::Absent => return Html::new(""),
    };
    let (title, numbers) = (figure.title.as_str(), figure.table());
    let file = |format: &FigureFormat| {
        let path = paths::FigureFile::to(&results.study.name, format!("{name}.{}", format.word()));
        let text = &format.word().to_uppercase();
        html! { <LinkButton href=address(path, &results.view) text label=format!("{title} as {text}") /> }
    };
    let columns = Vec::from_iter(numbers.columns.iter().map(AsRef::as_ref));
    let rows = numbers.rows.into_iter().map(|mut cells| row(cells.remove(0), cells)).collect();
    html! {
        <div class="figure-title">
            <h2>{title}</h2>
            {has_links.then(|| FigureFormat::ALL.iter().map(file).collect_view())}
        </div>
        <figure class="chart">
            {figure.narrow_svg().filter(|_| has_links).map(|svg| html! { <div class="narrow-chart" inner_html=svg></div> })}
            <div class="scrolls" role="region" aria-label=format!("{title}, as a chart") tabindex="0"
                inner_html=figure.inline_svg()></div>
            <figcaption>{figure.caption.as_str()}</figcaption>
        </figure>
        <details>
            <summary>"The chart’s numbers"</summary>
            <Table label=format!("{title}, as numbers") columns=&columns rows />
        </details>
    }
}
