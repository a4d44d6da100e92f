//! The commands and their flags. Scripts rely on these: add to them, but change none.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use engine::export::{Format, TableName};
use engine::import::Blank;
use engine::model::Role;
use engine::quiz::{EarlierAnswers, Score};
use engine::results::{FigureFormat, Interval};

use crate::commands::run::RunOptions;
use crate::logging::Logging;

/// One quiz for people and language models, graded blind. With no command, it serves.
#[derive(Parser)]
#[command(name = "grasp", version)]
pub struct Cli {
    #[command(flatten)]
    pub storage: Storage,
    #[command(flatten)]
    pub serve: Serve,
    #[command(flatten)]
    pub logging: Logging,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct Storage {
    /// The folder for the SQLite database [env: GRASP_DATA] [default: ./grasp-data]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// A PostgreSQL database to use instead [env: GRASP_DATABASE_URL]
    #[arg(long, global = true, value_name = "URL")]
    pub database_url: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the pages
    Serve(Serve),
    /// Add, open, close, list and check studies
    #[command(subcommand)]
    Study(StudyCommand),
    /// Add accounts and reset passwords
    #[command(subcommand)]
    User(UserCommand),
    /// Add, list, test and remove model providers
    #[command(subcommand)]
    Provider(ProviderCommand),
    /// Make links for participants, and print them
    Links(Links),
    /// Add the study `demo`, with simulated respondents
    Demo {
        #[arg(long, value_name = "N", default_value_t = engine::demo::DEFAULT_RESPONDENTS)]
        respondents: u64,
    },
    /// Print a study's items with their keys, as JSON Lines
    Items(Items),
    /// Load a set of questions in place of a study's own, or show what it has
    Data(Data),
    /// Have one or more models take a study
    Run(Box<RunOptions>),
    /// Check answers: JSON Lines of id, checker, params and answer in; id, score, certain and reason out
    Autograde,
    /// Bring in answers or grades from a table or a survey tool's export
    Import(Import),
    /// Move a run or an import to another population
    Rename(Rename),
    /// Leave a run or an import out of the results and the grading, or bring it back
    SetAside(SetAside),
    /// Erase a study, a run, an import or a respondent; without --yes, say what would go
    Delete(Delete),
    /// Write a table of results
    Export(Export),
    /// Draw a figure
    Figure(Figure),
    /// Write the methods, tables, figures and tests as one HTML file
    Report(Looking),
    /// Write every figure and table for a paper, with the methods, as one ZIP file
    Paper(Looking),
    /// Simulate whole studies in which nothing differs, and print how often a verdict is false
    Simulate {
        /// For each of four scenarios
        #[arg(long, value_name = "N", default_value_t = 1000)]
        studies: u64,
    },
    /// Write a replication archive, without participants' identifiers
    Archive { study: String, file: PathBuf },
    /// Copy the whole database into one file, even while it is being served
    Backup { file: PathBuf },
    /// Check a backup, and load it into an empty database of either kind
    Restore { file: PathBuf },
}

#[derive(Args)]
#[command(next_help_heading = "Serving")]
pub struct Serve {
    /// Where to listen; 0.0.0.0:3000 takes other computers too [default: 127.0.0.1:3000]
    #[arg(long, value_name = "HOST:PORT", env = "GRASP_ADDR")]
    pub addr: Option<String>,
    /// The address that people use, for links and for origin checks behind a proxy
    #[arg(long, value_name = "URL", env = "GRASP_PUBLIC_URL")]
    pub public_url: Option<String>,
}

#[derive(Subcommand)]
pub enum StudyCommand {
    /// Add a built-in study or a study file
    Add {
        #[arg(value_name = "NAME-OR-FILE")]
        study: String,
        /// Accept a changed definition; earlier answers keep their wording
        #[arg(long)]
        update: bool,
        /// Where a question is reworded: correct (it is the same question, and earlier answers take
        /// any new key) or keep (it is another) [default: keep; with a new key, ungraded until you say]
        #[arg(long, value_name = "correct|keep", value_parser = earlier_answers, requires = "update")]
        earlier_answers: Option<EarlierAnswers>,
        /// New reference answers or notes change no score, so do not mark the earlier grades
        #[arg(long, requires = "update")]
        grades_stand: bool,
    },
    /// Start taking people at /s/STUDY
    Open { study: String },
    /// Stop taking people's answers
    Close { study: String },
    /// List the studies in the database
    List,
    /// Check a study file without adding it
    Check { file: String },
    /// Run a study file's scripts, and write their items into it
    Generate { file: String },
    /// Run the checkers over a study's answers again
    Recheck { study: String },
    /// Print who did what to a study, newest first
    Activity { study: String },
    /// Set the date on which the participants' data is erased
    EraseOn {
        study: String,
        /// Such as 2028-06-30, or never
        date: String,
    },
    /// Write a study's file into a folder, to edit
    Eject { name: String, dir: PathBuf },
}

#[derive(Subcommand)]
pub enum UserCommand {
    /// Add an account; the password comes from a prompt or standard input
    Add {
        name: String,
        /// admin, researcher or grader
        #[arg(long)]
        role: Role,
        /// Let the account into this study (repeatable)
        #[arg(long = "study", value_name = "STUDY")]
        studies: Vec<String>,
    },
    /// Set a new password, and sign the account out everywhere
    ResetPassword { name: String },
}

#[derive(Subcommand)]
pub enum ProviderCommand {
    /// Add a provider, or replace one; its key comes from a prompt or standard input
    Add {
        name: String,
        /// openai (or any compatible server), anthropic, azure or openrouter
        #[arg(long, default_value = "openai")]
        kind: String,
        /// [default: the service's own]
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
    },
    /// List the providers
    List,
    /// Ask a provider for its models, and print them
    Test { name: String },
    /// Remove a provider with its key
    Remove { name: String },
}

#[derive(Args)]
pub struct Links {
    pub study: String,
    /// Make this many single-use links, not one shared link
    #[arg(long, value_name = "N")]
    pub personal: Option<u32>,
    /// Give those who come by them this many minutes on top of the time limit
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub extra_minutes: u32,
    /// Put those who come by them in this population
    #[arg(long, value_name = "NAME")]
    pub population: Option<String>,
    /// The address that people use
    #[arg(
        long,
        value_name = "URL",
        env = "GRASP_PUBLIC_URL",
        default_value = "http://127.0.0.1:3000"
    )]
    pub public_url: String,
}

#[derive(Args)]
pub struct Items {
    /// A study in the database, a built-in study or a study file
    pub study: String,
    /// A run with the same seed and form set asks the same items
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many items to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub count: u64,
    /// The form set to draw from [default: each of the study's sets in turn]
    #[arg(long, value_name = "SET")]
    pub forms: Option<String>,
    /// Keep to one value of a condition (repeatable)
    #[arg(long = "condition", value_name = "KEY=VALUE", value_parser = condition)]
    pub conditions: Vec<(String, String)>,
}

#[derive(Args)]
pub struct Data {
    pub study: String,
    /// A table with the columns question and answer, or questions and answers on alternate lines
    #[arg(value_name = "FILE-OR-URL")]
    pub source: Option<String>,
    /// The set to replace, if the study has several
    #[arg(long)]
    pub name: Option<String>,
    /// The sheet to read, if a workbook has several
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Go back to the study file's own questions
    #[arg(long, conflicts_with = "source")]
    pub reset: bool,
}

#[derive(Args)]
pub struct Import {
    pub study: String,
    /// CSV, TSV, Excel or JSON Lines, with a row for each answer or for each respondent
    pub file: PathBuf,
    /// Make the study from the table alone
    #[arg(long)]
    pub create: bool,
    /// Say what a column is for: skip, respondent, population, question:ID, level:ID, score:ID and so on (repeatable)
    #[arg(long = "map", value_name = "COLUMN=USE", value_parser = mapping)]
    pub mapping: Vec<(String, String)>,
    /// The population of rows that name none
    #[arg(long, value_name = "NAME")]
    pub population: Option<String>,
    /// The wave of rows that name none, such as before; the same ids are paired between waves
    #[arg(long, value_name = "NAME")]
    pub wave: Option<String>,
    /// Who they are: people or models [default: people in a tool's export]
    #[arg(long, value_name = "KIND")]
    pub respondents: Option<engine::import::Who>,
    /// A row for each respondent (wide) or for each answer (long) [default: guessed]
    #[arg(long, value_name = "SHAPE")]
    pub shape: Option<engine::import::TableShape>,
    /// What an empty cell of a wide table is: skipped or not-asked [default: by the study's forms]
    #[arg(long, value_name = "STATE")]
    pub blank: Option<Blank>,
    /// The sheet to read, if a workbook has several
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Say what would be imported, and store nothing
    #[arg(long)]
    pub dry_run: bool,
    #[arg(
        long,
        value_name = "SCORE",
        default_value = "0",
        allow_negative_numbers = true,
        requires = "create"
    )]
    pub min_score: Score,
    #[arg(
        long,
        value_name = "SCORE",
        default_value = "2",
        allow_negative_numbers = true,
        requires = "create"
    )]
    pub max_score: Score,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct WhichBatch {
    /// A number from the table `runs`
    #[arg(long, value_name = "RUN")]
    pub run: Option<i64>,
    /// A number from the table `imports`
    #[arg(long, value_name = "IMPORT")]
    pub import: Option<i64>,
}

#[derive(Args)]
pub struct Rename {
    pub study: String,
    #[command(flatten)]
    pub which: WhichBatch,
    /// The new name
    #[arg(long, value_name = "NAME")]
    pub population: String,
    /// The one to rename, if an import has several
    #[arg(long, value_name = "NAME", requires = "import")]
    pub from: Option<String>,
    /// Go ahead even if another model has that population
    #[arg(long)]
    pub pool: bool,
}

#[derive(Args)]
pub struct SetAside {
    pub study: String,
    #[command(flatten)]
    pub which: WhichBatch,
    /// Bring it back
    #[arg(long)]
    pub undo: bool,
}

#[derive(Args)]
pub struct Delete {
    pub study: String,
    #[command(flatten)]
    pub which: WhichBatch,
    /// As the table `respondents` names them
    #[arg(long, value_name = "RESPONDENT", conflicts_with_all = ["run", "import"])]
    pub respondent: Option<String>,
    /// Theirs, if several respondents have that name
    #[arg(long, value_name = "NAME", requires = "respondent", conflicts_with_all = ["run", "import"])]
    pub population: Option<String>,
    /// Erase it for good
    #[arg(long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Export {
    /// levels, wide, means, hypotheses, comparisons, contrasts, questions, scales, headcounts,
    /// agreement, graders, answers, grades, respondents, samples, codebook, runs, imports or all
    #[arg(long, default_value = "levels")]
    pub table: TableName,
    /// csv, json, xlsx, latex or markdown
    #[arg(long, default_value = "csv")]
    pub format: Format,
    #[command(flatten)]
    pub looking: Looking,
}

#[derive(Args)]
pub struct Figure {
    /// means, pooled, people, models, by-condition, distribution, tracks, self-ratings, score-by-rating,
    /// hypotheses, differences, tags, or a chart of the study's [default: its first, an
    /// experiment's by-condition, or means]
    #[arg(long)]
    pub figure: Option<String>,
    /// svg, png or pdf
    #[arg(long, default_value = "svg")]
    pub format: FigureFormat,
    #[command(flatten)]
    pub looking: Looking,
}

#[derive(Args)]
pub struct Looking {
    pub study: String,
    /// Split by a condition, question, form, form_set, study_version, run, import or a background answer (repeatable)
    #[arg(long, value_name = "CONDITION")]
    pub by: Vec<String>,
    /// Keep to one value of any of those, or of population (repeatable)
    #[arg(long = "where", value_name = "KEY=VALUE", value_parser = condition)]
    pub filters: Vec<(String, String)>,
    /// Show a group in place of its populations (repeatable)
    #[arg(long = "group", value_name = "NAME")]
    pub groups: Vec<String>,
    /// mid-p, bounded, t or bootstrap
    #[arg(long, default_value = "mid-p")]
    pub interval: Interval,
    /// Count excluded respondents too
    #[arg(long)]
    pub with_excluded: bool,
    /// Leave out people who have any flag
    #[arg(long)]
    pub without_flagged: bool,
    /// lowest-score or left-out [default: the study's rule]
    #[arg(long, value_name = "RULE")]
    pub skipped: Option<String>,
    /// Leave out of comparisons the answers to questions that an imported table did not name
    #[arg(long)]
    pub shared_questions: bool,
    /// Draw the published means too
    #[arg(long)]
    pub published: bool,
    /// Draw standard errors in place of the intervals of means
    #[arg(long)]
    pub standard_errors: bool,
    /// Write here, not to standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

fn earlier_answers(text: &str) -> Result<EarlierAnswers, &'static str> {
    text.parse().map_err(|_| "write correct or keep")
}

pub fn condition(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write KEY=VALUE, such as algorithm=euclid")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A heading may have an equals sign of its own.
fn mapping(text: &str) -> Result<(String, String), &'static str> {
    let (column, purpose) =
        text.rsplit_once('=').ok_or("write COLUMN=USE, such as Q2=question:E1")?;
    Ok((column.trim().to_owned(), purpose.trim().to_owned()))
}
