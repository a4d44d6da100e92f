//! What means and tests need of each answer, in one dense list. A large study's records lie all over
//! memory, and fetching them for every cell would take far longer than the arithmetic.

use quiz::Score;

use crate::model::{AnswerState, Pile, RespondentKind};
use crate::records::{AnswerRecord, AttemptRecord, Counting};

pub struct Brief {
    pub unit: i64,
    /// Its question's place in the results' list.
    pub asked: u32,
    /// Among its attempt's answers.
    position: u32,
    pub state: AnswerState,
    score: f64,
    is_graded: bool,
    pile: u64,
    has_pile: bool,
    is_pending: bool,
    pub is_ungraded: bool,
    pub is_under_review: bool,
    pub is_judged: bool,
    /// From the judge that counts, whether or not that is its score.
    pub has_judgement: bool,
    pub is_old_rubric: bool,
    pub is_drawn: bool,
    pub is_read: bool,
    /// Its unit is its problem.
    pub has_problem: bool,
    pub is_of_replay: bool,
    pub is_of_model: bool,
}

/// Each attempt's are together, in order of question.
pub fn list(attempts: &mut [AttemptRecord]) -> Vec<Brief> {
    let mut briefs = Vec::with_capacity(attempts.iter().map(|attempt| attempt.answers.len()).sum());
    for attempt in attempts {
        attempt.first_brief = briefs.len();
        let own = (0..).zip(&attempt.answers);
        briefs.extend(own.map(|(position, answer)| Brief::of(attempt, position, answer)));
        briefs[attempt.first_brief..].sort_by_key(|brief| brief.asked);
    }
    briefs
}

impl Brief {
    fn of(attempt: &AttemptRecord, position: u32, answer: &AnswerRecord) -> Self {
        Self {
            unit: attempt.unit_of(answer),
            asked: answer.asked as u32,
            position,
            state: answer.state,
            score: answer.graded.map_or(0.0, |graded| graded.score.to_f64()),
            is_graded: answer.graded.is_some(),
            pile: answer.pile.as_ref().map_or(0, Pile::number),
            has_pile: answer.pile.is_some(),
            is_pending: answer.is_pending,
            is_ungraded: answer.is_ungraded(),
            is_under_review: answer.has_score_under_review(),
            is_judged: answer.is_judged(),
            has_judgement: answer.judged.is_some(),
            is_old_rubric: answer.is_old_rubric(),
            is_drawn: answer.drawings > 0,
            is_read: !answer.tags().is_empty(),
            has_problem: answer.problem.is_some(),
            is_of_replay: attempt.replay_of.is_some(),
            is_of_model: attempt.kind == RespondentKind::Model,
        }
    }

    pub fn answer<'a>(&self, attempt: &'a AttemptRecord) -> &'a AnswerRecord {
        &attempt.answers[self.position as usize]
    }

    /// As `Counting::score`.
    pub fn score(&self, counting: Counting) -> Option<f64> {
        match self.state {
            _ if self.is_pending => None,
            AnswerState::Skipped => counting.skip_score.map(Score::to_f64),
            _ => self.is_graded.then_some(self.score),
        }
    }

    /// Whether it has a score, or will have.
    pub fn is_entry(&self, counting: Counting) -> bool {
        self.is_ungraded || self.score(counting).is_some()
    }

    pub fn pile_number(&self) -> Option<u64> {
        self.has_pile.then_some(self.pile)
    }
}
