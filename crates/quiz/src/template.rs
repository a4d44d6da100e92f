use std::sync::LazyLock;

use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Map, Value};

use crate::{Error, Result};

/// Stops a runaway loop; an honest prompt takes a few hundred steps.
const FUEL: u64 = 100_000;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    // A misspelt name must not leave a silent hole in a question.
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_fuel(Some(FUEL));
    environment.set_debug(true);
    environment
});

pub fn render(template: &str, values: &Map<String, Value>) -> Result<String> {
    match ENVIRONMENT.render_str(template, values) {
        Ok(text) => Ok(text.trim().to_owned()),
        Err(error) => {
            let near = error.range().and_then(|range| template.get(range)).unwrap_or_default();
            let known = values.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            Err(Error::new(format!("{} at `{near}` (names it can use: [{known}])", error.kind())))
        }
    }
}
