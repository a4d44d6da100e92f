//! All that one session will be sent.

use llm::{Message, Speaker};
use quiz::{Definition, Form, Item, Ticket};

use crate::db::{Json, sql};
use crate::model::AttemptId;
use crate::{Engine, Result, catalogue};

pub struct Script {
    pub system_prompt: Option<String>,
    pub worked: Vec<Item>,
    pub items: Vec<Item>,
}

impl Script {
    pub fn draw(definition: &Definition, form: &Form, ticket: Ticket) -> Result<Self> {
        Self::of(definition, form, definition.draw_whole(form, ticket)?)
    }

    pub(crate) fn of(definition: &Definition, form: &Form, drawn: quiz::Drawn) -> Result<Self> {
        let quiz::Drawn { worked, items } = drawn;
        Ok(Self { system_prompt: definition.system_prompt_for(&form.conditions)?, worked, items })
    }

    pub(crate) async fn of_attempt(engine: &Engine, attempt: AttemptId) -> Result<Self> {
        const ATTEMPT: &str = "SELECT study_version_id, conditions FROM attempts WHERE id = $1";
        const ITEMS: &str = "
            SELECT content, is_worked FROM items JOIN (
                SELECT item_id, position, TRUE AS is_worked FROM worked_items WHERE attempt_id = $1
                UNION ALL SELECT item_id, position, FALSE FROM answers WHERE attempt_id = $1
            ) AS shown ON items.id = item_id ORDER BY position";
        let (version, conditions) = engine.db.one(sql!(ATTEMPT, attempt)).await?;
        let definition = catalogue::definition(engine, version).await?;
        let system_prompt = definition.system_prompt_for(&conditions)?;
        let mut script = Self { system_prompt, worked: Vec::new(), items: Vec::new() };
        for (Json(item), is_worked) in engine.db.all(sql!(ITEMS, attempt)).await? {
            if is_worked { &mut script.worked } else { &mut script.items }.push(item);
        }
        Ok(script)
    }

    /// The system prompt, then each worked example as a turn that the model has answered.
    pub fn opening(&self) -> Vec<Message> {
        let system =
            self.system_prompt.clone().map(|content| Message { role: Speaker::System, content });
        let worked = self.worked.iter().flat_map(|item| {
            [
                Message { role: Speaker::User, content: item.text() },
                Message { role: Speaker::Assistant, content: item.worked() },
            ]
        });
        system.into_iter().chain(worked).collect()
    }
}
