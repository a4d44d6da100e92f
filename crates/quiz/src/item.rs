use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::generators::{self, Generated, Materials};
use crate::locate::Located;
use crate::parameters::{self, Faults};
use crate::{
    Conditions, DataRow, Definition, Diagram, Error, Input, Network, Question, Random, Result,
    ResultKind, checkers, ensure, template,
};

/// A question made concrete. Only `prompt`, `figure`, `input`, `result`, `choices` and `result_form` may reach a respondent.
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_form: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_drawings: bool,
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
    Diagram(Diagram),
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
            let mut item = Self::pose(study, question, order.conditions, generated)?;
            item.shuffle_choices(question, order.seed);
            Ok(item)
        };
        build()
            .map_err(|error: Error| error.within(format_args!("question `{}`", question.id)))
            .at(&["questions", &question.id])
    }

    pub(crate) fn shuffle_choices(&mut self, question: &Question, seed: u64) {
        if question.shuffle.unwrap_or(question.scored) {
            let (last, mut others): (Vec<_>, Vec<_>) =
                self.choices.drain(..).partition(|choice| speaks_of_the_others(choice));
            Random::new(Random::derive(seed, "choices", 0)).shuffle(&mut others);
            self.choices = [others, last].concat();
        }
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
        let mut choices = question
            .choices
            .iter()
            .map(|choice| render("choices", choice))
            .collect::<Result<Vec<_>>>()?;
        if choices.is_empty() && question.result.is_some_and(ResultKind::is_choice) {
            let drawn = generated.values.get("choices").and_then(Value::as_array);
            choices.extend(
                drawn.into_iter().flatten().map(|choice| ResultKind::Choice.written(choice)),
            );
        }
        // A key that is a template names an option that is one.
        let key = match key {
            Value::String(text) if question.choices.contains(&text) => render("key", &text)?.into(),
            Value::Array(right) if !question.choices.is_empty() => {
                let option = |text: &Value| render("key", &ResultKind::Choice.written(text));
                right.iter().map(option).collect::<Result<Vec<_>>>()?.into()
            }
            key => key,
        };
        let reference = render("reference", &question.reference)?;
        let facts = checkers::Facts {
            key: &key,
            choices: &choices,
            reference: &reference,
            values: &generated.values,
        };
        checkers::complete_params(
            question,
            study.rubrics.get(&question.rubric),
            facts,
            &mut generated.params,
        );
        // Parameters may have a value of that name that is no figure, such as a digit.
        let is_meant = |value: &&Value| question.has_script() || Diagram::is_described_by(value);
        let described = generated.values.get("figure").filter(is_meant);
        if let Some(described) = question.figure.as_ref().or(described) {
            let diagram = Diagram::read(described).map_err(|error| error.within("figure"));
            generated.figure =
                Some(Figure::Diagram(diagram.at(&["questions", &question.id, "figure"])?));
        }
        let level = generated.level.unwrap_or_else(|| question.level.clone());
        ensure(!question.scored || study.level(&level).is_some(), || {
            format!("there is no level `{level}`")
        })?;
        let image = question
            .image
            .as_ref()
            .map(|image| Figure::Image { hash: image.hash.clone(), alt: image.alt.clone() });
        ensure(image.is_none() || generated.figure.is_none(), || {
            "it has a figure already; remove the image".into()
        })?;
        Ok(Self {
            question: question.id.clone(),
            level,
            rubric: question.rubric.clone(),
            input: question.input,
            prompt: render("prompt", &question.prompt)?,
            reference,
            notes: render("notes", &question.notes)?,
            figure: generated.figure.or(image),
            result_form: question.result_form.clone().or_else(|| form_of_edges(question, &key)),
            key,
            checker: question.checker.clone(),
            params: generated.params,
            pairing: generated.pairing,
            requires: question.requires.clone(),
            result: question.result,
            choices,
            takes_drawings: question.drawings,
        })
    }

    /// The question as a model reads it: its wording, then how to give the result.
    pub fn text(&self) -> String {
        self.with_instruction(self.wording())
    }

    /// The same, where the figure goes with it as a picture.
    pub fn text_beside_picture(&self) -> String {
        self.with_instruction(match &self.figure {
            Some(Figure::Network(network)) => format!("{}\n\n{}", self.prompt, network.caption()),
            _ => self.prompt.clone(),
        })
    }

    /// Its figure, if people see that as a picture.
    pub fn picture(&self) -> Option<&Figure> {
        self.figure.as_ref().filter(|figure| !matches!(figure, Figure::Passage(_)))
    }

    pub fn is_scored(&self) -> bool {
        !self.level.is_empty()
    }

    /// As a respondent would give it.
    pub fn written_key(&self) -> Option<String> {
        let is_plain = !matches!(self.key, Value::Null | Value::Object(_));
        self.result.filter(|_| is_plain).map(|kind| kind.written(&self.key))
    }

    fn with_instruction(&self, wording: String) -> String {
        match self.form_of_result() {
            Some(form) => format!("{wording}\n\n{}", ResultKind::instruction(form, &self.choices)),
            None => wording,
        }
    }

    /// How to give the result, in the same words for people and models.
    pub fn form_of_result(&self) -> Option<&str> {
        self.result.map(|kind| self.result_form.as_deref().unwrap_or(kind.form()))
    }

    /// The reference answer, closed as a model is told to close its own.
    pub fn worked(&self) -> String {
        let Some(key) = self.written_key() else { return self.reference.clone() };
        format!("{}\n\nAnswer: {key}", self.reference.trim_end())
    }

    /// The prompt, then the figure in words.
    pub fn wording(&self) -> String {
        match &self.figure {
            Some(Figure::Network(network)) => format!("{}\n\n{network}", self.prompt),
            Some(Figure::Diagram(diagram)) => format!("{}\n\n{diagram}", self.prompt),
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

/// The usual words are for a flow network.
fn form_of_edges(question: &Question, key: &Value) -> Option<String> {
    let is_any_graph = matches!(question.checker.as_deref(), Some("key" | "script"));
    let form = match key[0].as_array() {
        Some(edge) if edge.len() == 2 => "every edge, as in X - Y, Y - Z",
        _ => "every edge with its number, as in X -> Y: 9, Y -> Z: 4",
    };
    (is_any_graph && question.result == Some(ResultKind::Edges)).then(|| form.into())
}

/// Such as “None of the above”, which only makes sense last.
fn speaks_of_the_others(choice: &str) -> bool {
    let choice = choice.to_lowercase();
    ["of the above", "of these", "of the others", "all the above"]
        .iter()
        .any(|ending| choice.contains(ending))
        && ["all", "none", "both", "neither", "any"]
            .iter()
            .any(|opening| choice.starts_with(opening))
}

impl Order<'_> {
    pub(crate) fn place_among(&self, count: usize) -> usize {
        self.problem.unwrap_or_else(|| Random::new(self.seed).below(count as u64)) as usize
    }

    /// A fixed problem is the same in every run.
    pub(crate) fn problem_seed(&self) -> u64 {
        self.problem.map_or(self.seed, |problem| Random::derive(0, &self.question.id, problem))
    }
}

pub(crate) fn row_of<'a>(study: &'a Definition, order: &Order<'_>) -> Result<Option<&'a DataRow>> {
    let rows = study.rows_of(order.question)?;
    Ok(rows.get(order.place_among(rows.len())))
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
    ensure(settings.is_empty(), || "`with` needs a `generator`".into())?;
    if let Some(row) = row {
        ensure(question.parameters.trim().is_empty(), || {
            "it has both `data` and `parameters`; keep one".into()
        })?;
        return Ok(Generated::of_row(row));
    }
    let scripted = study.generated_items(question);
    if let Some(values) = scripted.get(order.place_among(scripted.len())) {
        return Ok(Generated::of_script(&question.id, values.clone()));
    }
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
