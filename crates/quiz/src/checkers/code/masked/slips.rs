//! The minor errors that the rubric names, recognised by how an answer differs from the reference.

use std::sync::LazyLock;

use regex::Regex;

use super::Task;
use crate::checkers::code::indentation::Line;
use crate::checkers::code::pattern;

/// A pattern in the reference's tokens, what a slip makes of it, and the slip's name.
type CodeSlip = (Regex, &'static str, &'static str);

static GCD: LazyLock<[CodeSlip; 3]> = LazyLock::new(|| {
    [
        (pattern(r"(\w+) ([%-]) (\w+)"), "$3 $2 $1", "the operands are swapped"),
        (pattern(r"(\w+) , (\w+ [%-] \w+)"), "$2 , $1", "the two values are swapped"),
        (pattern(r"(\w+ [%-] \w+) , (\w+)"), "$2 , $1", "the two values are swapped"),
    ]
});

static MAX_FLOW: LazyLock<[CodeSlip; 3]> = LazyLock::new(|| {
    [
        (pattern(r"(?m)^ *\w+ = parent \[ \w+ \]\n"), "", "it does not move along the path"),
        (pattern(r"\w+ not in \w+ and "), "", "the test for visited vertices is missing"),
        (pattern(r" and \w+ not in \w+"), "", "the test for visited vertices is missing"),
    ]
});

/// Names the slip, if the answer is the reference but for exactly that.
pub fn slip(task: Task, reference: &[Line], answer: &[Line]) -> Option<&'static str> {
    let (reference, answer) = (outline(reference), outline(answer));
    let slips: &[CodeSlip] = match task {
        Task::Gcd => &*GCD,
        Task::MaxFlow => &*MAX_FLOW,
    };
    let explains = |(pattern, replacement, _): &&CodeSlip| {
        pattern.captures_iter(&reference).any(|found| {
            let place = found.get_match().range();
            let mut slipped = reference[..place.start].to_owned();
            found.expand(replacement, &mut slipped);
            slipped + &reference[place.end..] == answer
        })
    };
    slips.iter().find(explains).map(|slip| slip.2)
}

/// The code with the reverse edge updated too, if it only ever lowers the forward one.
pub fn with_reverse_edge(answer: &[Line]) -> Option<String> {
    static UPDATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\] \[ .* \] [-+]?= "));
    static LOWERS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^( *)(\w+) \[ (.+) \] \[ (.+) \] -= (\w+)$"));
    let code = outline(answer);
    let is_only_update = code.lines().filter(|line| UPDATE.is_match(line)).count() == 1;
    (is_only_update && LOWERS.is_match(&code))
        .then(|| LOWERS.replace(&code, "$0\n$1$2[$4][$3] += $5").into_owned())
}

fn outline(lines: &[Line]) -> String {
    lines.iter().map(|line| format!("{}{}\n", " ".repeat(line.level), line.key)).collect()
}
