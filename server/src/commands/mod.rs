//! One module for each command. Data goes to standard output, and messages to standard error.

mod autograde;
mod backup;
mod batches;
mod data;
mod export;
mod import;
mod items;
mod links;
mod provider;
pub mod run;
mod serve;
mod simulate;
mod storage;
mod study;
mod user;

use anyhow::Result;
use engine::demo;
use engine::model::Caller::Operator;
use engine::studies::Change;

use crate::cli::{Cli, Command, Serve};

pub async fn dispatch(Cli { storage, serve, logging, command }: Cli) -> Result<()> {
    match command {
        None => serve::serve(&storage, serve, logging.log_format).await,
        Some(Command::Serve(options)) => {
            let options = Serve {
                addr: options.addr.or(serve.addr),
                public_url: options.public_url.or(serve.public_url),
            };
            serve::serve(&storage, options, logging.log_format).await
        }
        Some(Command::Study(command)) => study::run(&storage, command).await,
        Some(Command::Items(options)) => items::print(&storage, options).await,
        Some(Command::User(command)) => {
            storage.with_engine(async |engine| user::run(engine, command).await).await
        }
        Some(Command::Provider(command)) => {
            storage.with_engine(async |engine| provider::run(engine, command).await).await
        }
        Some(Command::Links(options)) => {
            storage.with_engine(async |engine| links::print(engine, options).await).await
        }
        Some(Command::Run(options)) => {
            storage.with_engine(async |engine| run::run(engine, *options).await).await
        }
        Some(Command::Data(options)) => {
            storage.with_engine(async |engine| data::run(engine, options).await).await
        }
        Some(Command::Rename(options)) => {
            storage.with_engine(async |engine| batches::rename(engine, options).await).await
        }
        Some(Command::SetAside(options)) => {
            storage.with_engine(async |engine| batches::set_aside(engine, options).await).await
        }
        Some(Command::Delete(options)) => {
            storage.with_engine(async |engine| batches::delete(engine, options).await).await
        }
        Some(Command::Autograde) => autograde::grade_lines(),
        Some(Command::Import(options)) => import::run(&storage, options).await,
        Some(Command::Export(options)) => export::table(&storage, options).await,
        Some(Command::Figure(options)) => export::figure(&storage, options).await,
        Some(Command::Report(options)) => export::report(&storage, options).await,
        Some(Command::Paper(options)) => export::paper(&storage, options).await,
        Some(Command::Simulate { studies }) => simulate::print(studies),
        Some(Command::Archive { study, file }) => export::archive(&storage, &study, &file).await,
        Some(Command::Backup { file }) => backup::write(&storage, &file).await,
        Some(Command::Restore { file }) => backup::restore(&storage, &file).await,
        Some(Command::Demo { respondents }) => {
            match storage
                .with_engine(async |engine| Ok(demo::add(engine, Operator, respondents).await?))
                .await?
            {
                Change::Added => {
                    tell!("Added the study demo, with {respondents} simulated respondents.")
                }
                _ => tell!("The study demo is there already, and was left as it is."),
            }
            Ok(())
        }
    }
}
