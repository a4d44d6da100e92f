//! The things that a trace can say, and which of them an equation says.

use super::expression::{Chain, Expression, Operator};

#[derive(Debug, Clone, PartialEq)]
pub enum Statement {
    /// Without a remainder, it is announced and may be finished by later statements.
    Division {
        dividend: i64,
        divisor: i64,
        quotient: Option<i64>,
        remainder: Option<i64>,
    },
    Quotient(i64),
    Remainder(i64),
    /// `total = factors + rest` or `total - factors = rest`; either factor may be the divisor.
    Reduction {
        total: i64,
        factors: (i64, i64),
        rest: i64,
        is_subtraction: bool,
    },
    Pair(i64, i64),
    /// Bare numbers: a table's row, or successive remainders.
    Row(Vec<i64>),
    /// Other arithmetic that holds.
    Aside,
    /// Other arithmetic that equates these two values.
    Falsehood(i64, i64),
    /// Named as the result.
    Result(i64),
    /// The result only if no step follows, as in "so 22".
    Conclusion(i64),
    /// Something other than the result is said to have this value.
    Assertion(i64),
    Unread(Option<i64>),
}

pub fn from_chain(chain: &Chain) -> Vec<Statement> {
    let pair = |side: &Expression| side.values(Operator::Gcd).or(side.values(Operator::Pair));
    if chain.sides.iter().any(|side| pair(side).is_some()) {
        let statements = chain.sides.iter().flat_map(|side| match (pair(side), side.number()) {
            (Some((left, right)), _) => vec![Statement::Pair(left, right)],
            (None, Some(value)) => vec![Statement::Result(value)],
            (None, None) => [Statement::Unread(side.value())]
                .into_iter()
                .chain(side.value().map(Statement::Result))
                .collect(),
        });
        return statements.collect();
    }
    if let Some(steps) = running_subtractions(&chain.sides) {
        return steps;
    }
    let falsehood = chain.mismatch().map(|(left, right)| Statement::Falsehood(left, right));
    match chain.sides.as_slice() {
        [only] => {
            let division = only.numbers(Operator::Modulo).or(only.numbers(Operator::Divide));
            vec![division.map_or(Statement::Unread(only.value()), |(dividend, divisor)| {
                Statement::Division { dividend, divisor, quotient: None, remainder: None }
            })]
        }
        [first, middle @ .., last] => {
            let step = step(first, last).or_else(|| step(last, first));
            let step = step.or_else(|| step_within(first, middle));
            // A slip that shows on several sides is still one slip.
            let is_counted = step.is_some() && (middle.is_empty() || first.value() != last.value());
            let falsehood = falsehood.filter(|_| !is_counted);
            [Some(step.unwrap_or(Statement::Aside)), falsehood].into_iter().flatten().collect()
        }
        [] => Vec::new(),
    }
}

fn step_within(first: &Expression, middle: &[Expression]) -> Option<Statement> {
    middle.iter().find_map(|side| step(first, side))
}

fn step(calculation: &Expression, value: &Expression) -> Option<Statement> {
    let value = value.number()?;
    let reduction = |total, factors, rest, is_subtraction| {
        Some(Statement::Reduction { total, factors, rest, is_subtraction })
    };
    if let Some((dividend, divisor)) = calculation.numbers(Operator::Modulo) {
        Some(Statement::Division { dividend, divisor, quotient: None, remainder: Some(value) })
    } else if let Some((dividend, divisor)) = calculation.numbers(Operator::Divide) {
        Some(Statement::Division { dividend, divisor, quotient: Some(value), remainder: None })
    } else if let Some(factors) = calculation.numbers(Operator::Multiply) {
        reduction(value, factors, 0, false)
    } else if let Some((left, right)) = calculation.operands(Operator::Add) {
        let (product, rest) = if right.number().is_some() { (left, right) } else { (right, left) };
        reduction(value, product.factors()?, rest.number()?, false)
    } else {
        let (total, factors) = subtraction(calculation)?;
        reduction(total, factors, value, true)
    }
}

/// Reads `946 - 2 * 462` and `946 - 462 - 462` alike.
fn subtraction(calculation: &Expression) -> Option<(i64, (i64, i64))> {
    let (left, right) = calculation.operands(Operator::Subtract)?;
    let factors = right.factors()?;
    if let Some(total) = left.number() {
        return Some((total, factors));
    }
    let (total, (count, amount)) = subtraction(left)?;
    (factors == (1, amount)).then_some((total, (count + 1, amount)))
}

/// Students write `946 - 462 = 484 - 462 = 22` for two steps.
fn running_subtractions(sides: &[Expression]) -> Option<Vec<Statement>> {
    let (last, calculations) = sides.split_last().filter(|(_, others)| others.len() > 1)?;
    let parts = calculations.iter().map(|side| side.numbers(Operator::Subtract));
    let parts = parts.collect::<Option<Vec<_>>>()?;
    let rests = parts.iter().skip(1).map(|(total, _)| *total).chain([last.number()?]);
    let steps = parts.iter().zip(rests).map(|(&(total, amount), rest)| Statement::Reduction {
        total,
        factors: (1, amount),
        rest,
        is_subtraction: true,
    });
    Some(steps.collect())
}
