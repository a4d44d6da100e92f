//! How a checker asks for a program to be run, without doing any I/O itself.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    C,
    Cpp,
    Java,
}

pub struct Program {
    pub language: Language,
    pub source: String,
    pub input: String,
}

pub struct Execution {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Crashed,
    DidNotCompile,
    OutOfTime,
    OutOfMemory,
    TooManyProcesses,
    TooMuchOutput,
}

pub trait Runner {
    /// An error says why nothing could be run, which is never the respondent's fault.
    fn run(&self, program: &Program) -> Result<Execution, String>;
}

/// Runs nothing.
pub struct NoRunner;

impl Runner for NoRunner {
    fn run(&self, _: &Program) -> Result<Execution, String> {
        Err("code is not run here".into())
    }
}
