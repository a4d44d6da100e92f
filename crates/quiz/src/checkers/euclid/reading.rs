//! Sorts a trace's statements into steps, stated results and what is left unexplained.

use super::arithmetic::{gcd, ordered};
use super::replay::Replay;
use super::statements::Statement;

#[derive(Default)]
pub struct Reading {
    pub replay: Replay,
    pub results: Vec<i64>,
    pub unread: Vec<Option<i64>>,
    inputs: (i64, i64),
    /// They become results unless a step or a named result follows.
    conclusions: Vec<i64>,
    /// How many results are given for a pair that the trace never reached.
    foreign_results: usize,
    /// A stray number after the working and the result, which could be a second result.
    afterthought: Option<i64>,
    /// A false statement after the result, which could be another.
    late_problem: Option<String>,
}

impl Reading {
    pub fn new(statements: &[Statement], a: i64, b: i64) -> Self {
        let mut reading = Self { replay: Replay::new(a, b), inputs: (a, b), ..Self::default() };
        let mut previous = None;
        for statement in statements {
            reading.follow(statement);
            reading.note(statement, previous);
            previous = Some(statement);
        }
        reading.replay.finish();
        // After a named result, "so it is 0" speaks of the remainder.
        reading.conclusions.retain(|value| *value != 0 || reading.results.is_empty());
        reading.results.append(&mut reading.conclusions);
        reading
    }

    fn follow(&mut self, statement: &Statement) {
        let (steps, had_problem) = (self.replay.steps, self.replay.problem.is_some());
        self.replay.follow(statement);
        if !had_problem && !self.results.is_empty() {
            self.late_problem.clone_from(&self.replay.problem);
        }
        if self.replay.steps > steps {
            self.move_on();
        }
    }

    /// What came before was part of the working after all.
    fn move_on(&mut self) {
        self.unread.extend(self.conclusions.drain(..).map(Some));
        self.afterthought = None;
    }

    fn note(&mut self, statement: &Statement, previous: Option<&Statement>) {
        let (a, b) = self.inputs;
        match *statement {
            Statement::Conclusion(value) if previous.is_none() => self.results.push(value),
            Statement::Conclusion(value) => self.conclusions.push(value),
            Statement::Result(value) => match previous {
                Some(Statement::Pair(left, right)) => {
                    self.note_result_of(ordered(*left, *right), value)
                }
                _ => self.note_result(value),
            },
            Statement::Unread(Some(value)) if value == a || value == b => {
                self.unread.push(Some(value))
            }
            Statement::Assertion(value) | Statement::Unread(Some(value)) => {
                self.unread.push(Some(value));
                let stated = self.results.first().or(self.conclusions.first());
                if value != 0 && stated.is_some_and(|stated| *stated != value) {
                    self.afterthought = Some(value);
                }
            }
            Statement::Unread(None) => self.unread.push(None),
            _ => {}
        }
    }

    fn note_result(&mut self, value: i64) {
        self.results.push(value);
        self.move_on();
    }

    fn note_result_of(&mut self, pair: (i64, i64), value: i64) {
        let ((a, b), (larger, smaller)) = (self.inputs, pair);
        let divisor = gcd(a, b);
        // A check that nothing common is left, as in "gcd(43, 21) = 1".
        if value == 1 && divisor > 1 && pair == ordered(a / divisor, b / divisor) {
            return;
        }
        // "gcd(4, 2) = 2" may stand for the last division.
        let is_last = pair == self.replay.pair && larger.checked_rem(smaller) == Some(0);
        if is_last && value == smaller && self.replay.steps > 0 && self.replay.end().is_none() {
            self.replay.follow(&Statement::Pair(smaller, 0));
        }
        self.foreign_results += usize::from(!self.replay.has_visited(pair));
        self.note_result(value);
    }

    /// Why the stated result may not be the one that is meant.
    pub fn doubt(&self) -> Option<String> {
        if let Some(number) = self.afterthought {
            Some(format!("it goes on to mention {number}"))
        } else if self.foreign_results == self.results.len() {
            Some("that is said of other numbers".into())
        } else if self.results.iter().any(|result| *result < 0) {
            Some("the sign may be a dash".into())
        } else {
            self.late_problem.clone()
        }
    }

    /// Something in the working that was not understood, or that is false outside the steps.
    pub fn loose_end(&self) -> Option<String> {
        let is_known =
            |number| self.replay.known.contains(&number) || self.results.first() == Some(&number);
        self.replay.problem.clone().or_else(|| {
            Some(match self.unread.iter().find(|number| !number.is_some_and(is_known))? {
                Some(number) => format!("could not place {number} in the working"),
                None => "could not read every number".into(),
            })
        })
    }

    pub fn flaw_in_steps(&self) -> Option<String> {
        let Replay { pair: (larger, smaller), steps, .. } = self.replay;
        let slip = self.replay.slips.first().map(|slip| slip.description.clone());
        slip.or_else(|| self.loose_end()).or_else(|| match (steps, self.replay.end()) {
            (0, _) => Some("found no steps".into()),
            (_, None) => Some(format!("found no step from ({larger}, {smaller})")),
            _ => None,
        })
    }
}
