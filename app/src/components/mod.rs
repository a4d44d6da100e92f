//! Pieces that several pages share.

mod forms;
mod grade_history;
mod highlight;
mod markdown;
mod maths;
mod network_figure;
mod network_layout;
mod notices;
mod qr_code;
mod question;
mod rendered_answer;
mod study_page;
mod summaries;
mod text;

pub use forms::{
    ActionButton, Checkbox, Choice, Field, FileField, Hidden, HiddenFields, Once, Select,
    Suggestions, TextArea, options,
};
pub use grade_history::GradeHistory;
pub use markdown::Markdown;
pub use network_figure::NetworkFigure;
pub use notices::{Badge, LinkButton, Notice, ProblemNotice, Shareable, link};
pub use qr_code::qr_svg;
pub use question::{QuestionText, Reference, Verbatim};
pub use rendered_answer::RenderedAnswer;
pub use study_page::{Step, Switch, Tab};
pub use summaries::{Facts, Headline, Table, row};
pub use text::{count, fraction, interval, money, number, or_dash, percentage, thousands};
