//! A row's cells in one piece of memory, since a table may have millions.

use std::ops::Index;

#[derive(Debug, Clone, PartialEq)]
pub struct Cells {
    text: Box<str>,
    /// A file's limit keeps these far below the type's.
    ends: Box<[u32]>,
}

impl Cells {
    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|column| &self[column])
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(str::to_owned).collect()
    }

    pub fn clear(&mut self, column: usize) {
        let kept = self.iter().enumerate().map(|(own, cell)| if own == column { "" } else { cell });
        *self = kept.collect();
    }
}

impl Index<usize> for Cells {
    type Output = str;

    fn index(&self, column: usize) -> &str {
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[column] as usize]
    }
}

impl<Cell: AsRef<str>> FromIterator<Cell> for Cells {
    fn from_iter<All: IntoIterator<Item = Cell>>(cells: All) -> Self {
        let mut text = String::new();
        let add = |cell: Cell| {
            text.push_str(cell.as_ref());
            text.len() as u32
        };
        let ends = cells.into_iter().map(add).collect();
        // A copy has just the size that it needs, which shrinking does not promise.
        Self { text: text.as_str().into(), ends }
    }
}
