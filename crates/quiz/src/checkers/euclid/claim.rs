//! The false claims, and whether an answer accepts or rejects one.

use serde::Deserialize;

use super::phrase::occurs;
use super::tokens::{Tokens, is_among};
use super::wording::{NEGATIONS, sentences};

const REFUTATIONS: &str = "false fails counterexample counterexamples disproves disproved ≠";
const CONDITIONS: &str = "if when whenever whether only provided long suppose assume assuming ? \
                          case cases sometimes";
const RESERVATIONS: &str = "otherwise however but except only although though seems looks appears \
                            break breaks lots many several infinite fewer";

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    UniqueBezout,
    Multiplicative,
    DoublingTakesLonger,
}

impl Claim {
    /// Words that present an example as telling against this claim.
    fn contrasts(self) -> &'static str {
        match self {
            Self::UniqueBezout => "infinitely multiple another also both",
            Self::Multiplicative => "but vs whereas differ",
            Self::DoublingTakesLonger => "same",
        }
    }

    /// The "yes" may say only that a pair exists.
    fn may_affirm_less(self, tokens: &Tokens) -> bool {
        matches!(self, Self::UniqueBezout)
            && tokens.len() > 4
            && !tokens.mentions("unique uniquely uniqueness")
    }

    fn may_reject(self, word: &str) -> bool {
        [NEGATIONS, REFUTATIONS, self.contrasts()].iter().any(|words| is_among(word, words))
    }

    pub fn is_rejected(self, tokens: &Tokens) -> bool {
        let denials = [
            "no .|,|:|;|!|-|--|\n",
            "not ~be always|true|hold|unique|equal|necessarily|correct|valid|same",
        ];
        is_among(tokens.text(0), "no not")
            || tokens.mentions(REFUTATIONS)
            || tokens.mentions(self.contrasts())
            || occurs(tokens, &denials)
    }

    /// It opens with a yes, and nothing limits that.
    pub fn is_plainly_accepted(self, tokens: &Tokens) -> bool {
        let is_limited =
            |opening: &Vec<&str>| opening.iter().any(|word| is_among(word, CONDITIONS));
        is_among(tokens.text(0), "yes true")
            && !tokens.texts().any(|word| self.may_reject(word))
            && !tokens.mentions(RESERVATIONS)
            && !self.may_affirm_less(tokens)
            && !sentences(tokens).first().is_some_and(is_limited)
    }

    pub fn may_be_accepted(self, tokens: &Tokens) -> bool {
        let particular = match self {
            Self::UniqueBezout => "unique",
            Self::Multiplicative | Self::DoublingTakesLonger => "always",
        };
        let accepts = |sentence: &Vec<&str>| {
            sentence.iter().any(|word| *word == particular || is_among(word, "true holds confirms"))
                && !sentence.iter().any(|word| self.may_reject(word) || is_among(word, CONDITIONS))
        };
        let withdrawals = [
            "no|not ~find|found ~any|valid|really counterexample|counterexamples",
            "claim|statement|identity|formula|it ~is ~always|still true|correct|holds .|!|\n|,",
            "not false|disprove|fail|break|count",
        ];
        tokens.mentions("yes")
            || sentences(tokens).iter().any(accepts)
            || occurs(tokens, &withdrawals)
    }
}
