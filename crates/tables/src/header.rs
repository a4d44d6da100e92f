//! Which of a file's first rows is its header.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::{Error, IsKnown, Result};

/// How far down the header may be, under titles and notes.
pub const HEADER_LINES: usize = 50;

/// One way to read one row.
pub struct Candidate<Place> {
    pub line: usize,
    pub cells: Vec<String>,
    /// The rows below, read in the same way, have no more cells than it has.
    pub fits: bool,
    pub place: Place,
}

pub fn column_name(heading: &str) -> String {
    let bare = heading.trim().trim_matches(['"', '\u{feff}']);
    bare.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase()
}

/// Up to the last cell that is not blank.
pub fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
}

fn known(cells: &[String], is_known: IsKnown<'_>) -> usize {
    let names = cells.iter().map(|cell| column_name(cell)).filter(|name| is_known(name));
    names.collect::<HashSet<_>>().len()
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Such as a title on the left and a date on the right. R leaves a header's first cell empty.
fn is_sparse(cells: &[String]) -> bool {
    let (filled, width) = (filled(cells), width(cells));
    let leading = cells.iter().take_while(|cell| cell.trim().is_empty()).count();
    filled + leading < width && (filled <= 2 || 2 * filled <= width)
}

/// The first row with two known names, unless a whole row above it has one. Else the first that
/// fits the rows below and has a known name, or more than one cell. A title has neither.
/// With it comes a note, if lines above it are left out.
pub fn choose<Place>(
    mut candidates: Vec<Candidate<Place>>,
    is_known: IsKnown<'_>,
) -> Result<(Candidate<Place>, Option<String>)> {
    candidates.retain(|candidate| filled(&candidate.cells) > 0);
    let rank = |candidate: &Candidate<Place>| {
        let (known, filled) = (known(&candidate.cells, is_known), filled(&candidate.cells));
        let class = match (known, filled) {
            (2.., _) => 0,
            (1, 2..) if candidate.fits => 1,
            (_, 2..) if candidate.fits && !is_sparse(&candidate.cells) => 2,
            (_, 2..) if candidate.fits => 3,
            (1, _) => 4,
            _ => 5,
        };
        (class, candidate.line, Reverse((known, filled)))
    };
    let best = (0..candidates.len()).min_by_key(|&index| rank(&candidates[index]));
    let best = best.ok_or_else(|| {
        Error("The table is empty. It needs a header, and a row under it.".into())
    })?;
    // Answers can look like headings, but a title of two cells can also look like a header.
    let heads_it = |above: &Candidate<Place>| {
        above.line < candidates[best].line
            && rank(above).0 == rank(&candidates[best]).0 + 1
            && filled(&above.cells) >= filled(&candidates[best].cells)
            && (rank(above).0 == 1 || filled(&above.cells) > 2)
    };
    let first_line = candidates[0].line;
    let chosen = candidates.iter().position(heads_it).unwrap_or(best);
    let header = candidates.swap_remove(chosen);
    let note = (header.line > first_line).then(|| {
        format!("Line {} was taken for the header, and what is above it was left out.", header.line)
    });
    Ok((header, note))
}
