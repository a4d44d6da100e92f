//! All that one session will be sent.

use llm::{Message, Role};
use quiz::{Form, Item, Ticket};

use crate::db::quick;
use crate::{Engine, Result, studies};

pub struct Script {
    pub system_prompt: Option<String>,
    pub worked: Vec<Item>,
    pub items: Vec<Item>,
}

impl Script {
    pub fn draw(definition: &quiz::Study, form: &Form, ticket: Ticket) -> Result<Self> {
        let quiz::Drawn { worked, items } = definition.draw_whole(form, ticket)?;
        Ok(Self { system_prompt: definition.system_prompt_for(&form.conditions)?, worked, items })
    }

    pub(crate) async fn of_attempt(engine: &Engine, attempt_id: i64) -> Result<Self> {
        let attempt = quick("SELECT study_version_id, conditions FROM attempts WHERE id = $1")
            .bind(attempt_id)
            .one(&engine.db)
            .await?;
        let definition = studies::definition(engine, attempt.get("study_version_id")?).await?;
        let rows = quick("SELECT content, position, 1 AS is_worked FROM worked_items JOIN items ON items.id = item_id WHERE attempt_id = $1
             UNION ALL SELECT content, position, 0 FROM answers JOIN items ON items.id = item_id WHERE attempt_id = $1
             ORDER BY position")
            .bind(attempt_id).all(&engine.db).await?;
        let system_prompt = definition.system_prompt_for(&attempt.json("conditions")?)?;
        let mut script = Self { system_prompt, worked: Vec::new(), items: Vec::new() };
        for row in rows {
            let list =
                if row.get::<bool>("is_worked")? { &mut script.worked } else { &mut script.items };
            list.push(row.json("content")?);
        }
        Ok(script)
    }

    /// The system prompt, then each worked example as a turn that the model has answered.
    pub fn opening(&self) -> Vec<Message> {
        let system =
            self.system_prompt.clone().map(|content| Message { role: Role::System, content });
        let worked = self.worked.iter().flat_map(|item| {
            [
                Message { role: Role::User, content: item.text() },
                Message { role: Role::Assistant, content: item.worked() },
            ]
        });
        system.into_iter().chain(worked).collect()
    }
}
