//! Ollama drops old turns in silence, as few as it must. Only its count of tokens shows that.

use llm::Message;

/// No model's context is smaller.
const SMALLEST_CONTEXT: f64 = 2000.0;
/// A little over what a token usually holds, which keeps `fewest_tokens` low for dense text.
const BYTES_PER_TOKEN: f64 = 4.2;
const SLACK: f64 = 0.9;
/// The most that a chat template adds to a turn.
const FRAME: f64 = 16.0;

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
    let counted = counted as f64;
    let is_far_too_low =
        || counted >= SMALLEST_CONTEXT && counted < SLACK * fewest_tokens(messages);
    let Some(earlier) = earlier else {
        return if is_far_too_low() { Memory::Lost } else { Memory::Whole };
    };
    let (before, added) = messages.split_at(earlier.messages);
    let growth = counted - earlier.tokens as f64;
    if growth >= bytes(added) / BYTES_PER_TOKEN {
        return Memory::Whole;
    }
    // Below 1, the server counts something coarser than tokens, such as words.
    let scale = earlier.tokens as f64 / fewest_tokens(before);
    let least = fewest_tokens(added) * if scale < 1.0 { scale / 2.0 } else { SLACK };
    // Some versions of Ollama count only what they had not cached, which is the new question.
    let is_of_the_question = counted <= bytes(&messages[messages.len() - 1..]) / 3.0 + FRAME
        && earlier.tokens as f64 + bytes(added) / 2.0 < SMALLEST_CONTEXT;
    let is_a_count = growth != 0.0 && scale >= 0.5 && !is_of_the_question;
    if is_a_count && growth < least || growth == 0.0 && is_far_too_low() {
        Memory::Lost
    } else if growth <= 0.0 {
        Memory::Doubtful
    } else {
        Memory::Whole
    }
}

fn bytes(messages: &[Message]) -> f64 {
    messages.iter().map(|message| message.content.len() as f64).sum()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_count_that_falls_short_is_a_loss() {
        let turn = |words| Message::new(llm::Speaker::User, "word ".repeat(words));
        let messages = [100, 200, 50].map(turn);
        for (earlier, counted, expected) in [
            (120, 390, Memory::Whole),
            (120, 280, Memory::Lost),
            (120, 120, Memory::Doubtful),
            (120, 60, Memory::Doubtful),
            (10, 30, Memory::Whole),
        ] {
            let earlier = Some(InputCount { tokens: earlier, messages: 1 });
            assert_eq!(memory(&messages, counted, earlier), expected, "{counted}");
        }
    }
}
