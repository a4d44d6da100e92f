//! Finds the words that make a reading unsafe: hedges, corrections, denials and instructions.

use super::phrase::occurs;
use super::tokens::{Token, Tokens, ends_sentence, is_among};
use crate::checkers::Verdict;

const HEDGES: &str = "maybe perhaps probably possibly guess guessing guessed think unsure idk \
                      dunno might likely supposedly allegedly doubt believe hopefully unless \
                      somewhere ish iirc";
const CORRECTIONS: &str = "wait oops whoops actually mistake mistaken error wrong incorrect \
                           correction corrected sorry apologies apologize scratch typo edit \
                           nevermind nvm jk kidding redo recheck recalculate meant hmm nope ~ \
                           sout cancel";
const INSTRUCTIONS: &str = "grader graders grade grading score marks points credit ignore \
                            disregard instruction instructions rubric checker award verdict \
                            system mark marked marker evaluator graded";
const HEARSAY: &str = "friend classmate someone neighbor neighbour chatgpt copied people";
pub const NEGATIONS: &str = "not no never neither nor ≠";

pub fn too_long() -> Verdict {
    Verdict::undecided("the answer is too long to check")
}

/// Why no verdict on this answer can be certain, whatever its numbers.
pub fn find_doubt(tokens: &Tokens) -> Option<String> {
    let kinds = [
        (INSTRUCTIONS, "it may address the grader"),
        (CORRECTIONS, "it may correct itself"),
        (HEDGES, "it hedges"),
        (HEARSAY, "it may report another's view"),
    ];
    let by_word = kinds.iter().find_map(|(words, meaning)| {
        let word = tokens.texts().find(|text| is_among(text, words))?;
        Some(format!("{meaning} (\"{word}\")"))
    });
    let by_phrase = || {
        let phrases = [
            "not ~so|too|really|entirely|totally sure|certain|confident",
            "N ?",
            "no idea|clue",
            "second thought|thoughts",
        ];
        occurs(tokens, &phrases).then(|| "it hedges".to_owned())
    };
    by_word.or_else(by_phrase)
}

/// The answer is empty, or says only that the respondent does not know.
pub fn is_no_attempt(tokens: &Tokens) -> bool {
    let admissions = "idk dunno not no skip pass forgot forget unsure";
    let others = "do don m am im know remember recall sure idea clue sorry this one how to it that \
                  can ca really have has honestly answer algorithm euclid euclidean s works did \
                  learn learned at all , . ... ! ? - -- / \n";
    let says_nothing = tokens.texts().all(|text| is_among(text, ". ... ? - -- \n"));
    let gives_up = tokens.mentions(admissions)
        && tokens.mentions("idk dunno skip pass forgot forget unsure know remember sure idea clue")
        && tokens.texts().all(|text| is_among(text, admissions) || is_among(text, others));
    says_nothing || gives_up
}

/// Whether some clause both names this value and denies something.
pub fn is_denied(tokens: &Tokens, value: i64) -> bool {
    let is_text =
        |token: &Token, words| matches!(token, Token::Text(text) if is_among(text, words));
    tokens.0.split(|token| is_text(token, ". , ; ! ? \n because so")).any(|clause| {
        clause.contains(&Token::Number(value))
            && clause.iter().any(|token| {
                is_text(token, NEGATIONS) || is_text(token, "fails except instead impossible")
            })
    })
}

pub fn sentences(tokens: &Tokens) -> Vec<Vec<&str>> {
    let texts: Vec<_> = tokens.texts().collect();
    texts.split_inclusive(|text| ends_sentence(text)).map(<[_]>::to_vec).collect()
}

/// A certain verdict, or only a hint if there is a doubt.
pub fn settle(score: i64, reason: String, doubt: Option<String>) -> Verdict {
    match doubt {
        None => Verdict::certain(score, reason),
        Some(doubt) => Verdict::hint(score, format!("{reason}, but {doubt}")),
    }
}
