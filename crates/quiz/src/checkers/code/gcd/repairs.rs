//! The small corrections that, if one makes a function right, prove that its error was minor.

use std::ops::Range;

use crate::checkers::code::excerpt;
use crate::checkers::code::functions::{Code, Function};
use crate::checkers::code::tokens::{CodeToken, closing, items, text_at};

pub struct Repair {
    pub source: String,
    /// As in "it is right with …".
    pub description: String,
}

/// Returns a parameter in place of the other one, or of 0.
pub fn of_returns(code: &Code, function: &Function) -> Vec<Repair> {
    let body = code.body(function);
    let mut repairs = Vec::new();
    for (index, pair) in body.windows(2).enumerate() {
        let returned = pair[1];
        let is_whole = body.get(index + 2).is_none_or(|next| {
            next.indent.is_some() || matches!(next.text, ";" | "}" | "if" | "else" | "return")
        });
        let is_simple = returned.text == "0" || function.parameters.contains(&returned.text);
        if pair[0].text == "return" && is_whole && is_simple {
            for other in function.parameters.iter().filter(|&&name| name != returned.text) {
                let place = pair[0].start..returned.end();
                repairs.push(replace(code, place, &format!("return {other}")));
            }
        }
    }
    // The last is the likeliest: earlier ones are guards.
    repairs.reverse();
    repairs
}

/// Swaps the arguments of a recursive call.
pub fn of_calls(code: &Code, function: &Function) -> Vec<Repair> {
    let body = code.body(function);
    let text = |item: &[CodeToken]| code.source.get(item.first()?.start..item.last()?.end());
    (0..body.len())
        .filter(|&index| body[index].text == function.name && text_at(body, index + 1) == "(")
        .filter_map(|index| {
            let close = closing(body, index + 1);
            let [first, second] = items(body.get(index + 2..close)?)[..] else { return None };
            let swapped = format!("{}({}, {})", function.name, text(second)?, text(first)?);
            Some(replace(code, body[index].start..body.get(close)?.end(), &swapped))
        })
        .take(4)
        .collect()
}

fn replace(code: &Code, place: Range<usize>, new: &str) -> Repair {
    let description = format!("`{}` for `{}`", excerpt(new), excerpt(&code.source[place.clone()]));
    let mut source = code.source.to_owned();
    source.replace_range(place, new);
    Repair { source, description }
}
