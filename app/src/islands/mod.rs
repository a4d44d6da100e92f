//! The only code that runs in the browser. Props are visible in the page, so none may hold an
//! answer key or say who a respondent is.

mod answer_box;
mod browser;
mod copy_button;
mod desk;
mod draft;
mod live;

pub use answer_box::AnswerBox;
pub use copy_button::CopyButton;
pub use desk::Desk;
pub use live::Live;
