//! A table's cells in one piece of memory, since it may have millions.

use std::ops::{Deref, Index};
use std::sync::Arc;

use crate::Row;

/// One row's.
#[derive(Clone)]
pub struct Cells {
    store: Arc<Store>,
    /// Among the store's cells. A file's limit keeps all these numbers far below their type's.
    first: u32,
    width: u32,
}

struct Store {
    text: Arc<String>,
    /// Where each cell begins, and then where the last ends.
    bounds: Vec<u32>,
}

/// A cell's text, which outlives its table without being copied.
#[derive(Clone, Default)]
pub struct Text {
    whole: Option<Arc<String>>,
    start: u32,
    end: u32,
}

/// Lays rows end to end.
pub(crate) struct Packer {
    bounds: Vec<u32>,
    /// Each row's line and width.
    rows: Vec<(u32, u32)>,
}

impl Packer {
    pub fn new() -> Self {
        Self { bounds: vec![0], rows: Vec::new() }
    }

    /// Writes over what `text` has after the earlier rows, so a file that has been read that far can be its own store.
    pub fn push(
        &mut self,
        text: &mut Vec<u8>,
        line: usize,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        let first = self.bounds.len();
        for cell in cells {
            let (cell, start) = (cell.as_ref().as_bytes(), self.end());
            let end = start + cell.len();
            text.resize(text.len().max(end), 0);
            text[start..end].copy_from_slice(cell);
            self.bounds.push(end as u32);
        }
        self.rows.push((line as u32, (self.bounds.len() - first) as u32));
    }

    pub fn finish(self, mut text: Vec<u8>) -> Vec<Row> {
        text.truncate(self.end());
        let text = Arc::new(String::from_utf8(text).expect("it is made of whole texts"));
        let (store, mut next) = (Arc::new(Store { text, bounds: self.bounds }), 0);
        let row = |&(line, width): &(u32, u32)| {
            next += width;
            let cells = Cells { store: store.clone(), first: next - width, width };
            Row { line: line as usize, cells }
        };
        self.rows.iter().map(row).collect()
    }

    fn end(&self) -> usize {
        self.bounds[self.bounds.len() - 1] as usize
    }
}

impl Cells {
    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.width as usize).map(|column| &self[column])
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(str::to_owned).collect()
    }

    pub fn text(&self, column: usize) -> Text {
        let (start, end) = self.bounds(column);
        Text { whole: Some(self.store.text.clone()), start, end }
    }

    pub fn clear(&mut self, column: usize) {
        let kept = self.iter().enumerate().map(|(own, cell)| if own == column { "" } else { cell });
        *self = kept.collect();
    }

    fn bounds(&self, column: usize) -> (u32, u32) {
        let own = &self.store.bounds[self.first as usize..][..=self.width as usize];
        (own[column], own[column + 1])
    }
}

impl Index<usize> for Cells {
    type Output = str;

    fn index(&self, column: usize) -> &str {
        let (start, end) = self.bounds(column);
        &self.store.text[start as usize..end as usize]
    }
}

impl<Cell: AsRef<str>> FromIterator<Cell> for Cells {
    fn from_iter<All: IntoIterator<Item = Cell>>(cells: All) -> Self {
        let (mut packer, mut text) = (Packer::new(), Vec::new());
        packer.push(&mut text, 0, cells);
        packer.finish(text).remove(0).cells
    }
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl std::fmt::Debug for Cells {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.whole.as_ref().map_or("", |whole| &whole[self.start as usize..self.end as usize])
    }
}
