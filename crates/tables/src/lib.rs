//! Reads tables as people save them. Whatever could be read in two ways is refused, with its line.
//! Nothing here opens a file.

mod delimited;
mod encoding;

pub use delimited::read;

pub const FILE_LIMIT: usize = 200 * 1024 * 1024;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, PartialEq)]
pub struct Table {
    /// In lower case, with `_` for spaces. A column without a name has an empty one.
    pub columns: Vec<String>,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    /// What had to be assumed, to tell the user.
    pub assumptions: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    /// Where the row begins in the file, from 1.
    pub line: usize,
    /// One for each column.
    pub cells: Vec<String>,
}

impl Table {
    /// The position of the column, if there is one. Two of that name are an error.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut found = (0..self.columns.len()).filter(|&index| self.columns[index] == name);
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => Err(Error(format!(
                "Columns {} and {} are both named {name}. Remove or rename one.",
                first + 1,
                second + 1
            ))),
            (first, _) => Ok(first),
        }
    }
}
