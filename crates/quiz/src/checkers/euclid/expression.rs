//! Parses arithmetic on numbers, and chains of it joined by equals signs.

use std::cell::Cell;

use super::arithmetic::gcd;
use super::tokens::{Tokens, is_among};

/// Bounds both the depth of recursion and the work at each position.
const LONGEST_EXPRESSION: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Gcd,
    /// Two values in brackets.
    Pair,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    Number(i64),
    Binary(Operator, Box<Expression>, Box<Expression>),
}

impl Expression {
    /// None for a pair, a fraction or an overflow.
    pub fn value(&self) -> Option<i64> {
        let (operator, left, right) = match self {
            Self::Number(value) => return Some(*value),
            Self::Binary(operator, left, right) => (operator, left.value()?, right.value()?),
        };
        match operator {
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right).filter(|whole| whole * right == left),
            Operator::Modulo => left.checked_rem_euclid(right),
            Operator::Power => left.checked_pow(right.try_into().ok()?),
            Operator::Gcd => Some(gcd(left, right)),
            Operator::Pair => None,
        }
    }

    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Number(value) => Some(*value),
            Self::Binary(..) => None,
        }
    }

    pub fn operands(&self, wanted: Operator) -> Option<(&Self, &Self)> {
        match self {
            Self::Binary(operator, left, right) if *operator == wanted => Some((left, right)),
            _ => None,
        }
    }

    /// The operands, if both are plain numbers.
    pub fn numbers(&self, wanted: Operator) -> Option<(i64, i64)> {
        let (left, right) = self.operands(wanted)?;
        left.number().zip(right.number())
    }

    pub fn values(&self, wanted: Operator) -> Option<(i64, i64)> {
        let (left, right) = self.operands(wanted)?;
        left.value().zip(right.value())
    }

    /// Reads `2 * 462` as (2, 462), and `462` as (1, 462).
    pub fn factors(&self) -> Option<(i64, i64)> {
        self.numbers(Operator::Multiply).or(self.number().map(|value| (1, value)))
    }
}

pub fn is_operator(text: &str) -> bool {
    matches!(text, "+" | "-" | "*" | "/" | "mod" | "^")
}

/// One or more expressions that are said to be equal.
pub struct Chain {
    pub sides: Vec<Expression>,
    pub start: usize,
    pub end: usize,
}

impl Chain {
    pub fn parse(tokens: &Tokens, start: usize) -> Option<Self> {
        let (first, mut end) = parse(tokens, start)?;
        let mut sides = vec![first];
        loop {
            let is_calculation = sides.len() == 1
                && sides[0].number().is_none()
                && sides[0].operands(Operator::Pair).is_none();
            let is_equals = tokens.text(end) == "=";
            if !(is_equals || is_calculation && is_among(tokens.text(end), "is gives ->")) {
                break;
            }
            match parse(tokens, end + 1) {
                // After an arrow or a word, more arithmetic is the next step, and not a value.
                Some((side, next)) if is_equals || is_value(tokens, &side, next) => {
                    sides.push(side);
                    end = next;
                }
                _ => break,
            }
        }
        Some(Self { sides, start, end })
    }

    /// The first two sides that differ.
    pub fn mismatch(&self) -> Option<(i64, i64)> {
        let mut values = self.sides.iter().filter_map(Expression::value);
        let first = values.next()?;
        values.find(|value| *value != first).map(|other| (first, other))
    }
}

fn is_value(tokens: &Tokens, side: &Expression, next: usize) -> bool {
    side.number().is_some() && !is_among(tokens.text(next), "= goes left remainder")
        || tokens.text(next) == "remainder" && tokens.text(next + 1) != "."
}

/// The expression that starts here, and where it ends.
pub fn parse(tokens: &Tokens, at: usize) -> Option<(Expression, usize)> {
    Parser { tokens, limit: Cell::new(at + LONGEST_EXPRESSION) }.expression(at, 0)
}

struct Parser<'a> {
    tokens: &'a Tokens,
    limit: Cell<usize>,
}

impl Parser<'_> {
    fn expression(&self, at: usize, loosest: u8) -> Option<(Expression, usize)> {
        let (mut left, mut at) = self.operand(at)?;
        loop {
            let (operator, binding, start) = match self.tokens.text(at) {
                "+" => (Operator::Add, 1, at + 1),
                "-" => (Operator::Subtract, 1, at + 1),
                "*" => (Operator::Multiply, 2, at + 1),
                "/" => (Operator::Divide, 2, at + 1),
                "mod" => (Operator::Modulo, 2, at + 1),
                "^" => (Operator::Power, 3, at + 1),
                "(" if self.is_bracketed_number(at) => (Operator::Multiply, 2, at),
                _ => break,
            };
            if binding <= loosest {
                break;
            }
            let Some((right, end)) = self.expression(start, binding) else {
                // Keeps the enclosing levels from trying this operand again.
                self.limit.set(start);
                break;
            };
            (left, at) = (Expression::Binary(operator, left.into(), right.into()), end);
        }
        Some((left, at))
    }

    fn is_bracketed_number(&self, at: usize) -> bool {
        let digits = at + 1 + usize::from(self.tokens.text(at + 1) == "-");
        self.tokens.number(digits).is_some() && self.tokens.text(digits + 1) == ")"
    }

    fn operand(&self, at: usize) -> Option<(Expression, usize)> {
        if at >= self.limit.get() {
            return None;
        }
        match self.tokens.text(at) {
            "#" => Some((Expression::Number(self.tokens.number(at)?), at + 1)),
            "-" => Some((Expression::Number(-self.tokens.number(at + 1)?), at + 2)),
            "(" | "[" => self.bracket(at, Operator::Pair),
            "gcd" if self.tokens.text(at + 1) == "(" => self.bracket(at + 1, Operator::Gcd),
            "gcd" => {
                let at = at + 1 + usize::from(is_among(self.tokens.text(at + 1), "of for between"));
                let [left, right] =
                    [at, at + 2].map(|at| self.tokens.number(at).map(Expression::Number));
                let call = Expression::Binary(Operator::Gcd, left?.into(), right?.into());
                is_among(self.tokens.text(at + 1), "and , |").then_some((call, at + 3))
            }
            _ => None,
        }
    }

    fn bracket(&self, at: usize, operator: Operator) -> Option<(Expression, usize)> {
        let (mut inside, mut end) = self.expression(at + 1, 0)?;
        if is_among(self.tokens.text(end), ", ;") {
            let (right, next) = self.expression(end + 1, 0)?;
            (inside, end) = (Expression::Binary(operator, inside.into(), right.into()), next);
        }
        is_among(self.tokens.text(end), ") ]").then_some((inside, end + 1))
    }
}
