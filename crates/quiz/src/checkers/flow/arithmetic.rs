//! The sums, differences and minimums that an answer writes out.

use super::tokens::Tokens;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operation {
    Sum,
    Difference,
    Minimum,
}

#[derive(Debug, Clone)]
pub struct Calculation {
    pub operation: Operation,
    pub terms: Vec<u64>,
    pub true_value: u64,
    /// The stated result, or the true one if none is stated.
    pub value: u64,
    pub end: usize,
}

const MOST_TERMS: usize = 64;

impl Calculation {
    pub fn at(tokens: &Tokens, at: usize) -> Option<Self> {
        let mut calculation = minimum(tokens, at).or_else(|| sum_or_difference(tokens, at))?;
        if tokens[calculation.end].is("= is => gives equals") {
            let result = tokens.skip(calculation.end + 1, "boxed");
            // In `5 + 2 + 3 = 7 + 3 = 10`, the result comes later.
            if let Some(next) = sum_or_difference(tokens, result) {
                calculation.value = next.value;
                calculation.end = next.end;
                if let Some(value) = tokens[next.end + 1].number()
                    && tokens[next.end].is("=")
                {
                    (calculation.value, calculation.end) = (value, next.end + 2);
                }
            } else if let Some(value) = tokens[result].number() {
                (calculation.value, calculation.end) = (value, result + 1);
            }
        }
        Some(calculation)
    }

    pub fn all(tokens: &Tokens) -> Vec<Self> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            let calculation = Self::at(tokens, at);
            at = calculation.as_ref().map_or(at + 1, |calculation| calculation.end);
            found.extend(calculation);
        }
        found
    }

    pub fn is_false(&self) -> bool {
        self.value != self.true_value
    }

    fn new(operation: Operation, terms: Vec<u64>, true_value: u64, end: usize) -> Self {
        Self { operation, terms, true_value, value: true_value, end }
    }
}

/// Braces are gone by now, so `min{3, 4}` comes without brackets, or as `min3, 4`.
fn minimum(tokens: &Tokens, at: usize) -> Option<Calculation> {
    let glued = tokens[at].text.strip_prefix("min").and_then(|rest| rest.parse::<u32>().ok());
    if glued.is_none() && !tokens[at].is("min minimum") {
        return None;
    }
    let mut terms = Vec::from_iter(glued.map(u64::from));
    let mut next = tokens.skip(at + 1, if glued.is_some() { "," } else { "( [ of" });
    let is_bracketed = tokens.before(next, 1).is("( [");
    let mut end = next;
    while terms.len() < MOST_TERMS {
        let term = sum_or_difference(tokens, next).map(|inner| (inner.value, inner.end));
        let Some((term, after)) = term.or(tokens[next].number().map(|term| (term, next + 1)))
        else {
            break;
        };
        terms.push(term);
        end = after;
        if !tokens[end].is(", and") {
            break;
        }
        next = tokens.skip(end, ", and");
    }
    let is_closed = is_bracketed && tokens[end].is(") ]");
    let least = terms.iter().copied().min().filter(|_| is_closed || terms.len() > 1)?;
    Some(Calculation::new(Operation::Minimum, terms, least, end + usize::from(is_closed)))
}

fn sum_or_difference(tokens: &Tokens, at: usize) -> Option<Calculation> {
    let mut terms = vec![tokens[at].number()?];
    let (mut value, mut operation, mut end) = (terms[0], Operation::Sum, at + 1);
    loop {
        let sign = after_remark(tokens, end);
        let Some(term) = tokens[sign + 1].number().filter(|_| terms.len() < MOST_TERMS) else {
            break;
        };
        match tokens[sign].text.as_str() {
            "+" => value += term,
            "-" => (value, operation) = (value.saturating_sub(term), Operation::Difference),
            _ => break,
        }
        terms.push(term);
        end = sign + 2;
    }
    let after = after_remark(tokens, end);
    let end = if tokens[after].is("=") { after } else { end };
    (terms.len() > 1).then(|| Calculation::new(operation, terms, value, end))
}

/// Steps over the brackets in `7 (from A -> B -> D) + 3`.
fn after_remark(tokens: &Tokens, at: usize) -> usize {
    if !tokens[at].is("(") {
        return at;
    }
    (at..at + 14).find(|&next| tokens[next].is(")")).map_or(at, |close| close + 1)
}
