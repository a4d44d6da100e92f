//! Checkers that run the respondent's code.

mod blocks;
mod cases;
mod functions;
mod gcd;
mod harness;
mod indentation;
mod luck;
mod masked;
mod mending;
mod method;
mod pairs;
mod programs;
#[cfg(test)]
mod properties;
mod remarks;
mod tokens;
mod trial;

pub use cases::{TestsParams, check_reference, check_tests};
pub use gcd::check_gcd;
pub use masked::{MaskedParams, check_masked};
pub use remarks::comments;

/// Far more than any honest answer holds. Only the search for code reads beyond it, so the rest
/// takes bounded time.
const CODE_LIMIT: usize = 16 * 1024;

/// Fails with the reason why the code could not be tested.
type Judged<T = super::Finding> = Result<T, String>;

use super::{excerpt, pattern};

/// Whether `word` is in a list that is separated by spaces.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
