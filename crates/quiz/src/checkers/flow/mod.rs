//! The Ford-Fulkerson checkers: one replays a trace, the other tests an offered network.

mod example;
mod residual;
mod trace;

pub use example::{ExampleParams, check_example, described, offered_network};
pub use trace::{FlowTraceParams, check_trace};

use crate::numbers;
use crate::reading::{Expression, Token, text_at};

/// The words for flows, which both checkers may meet.
const WORDS: &str = include_str!("words.grammar");
const LARGEST_NUMBER: u64 = 999_999_999_999;

/// A word with any index, as in `v1` or `v_1`, and where it ends.
fn name_at(tokens: &[Token], at: usize) -> Option<(String, usize)> {
    let token = tokens.get(at).filter(|token| token.is_word() || token.number.is_some())?;
    let index = at + 1 + usize::from(text_at(tokens, at + 1) == "_");
    match tokens
        .get(index)
        .filter(|index| token.is_word() && index.is_joined && index.number.is_some())
    {
        Some(found) => Some((format!("{}{}", token.text, found.text), index + 1)),
        None => Some((token.text.clone(), at + 1)),
    }
}

/// A number, perhaps with the working that gave it.
struct Calculation {
    working: Expression,
    value: u64,
    is_true: bool,
}

impl Calculation {
    fn of(sides: Vec<Expression>) -> Option<Self> {
        let values: Vec<_> = sides.iter().map(Expression::value).collect::<Option<_>>()?;
        let value = numbers::small(values.last()?)?
            .try_into()
            .ok()
            .filter(|value| *value <= LARGEST_NUMBER)?;
        let is_true = values.windows(2).all(|pair| pair[0] == pair[1]);
        Some(Self { working: sides.into_iter().next()?, value, is_true })
    }
}
