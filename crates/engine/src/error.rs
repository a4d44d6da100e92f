/// Every message is a sentence for the user that names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("line {line}: {message}")]
    InStudyFile { line: usize, message: String },
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    NotFound(String),
    #[error("There is no study named {0}.")]
    NoSuchStudy(String),
    /// The request was sound, but things have moved on.
    #[error("{0}")]
    Conflict(String),
    #[error(
        "The study {0} exists with a different definition. Add --update to replace it; earlier \
         answers keep their wording."
    )]
    StudyExists(String),
    #[error(
        "The population “{population}” has sessions of {model} already, so the two models would be \
         counted as one. Give another population, or add --pool (in the API, `pool`)."
    )]
    WouldPool { population: String, model: String },
    #[error("These answers have been withdrawn or erased, so nothing was saved.")]
    Withdrawn,
    #[error(
        "The rubric changed while you had it open, so nothing was saved. Please look at it again."
    )]
    RubricChanged,
    #[error("This was also changed in another tab or on another device, so it is not saved.")]
    EditedElsewhere { saved: String },
    #[error("Your account may not do that. Ask the study's researcher, or an admin, for access.")]
    Forbidden,
    #[error("Someone else has signed in since this page was opened, so nothing was saved.")]
    SomeoneElse,
    #[error("Too many tries. Wait five minutes, then try again.")]
    Throttled,
    #[error("Too many are signing in just now. Try again in a moment.")]
    Crowded,
    #[error(
        "The disk is full or cannot be written to, so nothing was saved. Make room on it, then try again."
    )]
    DiskFull,
    #[error("The database failed: another program has been writing to it for 30 seconds.")]
    Busy,
    #[error("The database failed: {0}.")]
    Database(String),
    /// A fault of the program or of its stored data, not of the request.
    #[error("{0}")]
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// For someone who is not looking at the study file.
    pub(crate) fn without_line(self) -> Self {
        match self {
            Self::InStudyFile { message, .. } => Self::Invalid(message),
            error => error,
        }
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        Self::Internal(cause.to_string())
    }
}

impl From<quiz::Error> for Error {
    fn from(quiz::Error { line, message, .. }: quiz::Error) -> Self {
        match line {
            Some(line) => Self::InStudyFile { line, message },
            None => Self::Invalid(message),
        }
    }
}

impl From<tables::Error> for Error {
    fn from(error: tables::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(format!("A stored value could not be read or written: {error}"))
    }
}

pub(crate) fn invalid<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(problem.into()))
}

pub(crate) fn ensure(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(problem)) }
}

/// Work that goes through many rows. An `async fn` is compiled into the crate that awaits it, and the
/// staff's pages and the commands are not optimised, whereas a boxed future is compiled here.
pub type Busy<'a, T> = futures::future::BoxFuture<'a, Result<T>>;
