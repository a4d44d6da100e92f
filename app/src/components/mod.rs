//! Pieces that several pages share.

mod drawn_figure;
mod forms;
mod highlight;
mod markdown;
pub mod maths;
mod notices;
mod question;
mod summaries;
mod text;

pub use drawn_figure::{DiagramFigure, NetworkFigure};
pub use forms::{
    ActionButton, Checkbox, Choice, Field, FileField, Hidden, HiddenFields, Once, Select,
    Suggestions, TextArea, options,
};
pub use markdown::{Markdown, is_too_large_to_render};
pub use notices::{Badge, LinkButton, Notice, ProblemNotice, Shareable, link};
pub use question::{DrawnAnswer, FigureView, OptionText, QuestionText, Reference, Verbatim};
pub use summaries::{Facts, Headline, Table, row};
pub use text::{
    count, decimals, fraction, interval, money, number, or_dash, percentage, range, thousands,
};
