//! Pieces that several of these pages share, beside those that participants see too.

mod grade_history;
mod qr_code;
mod rendered_answer;
mod study_page;

pub use app::components::*;
pub use grade_history::GradeHistory;
pub use qr_code::qr_svg;
pub use rendered_answer::RenderedAnswer;
pub use study_page::{Step, Switch, Tab};
