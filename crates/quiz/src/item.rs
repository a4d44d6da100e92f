use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::generators::{self, Generated, Materials};
use crate::locate::Located;
use crate::parameters::{self, Faults};
use crate::{
    Conditions, DataRow, Definition, Error, Input, Network, Question, Random, Result, ResultKind,
    checkers, ensure, template,
};

/// A question made concrete. Only `prompt`, `figure`, `input`, `result` and `choices` may reach a respondent.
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
    /// Names the problem, where conditions or questions pose one problem in different ways.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairing: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requires: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<ResultKind>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
}

/// All that one item is made from.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    pub question: &'a Question,
    pub settings: &'a Map<String, Value>,
    pub conditions: &'a Conditions,
    pub seed: u64,
    /// Its place in the question's fixed set. Without one, the seed decides.
    pub problem: Option<u64>,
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
    /// Text that is shown as it is, and not as Markdown.
    Passage(String),
}

impl Item {
    pub(crate) fn generate(study: &Definition, order: &Order<'_>) -> Result<Self> {
        let question = order.question;
        let build = || {
            let generated = generated(study, order, row_of(study, order)?)?;
            Self::pose(study, question, order.conditions, generated)
        };
        build()
            .map_err(|error: Error| error.within(format_args!("question `{}`", question.id)))
            .at(&["questions", &question.id])
    }

    /// Fills the question's templates in.
    pub(crate) fn pose(
        study: &Definition,
        question: &Question,
        conditions: &Conditions,
        mut generated: Generated,
    ) -> Result<Self> {
        generated.values.entry("conditions").or_insert_with(|| serde_json::json!(conditions));
        let render = |field: &str, text: &str| {
            template::render(&with_texts(text, study), &generated.values)
                .map_err(|error| error.within(field))
                .at(&["questions", &question.id, field])
        };
        generated.params.extend(question.params.clone());
        let key = question.key.clone().unwrap_or(generated.key);
        checkers::complete_params(
            question,
            study.rubrics.get(&question.rubric),
            &key,
            &mut generated.params,
        );
        let level = generated.level.unwrap_or_else(|| question.level.clone());
        ensure(study.level(&level).is_some(), || format!("there is no level `{level}`"))?;
        let image = question
            .image
            .as_ref()
            .map(|image| Figure::Image { hash: image.hash.clone(), alt: image.alt.clone() });
        ensure(image.is_none() || generated.figure.is_none(), || {
            "its generator draws a figure already; remove the image".into()
        })?;
        Ok(Self {
            question: question.id.clone(),
            level,
            rubric: question.rubric.clone(),
            input: question.input,
            prompt: render("prompt", &question.prompt)?,
            reference: render("reference", &question.reference)?,
            notes: render("notes", &question.notes)?,
            figure: generated.figure.or(image),
            key,
            checker: question.checker.clone(),
            params: generated.params,
            pairing: generated.pairing,
            requires: question.requires.clone(),
            result: question.result,
            choices: question.choices.clone(),
        })
    }

    /// The question as a model reads it: its wording, then how to give the result.
    pub fn text(&self) -> String {
        match self.result {
            Some(kind) => format!("{}\n\n{}", self.wording(), kind.instruction(&self.choices)),
            None => self.wording(),
        }
    }

    /// The reference answer, closed as a model is told to close its own.
    pub fn worked(&self) -> String {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let key = match (self.result, &self.key) {
            (None, _) | (_, Value::Null | Value::Object(_)) => return self.reference.clone(),
            (_, Value::Array(values)) => values.iter().map(plain).collect::<Vec<_>>().join(", "),
            (_, key) => plain(key),
        };
        format!("{}\n\nAnswer: {key}", self.reference.trim_end())
    }

    /// The prompt, then the figure in words.
    pub fn wording(&self) -> String {
        match &self.figure {
            Some(Figure::Network(network)) => format!("{}\n\n{network}", self.prompt),
            Some(Figure::Image { alt, .. }) => format!("{}\n\n[Figure: {alt}]", self.prompt),
            Some(Figure::Passage(text)) => format!("{}\n\n{text}", self.prompt),
            None => self.prompt.clone(),
        }
    }

    /// Equal for two items that pose the same problem, whatever their wording or condition.
    pub fn pairing_key(&self) -> String {
        let problem = serde_json::json!([self.question, self.params, self.figure]);
        self.pairing.clone().unwrap_or_else(|| {
            format!("{}:{:x}", self.question, Random::derive(0, &problem.to_string(), 0))
        })
    }
}

impl Order<'_> {
    /// A fixed problem is the same in every run.
    pub(crate) fn problem_seed(&self) -> u64 {
        self.problem.map_or(self.seed, |problem| Random::derive(0, &self.question.id, problem))
    }
}

pub(crate) fn row_of<'a>(study: &'a Definition, order: &Order<'_>) -> Result<Option<&'a DataRow>> {
    let rows = study.rows_of(order.question)?;
    let drawn = || Random::new(order.seed).below(rows.len() as u64);
    Ok(rows.get(order.problem.unwrap_or_else(drawn) as usize))
}

pub(crate) fn generated(
    study: &Definition,
    order: &Order<'_>,
    row: Option<&DataRow>,
) -> Result<Generated> {
    let (Order { question, settings, seed, .. }, problem_seed) = (*order, order.problem_seed());
    if let Some(name) = &question.generator {
        ensure(question.parameters.trim().is_empty(), || {
            "it has both a `generator` and `parameters`; keep one".into()
        })?;
        let materials = Materials {
            study,
            row,
            random: Random::new(problem_seed),
            disguise: Random::new(Random::derive(seed, "disguise", 0)),
        };
        return generators::generate(name, &in_conditions(settings, order.conditions)?, materials);
    }
    ensure(question.data.is_none(), || "`data` needs a `generator`".into())?;
    ensure(settings.is_empty(), || "`with` needs a `generator`".into())?;
    if question.parameters.trim().is_empty() {
        return Ok(Generated::default());
    }
    parameters::draw(&question.parameters, problem_seed, Faults::DrawAgain)
        .map(Generated::of_parameters)
}

/// A setting such as `"$k"` takes the value of that condition.
fn in_conditions(
    settings: &Map<String, Value>,
    conditions: &Conditions,
) -> Result<Map<String, Value>> {
    let filled = |(name, value): (&String, &Value)| {
        let Some(condition) = value.as_str().and_then(|text| text.strip_prefix('$')) else {
            return Ok((name.clone(), value.clone()));
        };
        let value = conditions.get(condition).ok_or_else(|| {
            Error::new(format!("`with` needs the condition `{condition}`; set it on the form"))
        })?;
        Ok((name.clone(), value.parse::<u64>().map_or_else(|_| value.as_str().into(), Value::from)))
    };
    settings.iter().map(filled).collect()
}

/// Puts in each shared template that is named as `{{ texts.NAME }}`.
fn with_texts(template: &str, study: &Definition) -> String {
    study.texts.iter().fold(template.to_owned(), |template, (name, text)| {
        template.replace(&format!("{{{{ texts.{name} }}}}"), text)
    })
}
