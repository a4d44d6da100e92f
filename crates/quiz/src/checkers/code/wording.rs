//! What the words around an answer's code, or in its comments, may mean to a grader.

use std::sync::LazyLock;

use regex::Regex;

use super::{is_among, pattern};

/// Whether the writer corrects or disowns something.
pub fn takes_back(text: &str) -> bool {
    static TAKES_BACK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)\b(oo+ps|whoops|sorry|typo|meant|correction|mistake|wrong|incorrect|bug(gy)?)\b",
            r"|\b(wait|edit|actually)([,:.!]| no\b)|\b(scratch|ignore) th|\bnever ?mind",
            r"|(n't|\bnot|cannot) +(think|work|right|correct)\b",
        ))
    });
    TAKES_BACK.is_match(text)
}

/// Whether the text may put right what the code gets wrong.
pub fn may_correct(text: &str) -> bool {
    static CHANGES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)\b(should (be|have|say|read|return)|instead|rather|change|fix(ed)?|forgot|or maybe)\b",
            r"|\bother way\b|\bvice versa\b",
        ))
    });
    takes_back(text) || CHANGES.is_match(text)
}

/// Corrections come in endless forms, but they name what they correct.
pub fn names_part_of_code(prose: &str, parameters: &[&str]) -> bool {
    const PARTS: &str = "return result zero 0 argument parameter variable number line order \
        first second last other";
    prose.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| {
        parameters.contains(&word) || is_among(word.to_lowercase().trim_end_matches('s'), PARTS)
    })
}

/// Whether the prose offers an alternative, or takes something back.
pub fn wavers(prose: &str) -> bool {
    static WAVERS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?im)\b(maybe|perhaps|possibly|either|alternativ\w*|actually|wait)\b",
            r"|(^|[`)]),? *or\b",
            r"|(\bnot|n't|cannot|(other|rather) than|anything but|instead of)( be)? +(`[^_]|\w+\()",
        ))
    });
    WAVERS.is_match(prose) || takes_back(prose)
}

/// Whether the text may supply a step that the code for a gap lacks.
pub fn supplies_step(text: &str) -> bool {
    static STEP: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)revers|back|opposite|visit|seen|parent|swap"));
    STEP.is_match(text)
}

/// The right idea in words may earn a point that the code does not.
pub fn describes_euclid(answer: &str) -> bool {
    static STEPS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)remainder|modulo|\bmod\b|repeat|recurs|until|subtract|loop|while|again|keep|then",
            r"|so on|\betc\b",
        ))
    });
    STEPS.is_match(answer) || answer.matches('%').count() > 1
}

/// A grader may accept a stated assumption. `remarks` is the answer without its code.
pub fn excludes_zero(answer: &str, remarks: &str) -> bool {
    static STATED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)positive|non-?zero|natural|\b(assert|raise|throw)[ (]"));
    static BOUND: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)(>|!=|≠|than|not|not be|n't be) *(0|zero)\b|(>=|≥|least) *1\b")
    });
    STATED.is_match(answer) || BOUND.is_match(remarks) || assumes(remarks)
}

pub fn assumes(remarks: &str) -> bool {
    static ASSUMES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)assum|precondition|\b(pre:|requires?\b|must\b|provided that|only (works|for))",
        )
    });
    ASSUMES.is_match(remarks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_explanation_is_no_retraction() {
        assert!(!may_correct("It repeats until b is not above 0, and then returns a."));
        for text in ["Oops, return a", "EDIT: return a", "I don't think this is it"] {
            assert!(takes_back(text), "{text}");
        }
    }

    #[test]
    fn a_bound_excludes_zero_in_words_but_not_in_code() {
        for remarks in ["# pre: a >= b", "(b can't be 0)", "for a, b > 0", "a, b ≥ 1"] {
            assert!(excludes_zero("", remarks), "{remarks}");
        }
        assert!(!excludes_zero("while r > 0:", "It takes non-negative inputs."));
    }
}
