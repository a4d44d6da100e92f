//! Tests an example of two different pairs (s, t) with sa + tb = GCD(a, b).

use std::collections::BTreeSet;

use super::arithmetic::{gcd, is_bezout_pair};
use super::counterexample::Finding;
use super::examples::{assigned, calls};
use super::expression::{Chain, Expression, Operator};
use super::tokens::Tokens;

type Pair = (i64, i64);

pub fn test(tokens: &Tokens, chains: &[Chain]) -> Option<Finding> {
    let named = assigned(tokens, ["a", "b"]).complete;
    let inputs = named.last().map(|[a, b]| (*a, *b)).or(calls(chains).first().copied());
    let (a, b) = inputs.or_else(|| infer_inputs(chains)).filter(|(a, b)| *a > 0 && *b > 0)?;
    let mut pairs = solutions(chains, (a, b));
    pairs.extend(assigned(tokens, ["s", "t"]).complete.iter().map(|[s, t]| (*s, *t)));
    let sides = chains.iter().flat_map(|chain| &chain.sides);
    pairs.extend(
        sides.filter_map(|side| side.values(Operator::Pair)).filter(|pair| *pair != (a, b)),
    );
    let (valid, invalid): (Vec<_>, Vec<_>) =
        pairs.into_iter().partition(|pair| is_bezout_pair(*pair, (a, b)));
    let (inputs, divisor) = (format!("for a = {a}, b = {b}"), gcd(a, b));
    let failure = invalid.first().map(|pair| format!("{pair:?} does not give {divisor}"));
    Some(match (valid.as_slice(), failure) {
        ([first, second, ..], failure) => Finding {
            is_valid: true,
            description: format!("{inputs}, both {first:?} and {second:?} give {divisor}"),
            doubt: failure.or((named.len() > 1).then(|| "it uses other numbers too".into())),
        },
        (_, Some(failure)) => Finding::new(false, format!("{inputs}, {failure}")),
        (_, None) => return None,
    })
}

/// The pairs that equations such as `2 * 2 - 1 * 3 = 1` show.
fn solutions(chains: &[Chain], (a, b): Pair) -> BTreeSet<Pair> {
    let solution = |side: &Expression| {
        let [(first, _), (second, sign)] = terms(side)?;
        let straight = || Some((coefficient(first, a)?, sign * coefficient(second, b)?));
        let crossed = || Some((sign * coefficient(second, a)?, coefficient(first, b)?));
        straight().or_else(crossed).filter(|pair| is_bezout_pair(*pair, (a, b)))
    };
    // A later side without products only works out the one before it.
    let sides = chains.iter().flat_map(|chain| {
        let is_sum_of_numbers = |side: &Expression| {
            side.numbers(Operator::Add).or(side.numbers(Operator::Subtract)).is_some()
        };
        let has_products =
            chain.sides.iter().any(|side| terms(side).is_some() && !is_sum_of_numbers(side));
        chain.sides.iter().filter(move |side| !(has_products && is_sum_of_numbers(side)))
    });
    sides.filter_map(solution).collect()
}

/// The factors and sign of each term of a sum or difference.
fn terms(side: &Expression) -> Option<[(Pair, i64); 2]> {
    let sum = side.operands(Operator::Add).map(|operands| (operands, 1));
    let ((left, right), sign) = sum.or(side.operands(Operator::Subtract).map(|both| (both, -1)))?;
    Some([(left.factors()?, 1), (right.factors()?, sign)])
}

fn coefficient((left, right): Pair, input: i64) -> Option<i64> {
    [(left, right), (right, left)]
        .into_iter()
        .find_map(|(other, factor)| (factor.abs() == input).then(|| other * factor.signum()))
}

/// Where a and b go unnamed, they are the factors that two equations share.
fn infer_inputs(chains: &[Chain]) -> Option<Pair> {
    let [(first, _), (second, _)] = chains.iter().flat_map(|chain| &chain.sides).find_map(terms)?;
    let candidates = [first.1, first.0].map(|a| [second.1, second.0].map(|b| (a.abs(), b.abs())));
    candidates.into_iter().flatten().find(|inputs| solutions(chains, *inputs).len() > 1)
}
