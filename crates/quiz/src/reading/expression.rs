//! Expressions and equations, with their exact values.

use num_integer::Integer;
use num_traits::{Pow, ToPrimitive, Zero};

use super::{Token, text_at};
use crate::numbers::Exact;

const DEEPEST: usize = 100;
const MOST_OPERATIONS: usize = 300;
const MOST_BITS: u64 = 20_000;

#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    Number(Exact),
    /// A letter, with any index.
    Name(String),
    Operation(Operator, Box<[Expression; 2]>),
    /// `gcd`, `min`, or with no name a tuple.
    Call(&'static str, Vec<Expression>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
}

/// The longest one that begins at `at`, and where it ends.
pub fn expression(tokens: &[Token], at: usize) -> Option<(Expression, usize)> {
    Parser { tokens, operations: 0 }.binary(at, 0, 0)
}

/// The sides of `a = b = c`. An expression alone is one side.
pub fn equation(tokens: &[Token], at: usize) -> Option<(Vec<Expression>, usize)> {
    let mut parser = Parser { tokens, operations: 0 };
    let (first, mut end) = parser.binary(at, 0, 0)?;
    let mut sides = vec![first];
    loop {
        // A long equation goes on at the start of the next line.
        let sign = end + usize::from(text_at(tokens, end) == "\n" && sides.len() > 1);
        match (text_at(tokens, sign) == "=").then(|| parser.binary(sign + 1, 0, 0)).flatten() {
            Some((side, next)) => {
                sides.push(side);
                end = next;
            }
            None => return Some((sides, end)),
        }
    }
}

impl Expression {
    /// `None` if it has a name or a tuple, divides by zero, or is huge.
    pub fn value(&self) -> Option<Exact> {
        self.value_with(&|_| None)
    }

    pub fn value_with(&self, names: &dyn Fn(&str) -> Option<Exact>) -> Option<Exact> {
        match self {
            Self::Number(value) => Some(value.clone()),
            Self::Name(name) => names(name),
            Self::Operation(operator, operands) => {
                operator.apply(operands[0].value_with(names)?, operands[1].value_with(names)?)
            }
            Self::Call(name, arguments) => {
                let values = arguments.iter().map(|argument| argument.value_with(names));
                let values = values.collect::<Option<Vec<_>>>()?.into_iter();
                match *name {
                    "min" => values.min(),
                    "gcd" if values.as_slice().iter().all(Exact::is_integer) => values
                        .map(|value| value.to_integer())
                        .reduce(|a, b| a.gcd(&b))
                        .map(Exact::from),
                    _ => None,
                }
            }
        }
    }

    pub fn operands(&self, wanted: Operator) -> Option<&[Self; 2]> {
        match self {
            Self::Operation(operator, operands) if *operator == wanted => Some(operands),
            _ => None,
        }
    }

    pub fn arguments(&self, wanted: &str) -> Option<&[Self]> {
        match self {
            Self::Call(name, arguments) if *name == wanted => Some(arguments),
            _ => None,
        }
    }

    /// Its value, if it is written as one whole number of at most 15 digits.
    pub fn whole(&self) -> Option<i64> {
        let Self::Number(value) = self else { return None };
        crate::numbers::small(value)
    }
}

impl Operator {
    fn apply(self, left: Exact, right: Exact) -> Option<Exact> {
        let bits = |value: &Exact| value.numer().bits() + value.denom().bits();
        let value = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide | Self::Modulo if right.is_zero() => return None,
            Self::Divide => left / right,
            Self::Modulo => &left - (&left / &right).floor() * right,
            Self::Power => {
                let power = right.is_integer().then(|| right.to_u16())??;
                (bits(&left) * u64::from(power) <= MOST_BITS).then(|| Pow::pow(left, power))?
            }
        };
        (bits(&value) <= MOST_BITS).then_some(value)
    }

    fn binding(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Multiply | Self::Divide | Self::Modulo => 2,
            Self::Power => 3,
        }
    }
}

struct Parser<'a> {
    tokens: &'a [Token],
    operations: usize,
}

impl Parser<'_> {
    /// Takes the operators that bind more tightly than `looser`.
    fn binary(&mut self, at: usize, looser: u8, depth: usize) -> Option<(Expression, usize)> {
        let (mut left, mut end) = self.operand(at, depth)?;
        while let Some((operator, next)) =
            self.operator(end).filter(|(found, _)| found.binding() > looser)
        {
            // Powers group from the right.
            let binding = operator.binding() - u8::from(operator == Operator::Power);
            let Some((right, after)) = self.binary(next, binding, depth + 1) else { break };
            (left, end) = (Expression::Operation(operator, Box::new([left, right])), after);
        }
        Some((left, end))
    }

    fn operator(&self, at: usize) -> Option<(Operator, usize)> {
        let (token, next) = (self.tokens.get(at)?, self.tokens.get(at + 1));
        let is_before_number = next.is_some_and(|next| next.number.is_some());
        let operator = match token.text.as_str() {
            "+" | "plus" => Operator::Add,
            "-" | "minus" => Operator::Subtract,
            "*" | "times" => Operator::Multiply,
            "x" if is_before_number => Operator::Multiply,
            "/" => Operator::Divide,
            "divided" if text_at(self.tokens, at + 1) == "by" => {
                return Some((Operator::Divide, at + 2));
            }
            "mod" | "modulo" | "%" => Operator::Modulo,
            "^" => Operator::Power,
            // As in `2(560)` and `2x`, but not `1r212`.
            "(" if token.is_joined => return Some((Operator::Multiply, at)),
            _ if token.is_joined && token.is_letter() && !is_before_number => {
                return Some((Operator::Multiply, at));
            }
            _ => return None,
        };
        Some((operator, at + 1))
    }

    fn operand(&mut self, at: usize, depth: usize) -> Option<(Expression, usize)> {
        self.operations += 1;
        let token = self
            .tokens
            .get(at)
            .filter(|_| depth <= DEEPEST && self.operations <= MOST_OPERATIONS)?;
        match (token.text.as_str(), &token.number) {
            (_, Some(value)) => Some((Expression::Number(value.clone()), at + 1)),
            ("-" | "minus", _) => {
                Some(match self.binary(at + 1, Operator::Multiply.binding(), depth + 1)? {
                    (Expression::Number(value), end) => (Expression::Number(-value), end),
                    (inner, end) => {
                        let operands = Box::new([Expression::Number(Exact::zero()), inner]);
                        (Expression::Operation(Operator::Subtract, operands), end)
                    }
                })
            }
            ("(", _) => match self.list(at, depth)? {
                (mut inner, end) if inner.len() == 1 => Some((inner.pop()?, end)),
                (members, end) => Some((Expression::Call("", members), end)),
            },
            (name @ ("gcd" | "hcf" | "gcf" | "min"), _) => {
                let (arguments, end) = self.list(at + 1, depth)?;
                Some((Expression::Call(if name == "min" { "min" } else { "gcd" }, arguments), end))
            }
            (letter, _) if token.is_letter() => Some(match text_at(self.tokens, at + 1) {
                "_" => {
                    (Expression::Name(format!("{letter}{}", self.tokens.get(at + 2)?.text)), at + 3)
                }
                _ => (Expression::Name(letter.to_owned()), at + 1),
            }),
            _ => None,
        }
    }

    /// From the opening bracket to past the closing one.
    fn list(&mut self, mut at: usize, depth: usize) -> Option<(Vec<Expression>, usize)> {
        let closing = match text_at(self.tokens, at) {
            "(" => ")",
            "{" => "}",
            _ => return None,
        };
        let mut members = Vec::new();
        loop {
            let (member, end) = self.binary(at + 1, 0, depth + 1)?;
            members.push(member);
            match text_at(self.tokens, end) {
                "," => at = end,
                found => return (found == closing).then_some((members, end + 1)),
            }
        }
    }
}
