//! Checkers that run the respondent's code.

mod blocks;
mod functions;
mod gcd;
mod harness;
mod indentation;
mod luck;
mod masked;
mod mending;
mod method;
mod pairs;
#[cfg(test)]
mod properties;
mod tokens;
mod trial;
mod wording;

pub use gcd::check_gcd;
pub use masked::check_masked;

/// Far more than any honest answer holds. Only the search for code reads beyond it, so the rest
/// takes bounded time.
const CODE_LIMIT: usize = 16 * 1024;

/// Fails with the reason why the code could not be tested.
type Judged<T = super::Verdict> = Result<T, String>;

use super::pattern;

/// Whether `word` is in a list that is separated by spaces.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Enough of a respondent's text for a one-line reason.
fn excerpt(text: &str) -> String {
    let mut letters = text.trim().chars().map(|letter| if letter < ' ' { ' ' } else { letter });
    let mut short: String = letters.by_ref().take(100).collect();
    short.extend(letters.next().map(|_| '…'));
    short
}
