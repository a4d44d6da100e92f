//! Every figure and table that a paper needs, as one ZIP file.

use super::source::TableSource;
use super::zipped::Zipped;
use super::{Format, TableName};
use crate::access::Permit;
use crate::results::{Drawing, FigureFormat, Results, View};
use crate::{Result, Word, activity};

/// Each with whether it is narrow enough for a page.
const TABLES: [(TableName, bool); 9] = [
    (TableName::Means, true),
    (TableName::Wide, true),
    (TableName::Hypotheses, true),
    (TableName::Comparisons, false),
    (TableName::Contrasts, false),
    (TableName::Questions, false),
    (TableName::Scales, true),
    (TableName::Headcounts, true),
    (TableName::Agreement, false),
];

pub async fn paper(permit: &Permit, view: View) -> Result<Vec<u8>> {
    let mut source = TableSource::open(permit, view).await?;
    let results = source.results().await?;
    let mut zipped = Zipped::new();
    for (table, fits_a_page) in TABLES {
        zipped.add_table(&mut source, table, Format::Csv).await?;
        if fits_a_page {
            zipped.add_table(&mut source, table, Format::Latex).await?;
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
    for (name, drawing) in results.charts() {
        match drawing {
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
