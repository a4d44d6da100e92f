//! Most of a study's rows repeat a few values. Keeping each once halves their memory, and with
//! it the time that it takes to go through them.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::Result;

#[derive(Default)]
pub struct Shared<T>(HashMap<String, Arc<T>>);

impl Shared<String> {
    pub fn text(&mut self, text: String) -> Arc<String> {
        self.0.entry(text).or_insert_with_key(|text| Arc::new(text.clone())).clone()
    }
}

impl<T: DeserializeOwned> Shared<T> {
    pub fn parsed(&mut self, json: String) -> Result<Arc<T>> {
        if let Some(known) = self.0.get(&json) {
            return Ok(known.clone());
        }
        let value = Arc::<T>::new(serde_json::from_str(&json)?);
        self.0.insert(json, value.clone());
        Ok(value)
    }
}
