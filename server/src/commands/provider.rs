use std::io::{IsTerminal, Write, stdin, stdout};

use anyhow::Result;
use engine::Engine;
use engine::model::Caller::Operator;
use engine::providers::{self, NewProvider};

use super::user::piped_line;
use crate::cli::ProviderCommand;

pub async fn run(engine: &Engine, command: ProviderCommand) -> Result<()> {
    match command {
        ProviderCommand::Add { name, kind, base_url } => {
            let key = if stdin().is_terminal() {
                rpassword::prompt_password("API key (empty for none): ")?
            } else {
                piped_line()?
            };
            let new = NewProvider {
                name: name.clone(),
                protocol: kind,
                base_url: base_url.unwrap_or_default(),
                key,
            };
            providers::add(engine, Operator, new).await?;
            tell!("Added {name}. Try it with `grasp provider test {name}`.");
        }
        ProviderCommand::List => {
            for provider in providers::list(engine, Operator).await? {
                let key = if provider.has_key { "with a key" } else { "no key" };
                writeln!(
                    stdout(),
                    "{}\t{}\t{}\t{key}",
                    provider.name,
                    provider.protocol.word(),
                    provider.base_url
                )?;
            }
        }
        ProviderCommand::Test { name } => {
            for model in providers::test(engine, Operator, &name).await? {
                let until =
                    model.shutdown_date.map(|date| format!("\tuntil {date}")).unwrap_or_default();
                writeln!(stdout(), "{}{until}", model.id)?;
            }
        }
        ProviderCommand::Remove { name } => {
            providers::remove(engine, Operator, &name).await?;
            tell!("Removed {name}.");
        }
    }
    Ok(())
}
