use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::checkers;
use crate::generators::{self, Generated};
use crate::locate::Located;
use crate::parameters::{self, ANSWER, Faults};
use crate::{Input, Network, Question, Random, Result, Study, ensure, template};

/// A question made concrete. Only `prompt`, `figure` and `input` may reach a respondent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub question: String,
    pub level: String,
    pub rubric: String,
    pub input: Input,
    /// Markdown, as are `reference` and `notes`.
    pub prompt: String,
    pub figure: Option<Figure>,
    pub reference: String,
    pub notes: String,
    pub key: Value,
    pub checker: Option<String>,
    pub params: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Figure {
    Network(Network),
    /// `hash` names one of the study's images.
    Image {
        hash: String,
        alt: String,
    },
}

impl Item {
    pub(crate) fn generate(
        study: &Study,
        question: &Question,
        settings: &Map<String, Value>,
        seed: u64,
    ) -> Result<Self> {
        let build = || {
            let mut generated = generated(study, question, settings, seed)?;
            let render = |field: &str, text: &str| {
                template::render(text, &generated.values)
                    .map_err(|error| error.within(field))
                    .at(&["questions", &question.id, field])
            };
            generated.params.extend(question.params.clone());
            let key = question.key.clone().unwrap_or(generated.key);
            if question.checker.as_deref() == Some(checkers::NUMBER) {
                generated.params.entry("expected").or_insert(key.clone());
            }
            let image = question
                .image
                .as_ref()
                .map(|image| Figure::Image { hash: image.hash.clone(), alt: image.alt.clone() });
            ensure(image.is_none() || generated.figure.is_none(), || {
                "its generator draws a figure already; remove the image".into()
            })?;
            Ok(Self {
                question: question.id.clone(),
                level: question.level.clone(),
                rubric: question.rubric.clone(),
                input: question.input,
                prompt: render("prompt", &question.prompt)?,
                reference: render("reference", &question.reference)?,
                notes: render("notes", &question.notes)?,
                figure: generated.figure.or(image),
                key,
                checker: question.checker.clone(),
                params: generated.params,
            })
        };
        build()
            .map_err(|error: crate::Error| error.within(format_args!("question `{}`", question.id)))
            .at(&["questions", &question.id])
    }

    /// The question as a model reads it: the prompt, then the figure in words.
    pub fn text(&self) -> String {
        match &self.figure {
            Some(Figure::Network(network)) => format!("{}\n\n{network}", self.prompt),
            Some(Figure::Image { alt, .. }) => format!("{}\n\n[Figure: {alt}]", self.prompt),
            None => self.prompt.clone(),
        }
    }

    /// Equal for two items that pose the same problem, whatever their wording or condition.
    pub fn pairing_key(&self) -> String {
        let problem = serde_json::json!([self.question, self.params, self.figure]);
        format!("{}:{:x}", self.question, Random::derive(0, &problem.to_string(), 0))
    }
}

fn generated(
    study: &Study,
    question: &Question,
    settings: &Map<String, Value>,
    seed: u64,
) -> Result<Generated> {
    if let Some(name) = &question.generator {
        ensure(question.parameters.trim().is_empty(), || {
            "it has both a `generator` and `parameters`; keep one".into()
        })?;
        return generators::generate(name, settings, study, &mut Random::new(seed));
    }
    ensure(settings.is_empty(), || "`with` needs a `generator`".into())?;
    if question.parameters.trim().is_empty() {
        return Ok(Generated::default());
    }
    let values = parameters::draw(&question.parameters, seed, Faults::DrawAgain)?;
    let key = values.get(ANSWER).cloned().unwrap_or_default();
    Ok(Generated { params: values.clone(), values, figure: None, key })
}
