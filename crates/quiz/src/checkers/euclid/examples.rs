//! Collects the numbers that an answer gives to named variables, and the arithmetic it states.

use super::expression::{Chain, Expression, Operator, is_operator};
use super::tokens::{Tokens, is_among};

/// Values for the variables, in the order of their names.
pub struct Examples<const COUNT: usize> {
    pub complete: Vec<[i64; COUNT]>,
    /// A value was given that belongs to no complete example.
    pub has_leftover: bool,
}

/// A variable that is set again starts another example, which keeps the other values.
pub fn assigned<const COUNT: usize>(tokens: &Tokens, names: [&str; COUNT]) -> Examples<COUNT> {
    let mut examples = Examples { complete: Vec::new(), has_leftover: false };
    let mut values = [None; COUNT];
    let mut is_fresh = [false; COUNT];
    let mut close = |values: &[Option<i64>; COUNT]| {
        let known: Vec<i64> = values.iter().flatten().copied().collect();
        match known.try_into() {
            Ok(example) if examples.complete.last() == Some(&example) => {}
            Ok(example) => examples.complete.push(example),
            Err(partial) => examples.has_leftover |= !partial.is_empty(),
        }
    };
    for (name, value) in assignments(tokens) {
        let Some(index) = names.iter().position(|known| *known == name) else { continue };
        if is_fresh[index] && values[index] != Some(value) || is_fresh == [true; COUNT] {
            close(&values);
            is_fresh = [false; COUNT];
        }
        (values[index], is_fresh[index]) = (Some(value), true);
    }
    close(&values);
    examples
}

fn assignments(tokens: &Tokens) -> Vec<(&str, i64)> {
    let mut found = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let (values, end) = assignment(tokens, at).unwrap_or((Vec::new(), at + 1));
        found.extend(values);
        at = end;
    }
    found
}

/// Reads `a = 2`, `a = y = 2` and `(a, b) = (2, 3)`.
fn assignment(tokens: &Tokens, start: usize) -> Option<(Vec<(&str, i64)>, usize)> {
    let is_name = |at| matches!(tokens.text(at).as_bytes(), [b'a'..=b'z']);
    let before = tokens.before(start);
    // In "2x = 6" the number is a coefficient; in "a=2 x=6" it is the last value.
    let has_coefficient = before == "#" && !is_among(tokens.text(start.wrapping_sub(2)), "= -");
    let is_argument = before == "(" && tokens.text(start.wrapping_sub(2)) == "gcd"
        || before == "," && is_name(start.wrapping_sub(2));
    if !is_name(start) || is_operator(before) || has_coefficient || is_argument {
        return None;
    }
    let separator = tokens.text(start + 1);
    let mut names = vec![tokens.text(start)];
    let mut at = start + 1;
    while names.len() < 4
        && is_among(separator, ", =")
        && tokens.text(at) == separator
        && is_name(at + 1)
    {
        names.push(tokens.text(at + 1));
        at += 2;
    }
    let is_tuple = separator == "," && names.len() > 1;
    at += usize::from(is_tuple && tokens.text(at) == ")");
    if !is_among(tokens.text(at), "= is be") {
        return None;
    }
    if !is_tuple {
        let chain = Chain::parse(tokens, at + 1)?;
        let value = chain.sides.last()?.number()?;
        let is_algebra = is_operator(tokens.text(chain.end))
            || is_name(chain.end) && tokens.text(chain.end + 1) != "=";
        let values = names.into_iter().map(|name| (name, value)).collect();
        return (!is_algebra).then_some((values, chain.end));
    }
    at += usize::from(tokens.text(at + 1) == "(");
    let mut values = Vec::new();
    for name in names {
        let is_negative = tokens.text(at + 1) == "-";
        at += 1 + usize::from(is_negative);
        values.push((name, tokens.number(at)? * if is_negative { -1 } else { 1 }));
        at += 1;
    }
    Some((values, at))
}

/// All the arithmetic on plain numbers, without pieces of formulas such as the `3 = 1` that ends
/// `2s + t * 3 = 1`.
pub fn chains(tokens: &Tokens) -> Vec<Chain> {
    let mut chains = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let Some(mut chain) = Chain::parse(tokens, at) else {
            at += 1;
            continue;
        };
        at = chain.end;
        let is_symbol = |text: &str| matches!(text.as_bytes(), [b'a'..=b'z']);
        if is_operator(tokens.text(at)) || is_symbol(tokens.text(at)) && tokens.text(at + 1) != "="
        {
            chain.sides.pop();
        }
        let before = tokens.before(chain.start);
        if !is_operator(before) && !is_symbol(before) {
            chains.push(chain);
        }
    }
    chains
}

/// The arguments of every GCD, also inside products.
pub fn calls(chains: &[Chain]) -> Vec<(i64, i64)> {
    let sides = chains.iter().flat_map(|chain| &chain.sides);
    let factors = sides.flat_map(|side| match side.operands(Operator::Multiply) {
        Some((left, right)) => vec![left, right],
        None => vec![side],
    });
    factors.filter_map(|factor: &Expression| factor.values(Operator::Gcd)).collect()
}
