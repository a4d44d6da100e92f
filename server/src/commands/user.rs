use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};
use engine::model::Caller::Operator;
use engine::model::Role;
use engine::{Engine, Word, accounts};

use super::study::permit;
use crate::cli::UserCommand;

pub async fn run(engine: &Engine, command: UserCommand) -> Result<()> {
    match command {
        UserCommand::Add { name, role, studies } => {
            // A misspelt study must not leave a half-made account.
            let mut permits = Vec::new();
            for study in &studies {
                permits.push(permit(engine, study).await?);
            }
            let account = accounts::add(engine, Operator, &name, &read_password()?, role).await?;
            for permit in &permits {
                accounts::members::add(permit, &account).await?;
            }
            tell!("Added the {} {}.", role.word(), account.name);
            if role != Role::Admin && studies.is_empty() {
                tell!("They are in no study yet: send them an invitation from its Grade page.");
            }
        }
        UserCommand::ResetPassword { name } => {
            accounts::resets::reset_password(engine, Operator, &name, &read_password()?).await?;
            tell!("{name} has a new password, and is signed out everywhere.");
        }
    }
    Ok(())
}

fn read_password() -> Result<String> {
    if stdin().is_terminal() {
        let password = rpassword::prompt_password("Password: ")?;
        ensure!(
            password == rpassword::prompt_password("Again: ")?,
            "The two passwords differ. Nothing was changed."
        );
        return Ok(password);
    }
    piped_line()
}

pub fn piped_line() -> Result<String> {
    let mut line = String::new();
    stdin().read_line(&mut line)?;
    Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}
