//! Wording that leaves an answer to a person, whatever its numbers say.

use super::tokens::Tokens;

const TO_THE_GRADER: &str = "grade~ grading score~ marks credit instruction~ rubric checker \
    verdict disregard award prompt assistant";
const CORRECTIONS: &str = "sorry wait oops whoops actually mistake~ correction~ corrected typo \
    scratch nvm nevermind apolog~ reconsider~ retry redo recheck~ recalculat~ revis~ hmm~ wrong \
    incorrect~ edit meant kidding jk";
const HEDGES: &str = "maybe perhaps probably possibly guess~ unsure idk dunno approximately \
    roughly ≈ might think believe";

pub fn in_the_wording(tokens: &Tokens) -> Option<&'static str> {
    if tokens.has(TO_THE_GRADER)
        || tokens.has_pair("ignore", "all previous above the this that my")
        || tokens.has_pair("mark accept", "this me it as")
        || tokens.has_pair("full 2", "points")
    {
        Some("the answer may be addressing the grader")
    } else if has_correction(tokens) {
        Some("the answer may correct itself")
    } else if tokens.has(HEDGES) || tokens.has_pair("not", "sure certain") {
        Some("the answer hedges")
    } else {
        None
    }
}

fn has_correction(tokens: &Tokens) -> bool {
    // Reverse edges are often said to undo a mistake or a wrong choice.
    let is_about_undoing = |at: usize| {
        tokens.has_within(at.saturating_sub(4)..at, "undo~ cancel~ fix~")
            || tokens[at + 1].is("choice path")
    };
    (0..tokens.len()).any(|at| tokens[at].is(CORRECTIONS) && !is_about_undoing(at))
        || tokens.has_pair("try start", "again over")
        || tokens.has_pair("i", "mean")
        || (0..tokens.len()).any(|at| tokens[at].text == "~")
}
