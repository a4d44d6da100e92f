//! Every figure and table that a paper needs, as one ZIP file.

use super::source::TableSource;
use super::zipped::Zipped;
use super::{Format, TableName};
use crate::access::Permit;
use crate::results::{Drawing, FigureFormat, Results, View};
use crate::{Result, Word, activity};

const TABLES: [TableName; 9] = [
    TableName::Means,
    TableName::Wide,
    TableName::Hypotheses,
    TableName::Comparisons,
    TableName::Contrasts,
    TableName::Questions,
    TableName::Scales,
    TableName::Headcounts,
    TableName::Agreement,
];

pub async fn paper(permit: &Permit, view: View) -> Result<Vec<u8>> {
    let mut source = TableSource::open(permit, view).await?;
    let results = source.results().await?;
    let mut zipped = Zipped::new();
    for table in TABLES {
        for format in [Format::Latex, Format::Csv] {
            zipped.add_table(&mut source, table, format).await?;
        }
    }
    drop(source);
    zipped.add("methods.txt", results.methods(permit).await? + "\n")?;
    let bytes = results.compute(|results| with_figures(zipped, results)).await??;
    activity::note_export(permit, "the paper’s figures and tables").await?;
    Ok(bytes)
}

fn with_figures(mut zipped: Zipped, results: &Results) -> Result<Vec<u8>> {
    let mut captions = String::new();
    for name in results.figure_names() {
        match results.chart(&name) {
            Drawing::Drawn(figure) => {
                for &format in FigureFormat::ALL {
                    zipped
                        .add(&format!("figures/{name}.{}", format.word()), format.of(&figure)?)?;
                }
                captions += &format!("{name}: {}. {}\n\n", figure.title, figure.caption);
            }
            Drawing::Empty { title, reason } => {
                captions += &format!("{name}: {title}. Not drawn. {reason}\n\n")
            }
            Drawing::Absent => {}
        }
    }
    zipped.add("captions.txt", captions)?;
    zipped.finish()
}
