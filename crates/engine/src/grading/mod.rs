//! Blind grading. Nothing that leaves this module says who or what wrote an answer.

#[macro_use]
mod gradable;

mod final_score;
mod grades;
mod ledger;
mod marking;
pub(crate) mod pile;
mod progress;
mod queue;
mod settings;
mod sheet;

use crate::access::Role;

pub use final_score::FinalScore;
pub(crate) use final_score::{
    counting, decided_by, final_score, history, independent, settled_score,
};
pub(crate) use gradable::over;
pub(crate) use grades::NewGrade;
pub use grades::{Grade, Source};
pub(crate) use ledger::Ledger;
pub use marking::{Act, Shown, Verdict, dismiss, flag, grade, undo};
pub use progress::{LevelProgress, OWN_GRADES_PAGE, OwnGrade, own_grades, progress};
pub use queue::{Workload, next, release, workload};
pub use settings::{OldRubrics, old_rubrics, requeue, set_counts_judge, set_double_percent};
pub(crate) use sheet::guidance;
pub use sheet::{Flag, Sheet, sheet};

words! {
    /// The two queues.
    Duty {
        Grade = "grade",
        /// Settling flagged answers, and those whose grades are a point or more apart.
        Adjudicate = "adjudicate",
    }
}

impl Duty {
    fn role(self) -> Role {
        match self {
            Self::Grade => Role::Grader,
            Self::Adjudicate => Role::Researcher,
        }
    }

    fn source(self) -> Source {
        match self {
            Self::Grade => Source::Person,
            Self::Adjudicate => Source::Adjudication,
        }
    }
}
