//! A statement's text and its parameters.

use std::borrow::Cow;

use serde::Serialize;

use crate::Result;
use crate::model::{
    AccountId, ActivityId, AnswerId, ApiTokenId, AttemptId, BlindId, GradeId, ImportId, ItemId,
    JudgeCallId, JudgingId, LinkSetId, Pile, PlaceId, RespondentId, RubricId, RunId, StudyId,
    TaskId, VersionId,
};

/// `sql!(TEXT, first, second)` binds `$1` and `$2`. Only a constant can be the text, so nobody's
/// words can become SQL.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::db::Statement::new($text, $crate::db::values![$($value),*])
    };
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { vec![$($crate::db::Parameter::value(Some(&$value))),*] };
}

pub(crate) use {sql, values};

#[derive(Clone)]
pub struct Statement {
    pub(super) text: Cow<'static, str>,
    pub(super) values: Vec<Bound>,
}

/// A parameter's value. NULL keeps its type, which PostgreSQL insists on.
#[derive(Clone)]
pub enum Bound {
    Integer(Option<i64>),
    Text(Option<String>),
    Boolean(Option<bool>),
    /// This and the next are for `= ANY($1)`.
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

impl Statement {
    pub fn new(text: &'static str, values: Vec<Bound>) -> Self {
        Self { text: text.into(), values }
    }

    /// For SQLite, in the order in which the rows are stored.
    pub fn whole_table(name: &str) -> Self {
        Self::composed(
            format!("SELECT * FROM \"{}\" NOT INDEXED", name.replace('"', "\"\"")),
            vec![],
        )
    }

    /// The first rows of a query.
    pub fn limited(self, rows: usize) -> Self {
        Self::composed(format!("SELECT * FROM ({}) AS found LIMIT {rows}", self.text), self.values)
    }

    /// For text that is made from the names in Grasp's own schema.
    pub(super) fn composed(text: String, values: Vec<Bound>) -> Self {
        Self { text: text.into(), values }
    }
}

pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

pub trait Parameter {
    fn value(this: Option<&Self>) -> Bound;
}

macro_rules! parameters {
    ($($($kind:ty),+ => |$this:ident| $bound:expr;)+) => {$($(
        impl Parameter for $kind {
            fn value($this: Option<&Self>) -> Bound {
                $bound
            }
        }
    )+)+};
}

parameters! {
    bool => |this| Bound::Boolean(this.copied());
    i64 => |this| Bound::Integer(this.copied());
    u32, u64, usize => |this| Bound::Integer(this.map(|&number| number as i64));
    // PostgreSQL cannot store NUL, and both databases must hold the same text.
    str, String => |this| Bound::Text(this.map(|text| text.replace('\0', "\u{fffd}")));
    Pile => |this| Bound::Text(this.map(Pile::name));
    [Pile] => |this| Bound::Texts(listed(this, Pile::name));
    [String] => |this| Bound::Texts(listed(this, String::clone));
    [AnswerId], [AttemptId], [RespondentId], [ItemId], [GradeId], [PlaceId] => |this| Bound::Integers(listed(this, |id| id.0));
    AccountId, ApiTokenId, StudyId, VersionId, RubricId, LinkSetId, ItemId, RunId, RespondentId,
    AttemptId, AnswerId, BlindId, GradeId, JudgingId, JudgeCallId, ImportId, ActivityId, TaskId
        => |this| Bound::Integer(this.map(|id| id.0));
}

fn listed<T, V>(list: Option<&[T]>, value: impl Fn(&T) -> V) -> Vec<V> {
    list.unwrap_or_default().iter().map(value).collect()
}

impl<T: Parameter + ?Sized> Parameter for &T {
    fn value(this: Option<&Self>) -> Bound {
        T::value(this.copied())
    }
}

impl<T: Parameter> Parameter for Option<T> {
    fn value(this: Option<&Self>) -> Bound {
        T::value(this.and_then(Option::as_ref))
    }
}
