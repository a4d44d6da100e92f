//! Most of a study's rows repeat a few values. Keeping each once halves their memory, and with
//! it the time that it takes to go through them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use crate::Result;

#[derive(Default)]
pub struct Shared<T>(FxHashMap<String, Arc<T>>);

impl Shared<String> {
    pub fn text(&mut self, text: &str) -> Arc<String> {
        match self.0.get(text) {
            Some(known) => known.clone(),
            None => self.0.entry(text.into()).or_insert(Arc::new(text.into())).clone(),
        }
    }
}

impl<T: DeserializeOwned> Shared<T> {
    pub fn parsed(&mut self, json: &str) -> Result<Arc<T>> {
        if let Some(known) = self.0.get(json) {
            return Ok(known.clone());
        }
        let value = Arc::<T>::new(serde_json::from_str(json)?);
        self.0.insert(json.into(), value.clone());
        Ok(value)
    }
}
