//! A row of a query's result, the same from either database.

use std::str::FromStr;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub struct Row {
    names: Arc<[Box<str>]>,
    pub(super) cells: Vec<Cell>,
}

/// A boolean is 0 or 1.
#[derive(Clone)]
pub enum Cell {
    Null,
    Integer(i64),
    Text(String),
}

/// Is given one `Row` again and again, so that a long result needs no memory of its own.
pub(super) type Visitor<'a> = &'a mut (dyn FnMut(&mut Row) -> Result<()> + Send);

pub trait FromCell<'a>: Sized {
    fn from_cell(cell: &'a Cell) -> Option<Self>;
}

impl Row {
    pub(super) fn named<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names: Arc<[Box<str>]> = names.map(Box::from).collect();
        Self { cells: vec![Cell::Null; names.len()], names }
    }

    /// Leaves an empty row in its place.
    pub(super) fn take(&mut self) -> Self {
        let empty = vec![Cell::Null; self.names.len()];
        Self { names: self.names.clone(), cells: std::mem::replace(&mut self.cells, empty) }
    }

    pub fn get<'a, T: FromCell<'a>>(&'a self, column: &str) -> Result<T> {
        let cell =
            self.names.iter().position(|name| **name == *column).map(|index| &self.cells[index]);
        cell.and_then(T::from_cell).ok_or_else(|| {
            Error::Internal(format!(
                "The column {column} is missing, or holds another kind of value."
            ))
        })
    }

    pub fn word<T: FromStr<Err = Error>>(&self, column: &str) -> Result<T> {
        self.get::<&str>(column)?.parse().map_err(Error::internal)
    }

    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_str(self.get(column)?)?)
    }
}

impl Cell {
    pub(super) fn set_text(&mut self, text: &str) {
        match self {
            Self::Text(own) => text.clone_into(own),
            _ => *self = Self::Text(text.to_owned()),
        }
    }
}

impl FromCell<'_> for i64 {
    fn from_cell(cell: &Cell) -> Option<Self> {
        if let Cell::Integer(number) = cell { Some(*number) } else { None }
    }
}

impl FromCell<'_> for bool {
    fn from_cell(cell: &Cell) -> Option<Self> {
        i64::from_cell(cell).map(|number| number != 0)
    }
}

impl<'a> FromCell<'a> for &'a str {
    fn from_cell(cell: &'a Cell) -> Option<Self> {
        if let Cell::Text(text) = cell { Some(text) } else { None }
    }
}

impl FromCell<'_> for String {
    fn from_cell(cell: &Cell) -> Option<Self> {
        <&str>::from_cell(cell).map(str::to_owned)
    }
}

impl<'a, T: FromCell<'a>> FromCell<'a> for Option<T> {
    fn from_cell(cell: &'a Cell) -> Option<Self> {
        if let Cell::Null = cell { Some(None) } else { T::from_cell(cell).map(Some) }
    }
}
