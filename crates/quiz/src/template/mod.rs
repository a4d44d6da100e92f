//! Prompts and parameters, as MiniJinja templates that cannot run away.

mod charges;
mod metering;

use minijinja::ErrorKind;
use serde_json::{Map, Value};

use crate::{Error, Result, listed};
pub use metering::{ALLOWANCE, Metered, Outcome, RUNAWAY, is_runaway};

pub fn render(template: &str, values: &Map<String, Value>) -> Result<String> {
    // Most notes and references have no tag, and every student's items are rendered.
    if !template.contains('{') {
        return Ok(template.trim().to_owned());
    }
    let source = Metered::new(template);
    let rendered = source
        .compile(ALLOWANCE)
        .and_then(|mut program| program.run(minijinja::Value::from_serialize(values), &[]));
    match rendered {
        Ok((text, _)) => Ok(text.trim().to_owned()),
        Err(error) if is_runaway(&error) => Err(Error::new(RUNAWAY)),
        Err(error) => {
            let near = source.at_fault(&error);
            let remedy = match error.kind() {
                ErrorKind::SyntaxError => {
                    "to show `{{`, `{%` or `{#` as it is, put it between {% raw %} and {% endraw %}"
                        .to_owned()
                }
                ErrorKind::InvalidOperation if error.detail().is_some() => {
                    error.detail().unwrap_or_default().to_owned()
                }
                _ => format!("names it can use: {}", listed(values.keys())),
            };
            Err(Error::new(format!("{} at `{near}` ({remedy})", error.kind())))
        }
    }
}
