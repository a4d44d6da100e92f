use std::sync::LazyLock;

use minijinja::{Environment, ErrorKind, UndefinedBehavior};
use serde_json::{Map, Value};

use crate::{Error, Result, listed};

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

pub fn environment() -> &'static Environment<'static> {
    &ENVIRONMENT
}

pub fn render(template: &str, values: &Map<String, Value>) -> Result<String> {
    match ENVIRONMENT.render_str(template, values) {
        Ok(text) => Ok(text.trim().to_owned()),
        Err(error) => {
            let near = error.range().and_then(|range| template.get(range)).unwrap_or_default();
            let remedy = match error.kind() {
                ErrorKind::SyntaxError => {
                    "to show `{{`, `{%` or `{#` as it is, put it between {% raw %} and {% endraw %}"
                        .to_owned()
                }
                _ => format!("names it can use: {}", listed(values.keys())),
            };
            Err(Error::new(format!("{} at `{near}` ({remedy})", error.kind())))
        }
    }
}
