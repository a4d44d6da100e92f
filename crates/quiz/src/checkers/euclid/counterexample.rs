//! Scores a counterexample to one of three false claims.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::arithmetic::{count_divisions, gcd, ordered, steps_in_words};
use super::bezout;
use super::claim::Claim;
use super::examples::{assigned, calls, chains};
use super::expression::{Chain, Expression, Operator};
use super::tokens::Tokens;
use super::wording::{find_doubt, is_no_attempt, settle, too_long};
use crate::Result;
use crate::checkers::Verdict;
use crate::checkers::plain_text::plain_text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    claim: Claim,
}

/// What testing the offered example showed.
pub struct Finding {
    pub is_valid: bool,
    pub description: String,
    pub doubt: Option<String>,
}

impl Finding {
    pub fn new(is_valid: bool, description: String) -> Self {
        Self { is_valid, description, doubt: None }
    }
}

pub fn check_counterexample(Params { claim }: Params, answer: &str) -> Result<Verdict> {
    // Examples are small, so a comma between digits separates two of them.
    let Some(tokens) = Tokens::read(answer, 0) else { return Ok(too_long()) };
    if is_no_attempt(&tokens) {
        return Ok(Verdict::certain(0, "no attempt"));
    }
    let chains = chains(&tokens);
    let finding = match claim {
        Claim::UniqueBezout => bezout::test(&tokens, &chains),
        Claim::Multiplicative => test_product(&tokens, &chains),
        Claim::DoublingTakesLonger => test_doubling(answer, &tokens, &chains),
    };
    let rejects = claim.is_rejected(&tokens);
    let miscalculation = find_miscalculation(&tokens, &chains);
    let doubt = find_doubt(&tokens).or(miscalculation.clone());
    Ok(match finding {
        Some(Finding { is_valid: true, description, doubt: own_doubt }) => {
            let stance = if claim.may_be_accepted(&tokens) {
                Some("it may accept the claim".into())
            } else {
                (!rejects).then(|| "it does not say that the claim is false".into())
            };
            settle(2, description, doubt.or(own_doubt).or(stance))
        }
        _ if claim.is_plainly_accepted(&tokens) => {
            settle(0, "says that the false claim is true".into(), doubt)
        }
        Some(Finding { description, .. }) => {
            Verdict::hint(i64::from(rejects && miscalculation.is_some()), description)
        }
        None if tokens.len() <= 8 && !tokens.mentions("# +") => {
            Verdict::hint(0, "gives no example")
        }
        None => Verdict::undecided("found no example in numbers to test"),
    })
}

fn find_miscalculation(tokens: &Tokens, chains: &[Chain]) -> Option<String> {
    // "7 / 2 = 3 remainder 1" is no equation of values.
    let equations = chains.iter().filter(|chain| tokens.text(chain.end) != "remainder");
    let (left, right) = equations.filter_map(Chain::mismatch).next()?;
    Some(format!("an equation sets {left} equal to {right}"))
}

/// Earlier examples may be failed attempts; the last is the one offered.
fn test_product(tokens: &Tokens, chains: &[Chain]) -> Option<Finding> {
    let named = assigned(tokens, ["a", "b", "x", "y"]);
    let called: HashSet<_> = calls(chains).into_iter().map(|(a, b)| ordered(a, b)).collect();
    let from_side = |side: &Expression| {
        if let Some((left, right)) = side.operands(Operator::Gcd) {
            let ((a, x), (b, y)) =
                left.numbers(Operator::Multiply).zip(right.numbers(Operator::Multiply))?;
            return called.contains(&ordered(a, b)).then_some([a, b, x, y]);
        }
        let (left, right) = side.operands(Operator::Multiply)?;
        let ((a, b), (x, y)) = left.numbers(Operator::Gcd).zip(right.numbers(Operator::Gcd))?;
        called.contains(&ordered(a.checked_mul(x)?, b.checked_mul(y)?)).then_some([a, b, x, y])
    };
    let unnamed = || chains.iter().flat_map(|chain| &chain.sides).rev().find_map(from_side);
    let [a, b, x, y] = named.complete.last().copied().or_else(unnamed)?;
    let example = format!("a = {a}, b = {b}, x = {x}, y = {y}");
    if [a, b, x, y].iter().any(|value| *value <= 0) {
        return Some(Finding::new(false, format!("{example} are not all positive")));
    }
    let (first, second) = (a.checked_mul(x)?, b.checked_mul(y)?);
    let (left, right) = (gcd(first, second), gcd(a, b).checked_mul(gcd(x, y))?);
    let description =
        format!("for {example}, GCD({first}, {second}) is {left} and the product is {right}");
    let is_about_others = !called.is_empty()
        && [(first, second), (a, b), (x, y)]
            .iter()
            .all(|(p, q)| !called.contains(&ordered(*p, *q)));
    let doubt = (named.has_leftover || is_about_others).then(|| "it uses other numbers too".into());
    Some(Finding { is_valid: left != right, description, doubt })
}

fn test_doubling(answer: &str, tokens: &Tokens, chains: &[Chain]) -> Option<Finding> {
    let named = assigned(tokens, ["x", "y"]);
    let mut pairs = calls(chains);
    let sides = chains.iter().flat_map(|chain| &chain.sides);
    pairs.extend(sides.filter_map(|side| side.values(Operator::Pair)));
    let written: HashSet<_> = pairs.iter().copied().collect();
    let is_doubled = |(x, y): &(i64, i64)| *y > 0 && written.contains(&(x.saturating_mul(2), *y));
    let unnamed = pairs.iter().copied().find(is_doubled);
    let (x, y) = named.complete.last().map(|[x, y]| (*x, *y)).or(unnamed)?;
    if y <= 0 || x <= y {
        return Some(Finding::new(false, format!("x = {x}, y = {y} does not have x > y > 0")));
    }
    let double = x.checked_mul(2)?;
    let (before, after) = (count_divisions(x, y), count_divisions(double, y));
    let description = format!(
        "GCD({x}, {y}) takes {} and GCD({double}, {y}) takes {after}",
        steps_in_words(before)
    );
    let has_rival = named.complete.is_empty()
        && pairs.iter().any(|pair| is_doubled(pair) && pair.0 > pair.1 && *pair != (x, y));
    let doubt = (named.has_leftover || has_rival).then(|| "it uses other numbers too".into());
    let doubt =
        doubt.or(is_miscounted(answer, [before, after]).then(|| "it counts other steps".into()));
    Some(Finding { is_valid: after <= before, description, doubt })
}

/// Counting calls, or leaving out the last division, shifts both counts by one.
fn is_miscounted(answer: &str, truths: [usize; 2]) -> bool {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b([0-9]+) +(?:steps|divisions|iterations)\b").expect("a valid pattern")
    });
    let text = plain_text(answer);
    let counts: Vec<usize> =
        COUNT.captures_iter(&text).filter_map(|found| found[1].parse().ok()).collect();
    ![-1, 0, 1].into_iter().any(|shift| {
        counts.iter().all(|count| truths.contains(&count.saturating_add_signed(shift)))
    })
}
