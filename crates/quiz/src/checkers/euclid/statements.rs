//! What the clauses of a trace state.

use num_traits::{CheckedDiv, Signed};

use super::Pair;
use crate::numbers::{self, Exact, exact};
use crate::reading::{Clause, Expression, Operator, amount};

#[derive(Debug, Clone, PartialEq)]
pub enum GcdStatement {
    Division {
        dividend: i64,
        divisor: i64,
        quotient: Option<i64>,
        remainder: Option<i64>,
    },
    Quotient(i64),
    Remainder(i64),
    /// `total = factors + rest`, or the same written as a subtraction.
    Reduction {
        total: i64,
        factors: Pair,
        rest: i64,
        is_subtraction: bool,
    },
    Pair(i64, i64),
    /// A row of a table, or a run of remainders.
    Row(Vec<i64>),
    /// The GCD, of the inputs unless it names a pair.
    Result(Option<Pair>, i64),
    /// Arithmetic that is true, and no step.
    Aside,
    Falsehood(String),
    /// Part of a step, but after the result it would change that.
    Instruction,
}

pub fn of(clause: &Clause) -> Option<Vec<GcdStatement>> {
    let number = |name| clause.wholes(name).map(|found| found.first().copied());
    let pair = number("a")?.zip(number("b")?);
    Some(vec![match clause.tag {
        "Division" => {
            let (dividend, divisor) = pair?;
            let remainder = number("r")?.or(clause.part("none").map(|_| 0));
            let estimate = || {
                let given = amount(clause.part("q")?, 0)?.value;
                let worked = exact(dividend).checked_div(&exact(divisor))?;
                is_rounded(&worked, &given).then(|| numbers::small(&given.floor()))
            };
            let quotient = number("q").or_else(estimate)?;
            GcdStatement::Division { dividend, divisor, quotient, remainder }
        }
        "Equation" => return equation(&clause.sides("e")?),
        "Instruction" => GcdStatement::Instruction,
        "Quotient" => GcdStatement::Quotient(clause.whole("q")?),
        "Remainder" => GcdStatement::Remainder(clause.whole("r")?),
        "Pair" => return Some(pair.map(|(a, b)| GcdStatement::Pair(a, b)).into_iter().collect()),
        "Row" => GcdStatement::Row(clause.wholes("n")?),
        "Result" => GcdStatement::Result(pair, clause.whole("n")?),
        "Worked" => {
            let sides = clause.sides("e")?;
            let result = GcdStatement::Result(pair, sides.last()?.whole()?);
            return Some(vec![falsehood(&sides)?.unwrap_or(GcdStatement::Aside), result]);
        }
        "Aside" => GcdStatement::Aside,
        "Coprime" => GcdStatement::Result(None, 1),
        _ => return None,
    }])
}

fn call(side: &Expression) -> Option<Pair> {
    let [a, b] = side.arguments("gcd")? else { return None };
    numbers::small(&a.value()?).zip(numbers::small(&b.value()?))
}

fn equation(sides: &[Expression]) -> Option<Vec<GcdStatement>> {
    let calls: Vec<Pair> = sides.iter().map_while(call).collect();
    let (Some(&last_call), rest) = (calls.last(), &sides[calls.len()..]) else {
        return arithmetic(sides);
    };
    let mut statements: Vec<_> = calls.iter().map(|&(a, b)| GcdStatement::Pair(a, b)).collect();
    if let Some(last) = rest.last() {
        statements.extend(falsehood(rest)?);
        statements.push(GcdStatement::Result(Some(last_call), last.whole()?));
    }
    Some(statements)
}

/// The first two sides that differ, if any do. `None` if one has no value.
pub fn falsehood(sides: &[Expression]) -> Option<Option<GcdStatement>> {
    let values: Vec<Exact> = sides.iter().map(Expression::value).collect::<Option<_>>()?;
    let [left, right] = match values.windows(2).find(|pair| pair[0] != pair[1]) {
        Some(pair) => [0, 1].map(|side| crate::checkers::excerpt(&numbers::written(&pair[side]))),
        None => return Some(None),
    };
    Some(Some(GcdStatement::Falsehood(format!("an equation sets {left} equal to {right}"))))
}

fn arithmetic(sides: &[Expression]) -> Option<Vec<GcdStatement>> {
    let (step, worked) = match sides {
        [Expression::Number(value), worked @ ..] if worked[0].whole().is_none() => {
            (step(&worked[0], value), worked)
        }
        [worked @ .., Expression::Number(value)] => (step(&worked[0], value), worked),
        _ => (None, sides),
    };
    Some(match step {
        Some(step) => falsehood(worked)?.into_iter().chain([step]).collect(),
        None => vec![falsehood(sides)?.unwrap_or(GcdStatement::Aside)],
    })
}

fn is_rounded(worked: &Exact, given: &Exact) -> bool {
    !given.is_integer() && (worked - given).abs() * exact(10) < exact(1)
}

/// The step that `worked = value` would be, whether or not it is true.
fn step(worked: &Expression, value: &Exact) -> Option<GcdStatement> {
    let two = |side: &Expression, operator| {
        let [left, right] = side.operands(operator)?;
        left.whole().zip(right.whole())
    };
    let factors =
        |side: &Expression| two(side, Operator::Multiply).or_else(|| Some((side.whole()?, 1)));
    if let Some((dividend, divisor)) = two(worked, Operator::Divide) {
        let is_rounded = is_rounded(&worked.value()?, value);
        let quotient = numbers::small(&if is_rounded { value.floor() } else { value.clone() })?;
        return Some(GcdStatement::Division {
            dividend,
            divisor,
            quotient: Some(quotient),
            remainder: None,
        });
    }
    let number = numbers::small(value)?;
    if let Some((dividend, divisor)) = two(worked, Operator::Modulo) {
        return Some(GcdStatement::Division {
            dividend,
            divisor,
            quotient: None,
            remainder: Some(number),
        });
    }
    if let Some([total, taken]) = worked.operands(Operator::Subtract) {
        let (total, factors) = (total.whole()?, factors(taken)?);
        return Some(GcdStatement::Reduction {
            total,
            factors,
            rest: number,
            is_subtraction: true,
        });
    }
    let (factors, rest) = match worked.operands(Operator::Add) {
        Some([left, right]) if right.whole().is_some() => (factors(left)?, right.whole()?),
        Some([left, right]) => (factors(right)?, left.whole()?),
        None => (two(worked, Operator::Multiply)?, 0),
    };
    Some(GcdStatement::Reduction { total: number, factors, rest, is_subtraction: false })
}
