//! All that one session will be sent.

use llm::{Message, Speaker};
use quiz::{Conditions, Definition, FIGURES, Figure, Form, Item, Ticket};
use serde::Deserialize;

use crate::db::{Json, sql};
use crate::model::AttemptId;
use crate::{Engine, Result, catalogue, pictures};

pub struct Script {
    pub system_prompt: Option<String>,
    pub worked: Vec<Item>,
    pub items: Vec<Item>,
    /// Figures go as pictures, in place of their words.
    pub has_pictures: bool,
}

/// A message whose picture is not drawn yet.
pub struct ScriptLine<'a> {
    pub role: Speaker,
    pub text: String,
    pub picture: Option<&'a Figure>,
}

/// What a run's plan says of figures.
#[derive(Deserialize)]
pub(crate) struct PlannedFigures {
    #[serde(default)]
    pub pictures: bool,
}

pub(crate) fn asks_for_pictures(conditions: &Conditions) -> bool {
    conditions.get(FIGURES[0]).is_some_and(|value| value == FIGURES[1])
}

impl Script {
    pub fn draw(definition: &Definition, form: &Form, ticket: Ticket) -> Result<Self> {
        Self::of(definition, form, definition.draw_whole(form, ticket)?)
    }

    pub(crate) fn of(definition: &Definition, form: &Form, drawn: quiz::Drawn) -> Result<Self> {
        let (quiz::Drawn { worked, items }, has_pictures) =
            (drawn, asks_for_pictures(&form.conditions));
        Ok(Self {
            system_prompt: definition.system_prompt_for(&form.conditions)?,
            worked,
            items,
            has_pictures,
        })
    }

    pub(crate) async fn of_attempt(engine: &Engine, attempt: AttemptId) -> Result<Self> {
        const ATTEMPT: &str = "
            SELECT study_version_id, conditions, COALESCE((SELECT plan FROM runs WHERE id = run_id), '{}')
            FROM attempts WHERE id = $1";
        const ITEMS: &str = "
            SELECT content, is_worked FROM items JOIN (
                SELECT item_id, position, TRUE AS is_worked FROM worked_items WHERE attempt_id = $1
                UNION ALL SELECT item_id, position, FALSE FROM answers WHERE attempt_id = $1
            ) AS shown ON items.id = item_id ORDER BY position";
        let (version, conditions, Json(PlannedFigures { pictures })) =
            engine.db.one(sql!(ATTEMPT, attempt)).await?;
        let definition = catalogue::definition(engine, version).await?;
        let system_prompt = definition.system_prompt_for(&conditions)?;
        let has_pictures = pictures || asks_for_pictures(&conditions);
        let mut script =
            Self { system_prompt, worked: Vec::new(), items: Vec::new(), has_pictures };
        for (Json(item), is_worked) in engine.db.all(sql!(ITEMS, attempt)).await? {
            if is_worked { &mut script.worked } else { &mut script.items }.push(item);
        }
        Ok(script)
    }

    /// The system prompt, then each worked example as a turn that the model has answered.
    pub fn opening(&self) -> Vec<ScriptLine<'_>> {
        let plain = |role, text| ScriptLine { role, text, picture: None };
        let system = self.system_prompt.clone().map(|text| plain(Speaker::System, text));
        let worked = self
            .worked
            .iter()
            .flat_map(|item| [self.asking(item), plain(Speaker::Assistant, item.worked())]);
        system.into_iter().chain(worked).collect()
    }

    pub fn asking<'a>(&self, item: &'a Item) -> ScriptLine<'a> {
        ScriptLine::asking(item, self.has_pictures)
    }
}

impl<'a> ScriptLine<'a> {
    pub fn asking(item: &'a Item, has_pictures: bool) -> Self {
        let picture = item.picture().filter(|_| has_pictures);
        let text = if picture.is_some() { item.text_beside_picture() } else { item.text() };
        Self { role: Speaker::User, text, picture }
    }

    pub(crate) async fn message(self, engine: &Engine) -> Result<Message> {
        let picture = match self.picture {
            Some(figure) => Some(pictures::picture(engine, figure).await?),
            None => None,
        };
        Ok(Message { role: self.role, content: self.text, picture })
    }
}
