//! Changes one part of a study file, as a web form does, and leaves the rest with its comments.
//! What comes out is a study file like any other, and is checked as one.

mod factors;
mod lists;
mod question;
mod range;
mod rules;
mod text;

use std::collections::BTreeMap;

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike};

use crate::analysis::Populations;
use crate::locate::{self, entries, id_of};
use crate::script::Made;
use crate::study::plain;
use crate::{Definition, Error, Result, ensure, image};

pub use lists::{AXIS_FIELDS, EACH_VALUE, POINT_FIELDS, row_field};

const KEPT: &str = "kept as ";

/// A form's fields by name.
pub type Values = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part<'a> {
    Basics,
    Level(&'a str),
    Question(&'a str),
    Rubric(&'a str),
    Form(&'a str),
    Background(&'a str),
    Condition(&'a str),
    Range,
    /// What is noted of how people answer, and who is excluded for it.
    Rules,
}

impl<'a> Part<'a> {
    /// The list or table that holds it, and its id there.
    fn place(self) -> Option<(&'static str, &'a str)> {
        match self {
            Self::Basics | Self::Range | Self::Rules => None,
            Self::Background(id) => Some(("background", id)),
            Self::Condition(name) => Some(("conditions", name)),
            Self::Level(id) => Some(("levels", id)),
            Self::Question(id) => Some(("questions", id)),
            Self::Rubric(name) => Some(("rubrics", name)),
            Self::Form(id) => Some(("forms", id)),
        }
    }

    /// Its fields that are plain text. One that ends in `?` is left out of the file when empty.
    fn texts(self) -> &'static [&'static str] {
        match self {
            Self::Basics => {
                &["title", "summary?", "consent", "system_prompt?", "feedback?", "default_forms"]
            }
            Self::Level(_) => &["name", "description?"],
            Self::Question(_) => &[
                "level?",
                "rubric?",
                "data?",
                "input?",
                "result?",
                "checker?",
                "result_form?",
                "parameters?",
                "script?",
                "prompt",
                "reference?",
                "notes?",
            ],
            Self::Background(_) => &["prompt", "kind"],
            Self::Rubric(_) | Self::Condition(_) | Self::Range | Self::Rules => &[],
            Self::Form(_) => &["set"],
        }
    }
}

pub struct StudyFile(DocumentMut);

impl StudyFile {
    pub fn parse(source: &str) -> Result<Self> {
        let source = plain(source);
        source.parse().map(Self).map_err(|error: toml_edit::TomlError| {
            locate::unreadable(&source, error.span().map(|span| span.start), error.message())
        })
    }

    pub fn source(&self) -> String {
        self.0.to_string()
    }

    pub fn with_items_of(self, study: &Definition) -> String {
        self.with_generated(&study.generated)
    }

    /// The file, with these at its end in place of any that it had.
    pub(crate) fn with_generated(mut self, generated: &BTreeMap<String, Made>) -> String {
        self.0.remove("generated");
        let mut source = self.source().trim_end().to_owned() + "\n";
        for (question, Made { from, has_check, items }) in generated {
            let lines = items
                .iter()
                .map(|values| serde_json::Value::from(values.clone()).to_string() + "\n");
            let (key, items) =
                (toml_edit::Key::new(question), toml_edit::Value::from(String::from_iter(lines)));
            source += &format!(
                "\n[generated.{key}] # Grasp wrote this from the question's script.\nfrom = \"{from}\"\nhas_check = {has_check}\nitems = {items}\n"
            );
        }
        source
    }

    /// For a text box: without what scripts have made, and with each image's hash in place of its data.
    pub fn abridged(mut self, study: &Definition) -> String {
        self.0.remove("generated");
        self.change_images(|data| {
            let data: String = data.split_whitespace().collect();
            Some(format!("{KEPT}{}", study.images().find(|image| image.data == data)?.hash))
        });
        self.source()
    }

    /// Puts back the images that `abridged` took out.
    pub fn with_images_of(mut self, study: &Definition) -> String {
        self.change_images(|data| {
            let hash = data.strip_prefix(KEPT)?;
            Some(study.images().find(|image| image.hash == hash)?.data.clone())
        });
        self.source()
    }

    fn change_images(&mut self, changed: impl Fn(&str) -> Option<String>) {
        let Some(questions) = self.0.get_mut("questions") else { return };
        for index in 0..entries(questions).count() {
            let data = questions[index]
                .get("image")
                .and_then(|image| changed(image.get("data")?.as_str()?));
            if let Some(data) = data
                && let Some(picture) = questions[index]["image"].as_table_like_mut()
            {
                text::set(picture, "data", &data);
            }
        }
    }

    pub fn rename(&mut self, name: &str, title: &str) {
        text::set(self.0.as_table_mut(), "name", name);
        text::set(self.0.as_table_mut(), "title", title);
    }

    /// `None` if the study has no such part.
    pub fn read(&self, part: Part<'_>) -> Option<Values> {
        let entry = match part.place() {
            None => self.0.as_item(),
            Some((list, id)) => {
                let list = self.0.get(list)?;
                list.get(id).or_else(|| entries(list).find(|entry| id_of(entry) == Some(id)))?
            }
        };
        let text = |item: Option<&Item>| {
            item.and_then(Item::as_str).unwrap_or_default().trim_end().to_owned()
        };
        let names = part.texts().iter().map(|name| name.trim_end_matches('?'));
        let mut values: Values =
            names.map(|name| (name.to_owned(), text(entry.get(name)))).collect();
        match part {
            Part::Question(_) => {
                values.insert(
                    "alt".into(),
                    text(entry.get("image").and_then(|image| image.get("alt"))),
                );
                question::read(entry, &mut values);
            }
            Part::Rubric(_) => lists::read_rubric(entry, &mut values),
            Part::Form(_) => lists::read_form(entry, &mut values),
            Part::Background(_) => factors::read_background(entry, &mut values),
            Part::Condition(_) => factors::read_condition(entry, &mut values),
            Part::Range => values = range::read(&Definition::parse_accepted(&self.source()).ok()?),
            Part::Rules => rules::read(entry, &mut values),
            Part::Basics | Part::Level(_) => {}
        }
        Some(values)
    }

    /// Adds the part if it is new. `picture` is a question's newly uploaded image.
    pub fn write(&mut self, part: Part<'_>, values: &Values, picture: Option<&[u8]>) -> Result<()> {
        let entry = self.entry(part)?;
        let placeholders = question::placeholders(entry);
        for field in part.texts() {
            let name = field.trim_end_matches('?');
            match values.get(name).map(|text| plain(text)) {
                Some(text) if text.trim().is_empty() && field.ends_with('?') => {
                    drop(entry.remove(name))
                }
                Some(text) => text::set(entry, name, text.trim_end()),
                None => {}
            }
        }
        match part {
            Part::Question(_) => {
                if !question::placeholders(entry).iter().any(|text| placeholders.contains(text)) {
                    entry.remove("draft");
                }
                write_image(entry, values, picture);
                question::write(entry, values)?;
                self.declare_data(values.get("data").map_or("", |name| name.trim()));
                Ok(())
            }
            Part::Background(_) => factors::write_background(entry, values),
            Part::Condition(_) => factors::write_condition(entry, values),
            Part::Range => {
                let study = Definition::parse_accepted(&self.source())?;
                range::write(&mut self.0, &study, values)
            }
            Part::Rules => {
                let before = self.read(part).unwrap_or_default();
                rules::write(self.0.as_table_mut(), &before, values)
            }
            Part::Rubric(_) => lists::write_rubric(entry, values),
            Part::Form(_) => lists::write_form(entry, values),
            Part::Basics | Part::Level(_) => Ok(()),
        }
    }

    /// A new set has one row, which suits any kind of result, until its own are loaded.
    fn declare_data(&mut self, name: &str) {
        if !name.is_empty() && self.0.get("data").and_then(|sets| sets.get(name)).is_none() {
            let mut row =
                InlineTable::from_iter([("question", crate::data::NOT_LOADED), ("answer", "1")]);
            row.insert("choices", Array::from_iter(["1", "2"]).into());
            self.0["data"][name]["rows"] = toml_edit::value(Array::from_iter([row]));
        }
    }

    /// Unlike `write`, it leaves the rest of the question as it is.
    pub fn ask_for_result(&mut self, question: &str, kind: crate::ResultKind) -> Result<()> {
        text::set(self.entry(Part::Question(question))?, "result", kind.word());
        Ok(())
    }

    pub fn set_populations(&mut self, Populations { order, labels, models }: &Populations) {
        let mut table = Table::new();
        for (name, list) in [("order", order), ("models", models)] {
            if !list.is_empty() {
                table[name] = toml_edit::value(Array::from_iter(list));
            }
        }
        if !labels.is_empty() {
            table["labels"] = toml_edit::value(InlineTable::from_iter(labels));
        }
        self.0.remove("populations");
        if !table.is_empty() {
            self.0["populations"] = Item::Table(table);
        }
    }

    /// Says which way one test of a hypothesis is expected to come out.
    pub fn expect(&mut self, hypothesis: &str, test: usize, direction: &str) -> Result<()> {
        let position = self.position("hypotheses", hypothesis).ok_or_else(not_editable)?;
        let test = self.0["hypotheses"][position]["tests"].get_mut(test);
        let test = test.and_then(Item::as_table_like_mut).ok_or_else(not_editable)?;
        text::set(test, "expect", direction);
        test.fmt();
        Ok(())
    }

    /// A question also leaves the forms that ask it.
    pub fn remove(&mut self, part: Part<'_>) {
        let Some((list, id)) = part.place() else { return };
        let position = self.position(list, id);
        match (self.0.get_mut(list), position) {
            (Some(Item::ArrayOfTables(tables)), Some(position)) => drop(tables.remove(position)),
            (Some(Item::Value(toml_edit::Value::Array(array))), Some(position)) => {
                drop(array.remove(position))
            }
            (Some(table), _) => drop(table.as_table_like_mut().map(|table| table.remove(id))),
            (None, _) => {}
        }
        if let (Part::Question(_), Some(forms)) = (part, self.0.get_mut("forms")) {
            for index in 0..entries(forms).count() {
                lists::drop_question(&mut forms[index], id);
            }
        }
        if let (Part::Condition(_), Some(forms)) = (part, self.0.get_mut("forms")) {
            for index in 0..entries(forms).count() {
                lists::drop_condition(&mut forms[index], id);
            }
        }
    }

    /// Puts each image that names a `file` into the study itself.
    pub fn embed_images(&mut self, read: impl Fn(&str) -> std::io::Result<Vec<u8>>) -> Result<()> {
        let Some(questions) = self.0.get_mut("questions") else { return Ok(()) };
        for index in 0..entries(questions).count() {
            let file = questions[index].get("image").and_then(|image| image.get("file")?.as_str());
            let Some(file) = file.map(str::to_owned) else { continue };
            let bytes = read(&file)
                .map_err(|cause| Error::new(format!("the image {file} cannot be read: {cause}")))?;
            if let Some(picture) = questions[index]["image"].as_table_like_mut() {
                picture.remove("file");
                text::set(picture, "data", &image::encode(&bytes));
            }
        }
        Ok(())
    }

    fn position(&self, list: &str, id: &str) -> Option<usize> {
        entries(self.0.get(list)?).position(|entry| id_of(entry) == Some(id))
    }

    fn entry(&mut self, part: Part<'_>) -> Result<&mut dyn TableLike> {
        let Some((list, id)) = part.place() else { return Ok(self.0.as_table_mut()) };
        ensure(!id.trim().is_empty(), || "it needs a name".into())?;
        let position = self.position(list, id);
        let is_by_name = matches!(part, Part::Rubric(_) | Part::Condition(_));
        let mut named = Table::new();
        named.set_implicit(true);
        let empty = if is_by_name { Item::Table(named) } else { toml_edit::array() };
        let entry = match (is_by_name, self.0[list].or_insert(empty), position) {
            (true, Item::Table(named), _) => named.entry(id).or_insert(Item::Table(Table::new())),
            (true, named, _) => named[id].or_insert(toml_edit::value(InlineTable::new())),
            (_, list, Some(position)) => &mut list[position],
            (_, list, None) => {
                let entry = InlineTable::from_iter([("id", id)]);
                match list {
                    Item::ArrayOfTables(tables) => tables.push(entry.into_table()),
                    Item::Value(toml_edit::Value::Array(array)) => array.push(entry),
                    _ => return Err(not_editable()),
                }
                let last = entries(list).count() - 1;
                &mut list[last]
            }
        };
        entry.as_table_like_mut().ok_or_else(not_editable)
    }
}

fn not_editable() -> Error {
    Error::new("this part can be changed only in the study file")
}

fn write_image(question: &mut dyn TableLike, values: &Values, picture: Option<&[u8]>) {
    if let Some(bytes) = picture {
        let fields = [("alt", String::new()), ("data", image::encode(bytes))];
        question.insert("image", toml_edit::value(InlineTable::from_iter(fields)));
    } else if values.contains_key("remove_image") {
        question.remove("image");
    }
    if let (Some(picture), Some(alt)) =
        (question.get_mut("image").and_then(Item::as_table_like_mut), values.get("alt"))
    {
        text::set(picture, "alt", plain(alt).trim());
    }
}
