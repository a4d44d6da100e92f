//! Reads an answer, and keeps account of what it has not understood.
//!
//! Text becomes `Token`s. A `Reading` of them begins with nothing read. A token is read only as
//! part of a declared result, or of a clause that matches a pattern of a `Grammar`.

mod amount;
mod clauses;
mod coverage;
mod declared;
mod expression;
mod grammar;
mod lexer;
mod markup;
mod matcher;
mod opening;

use std::ops::Range;

pub use amount::{Amount, amount};
pub use clauses::Clause;
pub use coverage::{Coverage, Needs};
pub use expression::{Expression, Operator, equation, expression};
pub use grammar::{Grammar, Terminals};
pub use lexer::{Token, lex, lex_grouping_if, text_at};

/// More than this is not searched for clauses, and so stays unread.
const MOST_TOKENS: usize = 6000;

pub struct Reading {
    pub tokens: Vec<Token>,
    is_read: Vec<bool>,
    /// Where the working ends, if a declared result follows it.
    declared_from: Option<usize>,
    must_be_whole: bool,
}

impl Reading {
    pub fn new(tokens: Vec<Token>) -> Self {
        Self {
            is_read: vec![false; tokens.len()],
            tokens,
            declared_from: None,
            must_be_whole: false,
        }
    }

    /// For a text that is of no use unless all of it can be read. It gives up at the first gap.
    pub fn whole_or_nothing(tokens: &[Token]) -> Self {
        Self { must_be_whole: true, ..Self::new(tokens.to_vec()) }
    }

    /// The result that the answer closes with, if it is marked as that and `read` takes all of it.
    pub fn declared<T>(&mut self, read: impl Fn(&[Token]) -> Option<T>) -> Option<T> {
        let (from, value) = declared::find(&self.tokens, read)?;
        self.is_read[from..].fill(true);
        // A box that ends an equation is part of the working too.
        let ends_equation =
            from > 0 && self.tokens[from - 1].text == "=" && self.tokens[from].is_box_edge();
        let box_end = self.tokens.iter().rposition(Token::is_box_edge).filter(|_| ends_equation);
        self.declared_from = Some(box_end.unwrap_or(from));
        Some(value)
    }

    /// For a declared result that was found without tokens, and begins at this byte.
    pub fn declare_from(&mut self, start: usize) {
        let from = self.tokens.iter().take_while(|token| token.span.start < start).count();
        self.is_read[from..].fill(true);
        self.declared_from = Some(from);
    }

    /// What comes before a declared result, or else everything.
    pub fn working(&self) -> Range<usize> {
        0..self.declared_from.unwrap_or(self.tokens.len())
    }

    /// The last sentence of the working that is no sign-off.
    pub fn last_sentence(&self) -> Range<usize> {
        let end = declared::before_sign_off(&self.tokens[self.working()]);
        let start = self.tokens[..end].iter().rposition(Token::ends_sentence);
        start.map_or(0, |stop| stop + 1)..end
    }

    /// Covers as much of `range` as it can with clauses. `interpret` says what each one states; one
    /// that it can make nothing of stays unread.
    pub fn read<T>(
        &mut self,
        range: Range<usize>,
        grammar: &Grammar,
        terminals: &dyn Terminals,
        mut interpret: impl FnMut(&Clause) -> Option<Vec<T>>,
    ) -> Vec<T> {
        if range.len() > MOST_TOKENS {
            return Vec::new();
        }
        // Once it is known not to be the declared result, a box is only emphasis.
        let (boxes, places): (Vec<_>, Vec<_>) =
            range.partition(|&at| self.tokens[at].is_box_edge());
        boxes.into_iter().for_each(|at| self.is_read[at] = true);
        let tokens: Vec<Token> = places.iter().map(|&at| self.tokens[at].clone()).collect();
        let mut statements = Vec::new();
        for clause in clauses::cover(&tokens, grammar, terminals, self.must_be_whole) {
            let stated = if clause.says_nothing() { Some(Vec::new()) } else { interpret(&clause) };
            if let Some(stated) = stated {
                places[clause.range].iter().for_each(|&at| self.is_read[at] = true);
                statements.extend(stated);
            }
        }
        statements
    }

    /// Reads only the clauses that state nothing.
    pub fn pass_over(&mut self, range: Range<usize>, grammar: &Grammar, terminals: &dyn Terminals) {
        self.read(range, grammar, terminals, |_| None::<Vec<()>>);
    }

    /// Whether it is empty, or says only that its author does not know. Then all of it is read.
    pub fn is_no_attempt(&mut self) -> bool {
        let gives_up = declared::gives_up(&self.tokens);
        self.is_read.iter_mut().for_each(|is_read| *is_read |= gives_up);
        gives_up
    }

    pub fn is_complete(&self) -> bool {
        self.is_read.iter().all(|&is_read| is_read)
    }
}
