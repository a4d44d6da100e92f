//! The tokens that a pattern can begin with. Most patterns fail at once, and this tells so in one step.

use super::Token;
use super::grammar::{Pattern, Terminal};

const BITS: usize = 512;

/// It may admit too much, since texts can share a bit, but never too little.
#[derive(Default)]
pub(super) struct Opening {
    texts: [u64; BITS / 64],
    numbers: bool,
    pub terminals: Vec<Terminal>,
}

pub(super) fn guarded(pattern: Pattern) -> Pattern {
    let mut opening = Opening::default();
    let can_be_empty = opening.add(&pattern);
    if can_be_empty || matches!(pattern, Pattern::Guarded(..)) {
        pattern
    } else {
        Pattern::Guarded(opening, pattern.into())
    }
}

impl Opening {
    /// Apart from its terminals.
    pub fn admits(&self, token: &Token) -> bool {
        let (word, bit) = place(&token.text);
        self.texts[word] & bit != 0 || self.numbers && token.number.is_some()
    }

    fn add_terminal(&mut self, terminal: &Terminal) {
        if !self.terminals.contains(terminal) {
            self.terminals.push(*terminal);
        }
    }

    /// Says whether the pattern can match with no token and no terminal.
    fn add(&mut self, pattern: &Pattern) -> bool {
        match pattern {
            Pattern::Texts(texts) => {
                texts.iter().map(|text| place(text)).for_each(|(word, bit)| self.texts[word] |= bit)
            }
            Pattern::Number => self.numbers = true,
            Pattern::Terminal(terminal) => self.add_terminal(terminal),
            Pattern::Guarded(known, _) => {
                self.texts.iter_mut().zip(known.texts).for_each(|(own, other)| *own |= other);
                self.numbers |= known.numbers;
                known.terminals.iter().for_each(|terminal| self.add_terminal(terminal));
            }
            Pattern::Rule(inner) => return self.add(inner),
            Pattern::Repeated(inner) | Pattern::Kept(_, inner) => return self.add(inner),
            Pattern::Optional(inner) => {
                self.add(inner);
                return true;
            }
            Pattern::Sequence(parts) => return parts.iter().all(|part| self.add(part)),
            Pattern::Either(ways) => return ways.iter().filter(|way| self.add(way)).count() > 0,
        }
        false
    }
}

fn place(text: &str) -> (usize, u64) {
    let bytes = text.as_bytes();
    let [first, middle, last] = [bytes.first(), bytes.get(bytes.len() / 2), bytes.last()]
        .map(|byte| usize::from(*byte.unwrap_or(&0)));
    let bit = (first * 131 + middle * 37 + last * 11 + bytes.len() * 67) % BITS;
    (bit / 64, 1 << (bit % 64))
}
