//! One copy of a value that many rows repeat, such as a level's name or a form's conditions.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::Row;
use crate::Result;

/// By the text that each was read from.
pub struct Interned<T: ?Sized>(BTreeMap<Box<str>, Arc<T>>);

impl<T: ?Sized> Default for Interned<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: ?Sized> Interned<T> {
    fn get(&mut self, text: &str, read: impl FnOnce() -> Result<Arc<T>>) -> Result<Arc<T>> {
        match self.0.get(text) {
            Some(known) => Ok(known.clone()),
            None => Ok(self.0.entry(text.into()).or_insert(read()?).clone()),
        }
    }
}

impl Interned<str> {
    pub fn text(&mut self, row: &Row, column: &str) -> Result<Arc<str>> {
        let text: &str = row.get(column)?;
        self.get(text, || Ok(text.into()))
    }
}

impl<T: DeserializeOwned> Interned<T> {
    pub fn json(&mut self, row: &Row, column: &str) -> Result<Arc<T>> {
        self.get(row.get(column)?, || row.json(column).map(Arc::new))
    }
}
