//! Ollama drops old turns in silence, as few as it must. Only its count of tokens shows that.

use llm::Message;

/// No model's context is smaller.
const SMALLEST_CONTEXT: f64 = 2000.0;
/// A little over what a token usually holds, which keeps `fewest_tokens` low for dense text.
const BYTES_PER_TOKEN: f64 = 4.2;
const SLACK: f64 = 0.9;

/// What the provider counted for a conversation's first so many messages.
#[derive(Clone, Copy)]
pub struct InputCount {
    pub tokens: i64,
    pub messages: usize,
}

#[derive(Debug, PartialEq)]
pub enum Memory {
    Whole,
    /// The count did not grow, but it is no count of these messages' tokens either.
    Doubtful,
    Lost,
}

pub fn memory(messages: &[Message], counted: i64, earlier: Option<InputCount>) -> Memory {
    let is_far_too_low =
        counted as f64 >= SMALLEST_CONTEXT && (counted as f64) < SLACK * fewest_tokens(messages);
    let Some(earlier) = earlier else {
        return if is_far_too_low { Memory::Lost } else { Memory::Whole };
    };
    let (before, added) = messages.split_at(earlier.messages);
    let growth = (counted - earlier.tokens) as f64;
    // Below 1, the server counts something coarser than tokens, such as words.
    let scale = earlier.tokens as f64 / fewest_tokens(before);
    let least = fewest_tokens(added) * if scale < 1.0 { scale / 2.0 } else { SLACK };
    let is_a_count = growth != 0.0 && scale >= 0.5;
    if is_a_count && growth < least || growth == 0.0 && is_far_too_low {
        Memory::Lost
    } else if growth <= 0.0 {
        Memory::Doubtful
    } else {
        Memory::Whole
    }
}

fn fewest_tokens(messages: &[Message]) -> f64 {
    let of_text = |text: &str| (pieces(text) as f64).min(text.len() as f64 / BYTES_PER_TOKEN);
    messages.iter().map(|message| of_text(&message.content)).sum()
}

/// No token spans two words, or more than three digits. A mark can join the word after it.
fn pieces(text: &str) -> usize {
    let kind = |letter: &char| (letter.is_alphabetic(), letter.is_numeric());
    let of_word = |word: &str| {
        let letters = Vec::from_iter(word.chars());
        let runs = Vec::from_iter(letters.chunk_by(|a, b| kind(a) == kind(b)));
        let of_run = |(place, run): (usize, &&[char])| match kind(&run[0]) {
            (false, true) => run.len().div_ceil(3),
            (false, false) if runs.get(place + 1).is_some_and(|next| next[0].is_alphabetic()) => 0,
            _ => 1,
        };
        runs.iter().enumerate().map(of_run).sum::<usize>()
    };
    text.split_whitespace().map(of_word).sum()
}
