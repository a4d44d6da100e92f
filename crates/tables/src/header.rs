//! Which of a file's first rows is its header.

use std::cmp::Reverse;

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

pub fn known(cells: &[String], is_known: IsKnown<'_>) -> usize {
    cells.iter().filter(|cell| is_known(&column_name(cell))).count()
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// The first row with two known names. Else the first that fits the rows below and has a known
/// name, or more than one cell. A title has neither.
pub fn choose<Place>(
    candidates: Vec<Candidate<Place>>,
    is_known: IsKnown<'_>,
) -> Result<Candidate<Place>> {
    let rank = |candidate: &Candidate<Place>| {
        let (known, filled) = (known(&candidate.cells, is_known), filled(&candidate.cells));
        let class = match (known, filled) {
            (_, 0) => return None,
            (2.., _) => 0,
            (1, 2..) if candidate.fits => 1,
            (_, 2..) if candidate.fits => 2,
            (1, _) => 3,
            _ => 4,
        };
        Some((class, candidate.line, Reverse((known, filled))))
    };
    let ranked =
        candidates.into_iter().filter_map(|candidate| Some((rank(&candidate)?, candidate)));
    let best = ranked.min_by_key(|(rank, _)| *rank).map(|(_, candidate)| candidate);
    best.ok_or_else(|| Error("The table is empty. It needs a header, and a row under it.".into()))
}
