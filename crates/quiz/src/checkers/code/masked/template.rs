//! A program with a gap, and how an answer's code is fitted into it.

use crate::checkers::Language;
use crate::checkers::code::indentation::{self, Line};
use crate::checkers::code::is_among;
use crate::checkers::code::tokens::{TokenKind, tokenize};
use crate::{Error, GAP, Result};

pub struct Template {
    before: Vec<Line>,
    /// The line that holds the marker, alone or after something like `return`.
    gap: Line,
    after: Vec<Line>,
}

#[derive(Debug, PartialEq)]
pub struct Filled {
    pub source: String,
    /// The lines that took the gap's place, from level 0.
    pub lines: Vec<Line>,
    /// The answer changes more than the gap.
    pub is_altered: bool,
}

impl Template {
    pub fn new(program: &str) -> Result<Self> {
        // The marker may hide a header, so the lines below it are read as if it had a colon.
        let with_header = indentation::lines(&program.replace(GAP, &format!("{GAP}:")));
        let mut before = indentation::lines(program);
        let position = before.iter().position(|line| line.text.contains(GAP));
        let Some(position) = position.filter(|_| program.matches(GAP).count() == 1) else {
            return Err(Error::new(format!("`program` must hold `{GAP}` exactly once")));
        };
        let after = with_header.into_iter().skip(position + 1).collect();
        let gap = before.swap_remove(position);
        before.truncate(position);
        Ok(Self { before, gap, after })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.before.iter().chain([&self.gap]).chain(&self.after)
    }

    /// The tokens that come before the marker on its line.
    pub fn lead(&self) -> &str {
        self.gap.key.split(GAP).next().unwrap_or_default()
    }

    /// Gives nothing if the code only repeats the program, or only calls it.
    pub fn fill(&self, code: &str) -> Option<Filled> {
        let mut written = indentation::lines(code);
        let has_examples_that_alter = self.drop_examples(&mut written);
        let start = overlap(&self.before, &written);
        let end = written.len() - overlap(&written[start..], &self.after);
        let middle = &written[start..end];
        let first = middle.first()?;
        if middle.iter().any(|line| self.lines().any(|own| is_same_definition(own, line))) {
            return Some(self.replace_functions(&written));
        }
        if middle.iter().any(|line| line.text.contains(GAP)) {
            return None;
        }
        // What was pasted around the gap must enclose it as the program does.
        let step = |from: &Line, to: &Line| to.level as isize - from.level as isize;
        let is_misplaced = start
            .checked_sub(1)
            .zip(self.before.last())
            .is_some_and(|(last, own)| step(&written[last], first) != step(own, &self.gap));
        let is_reindented = |pasted: &[Line], own: &[Line]| {
            (pasted.windows(2).zip(own.windows(2)))
                .any(|(pasted, own)| step(&pasted[0], &pasted[1]) != step(&own[0], &own[1]))
        };
        let mut is_altered = has_examples_that_alter
            || is_misplaced
            || middle[1..].iter().any(|line| line.level < first.level || line.is_outdented)
            || is_reindented(&written[..start], &self.before[self.before.len() - start..])
            || is_reindented(&written[end..], &self.after);

        let relative =
            |line: &Line| Line { level: line.level.saturating_sub(first.level), ..line.clone() };
        let mut lines: Vec<_> = middle.iter().map(relative).collect();
        if self.gap.key != GAP {
            is_altered |= !self.complete_line(&mut lines);
        } else if self.hides_header() {
            complete_header(&mut lines);
        }
        // Headers within the gap, as in two nested tests, push the block below them deeper.
        let deeper = lines.last().filter(|last| last.is_header()).map_or(0, |last| last.level);
        if let (Some(pasted), Some(own)) = (written.get(end), self.after.first()) {
            let expected = step(&self.gap, own) + deeper as isize;
            is_altered |= step(first, pasted) != expected && !(pasted.is_outdented && expected < 0);
        }
        let block = self.after.iter().take_while(|line| line.level > self.gap.level).count();
        let source = [
            indentation::render(&self.before, 0, 4),
            indentation::render(&lines, 4 * self.gap.level, 4),
            indentation::render(&self.after[..block], 4 * deeper, 4),
            indentation::render(&self.after[block..], 0, 4),
        ];
        // A block left without its header would silently join the line above it.
        let is_headless = block > 0 && !lines.last().is_some_and(Line::is_header);
        Some(Filled { source: source.join("\n"), lines, is_altered: is_altered || is_headless })
    }

    fn hides_header(&self) -> bool {
        self.after.first().is_some_and(|next| next.level > self.gap.level)
    }

    /// Puts a bare expression into the gap's line. Says whether that line is then as given.
    fn complete_line(&self, lines: &mut [Line]) -> bool {
        let [line] = lines else { return false };
        let (lead, tail) = self.gap.key.split_once(GAP).unwrap_or_default();
        if line.key.starts_with(lead) && line.key.ends_with(tail) {
            return true;
        }
        let is_statement = tokenize(&line.text, Language::Python).iter().any(|token| {
            token.depth == 0 && is_among(token.text, "= -= += %= //= return while def")
        });
        if is_statement {
            // `a -= b` fills `a = …` as well as `a - b` does.
            let shortened = format!("{}-= ", lead.trim_end_matches("= "));
            if let Some(operand) = line.key.strip_prefix(&shortened) {
                return !operand.contains(' ');
            }
            return false;
        }
        if let [completed] = &indentation::lines(&self.gap.text.replace(GAP, &line.text))[..] {
            *line = completed.clone();
        }
        true
    }

    /// Removes what follows a pasted program at the top level. Says whether any of it might
    /// have changed the program.
    fn drop_examples(&self, written: &mut Vec<Line>) -> bool {
        let is_definition = |line: &Line| line.level == 0 && line.key.starts_with("def ");
        let Some(last) = written.iter().rposition(is_definition) else { return false };
        if !self.lines().any(|own| is_same_definition(own, &written[last])) {
            return false;
        }
        let end = (last + 1..written.len()).find(|&index| written[index].level == 0);
        let examples = written.split_off(end.unwrap_or(written.len()));
        examples.iter().any(|line| {
            let first_word = line.key.split(' ').next().unwrap_or_default();
            let redefinition = format!("def {first_word} (");
            first_word == "return"
                || line.key.starts_with(&format!("{first_word} ="))
                    && self.lines().any(|own| own.key.starts_with(&redefinition))
        })
    }

    /// The answer's own functions, after whatever else the program holds.
    fn replace_functions(&self, written: &[Line]) -> Filled {
        let own: Vec<_> = self.lines().cloned().collect();
        let kept = own
            .chunk_by(|_, next| next.level > 0)
            .filter(|statement| statement.iter().all(|line| !line.text.contains(GAP)));
        let all: Vec<_> = kept.flatten().chain(written).cloned().collect();
        Filled {
            source: indentation::render(&all, 0, 4),
            lines: written.to_vec(),
            is_altered: true,
        }
    }
}

/// How many lines end `first` and also begin `second`.
fn overlap(first: &[Line], second: &[Line]) -> usize {
    let agree = |&count: &usize| {
        let ending = &first[first.len() - count..];
        ending.iter().zip(second).all(|(left, right)| left.key == right.key)
    };
    (0..=first.len().min(second.len())).rev().find(agree).unwrap_or(0)
}

fn is_same_definition(own: &Line, written: &Line) -> bool {
    own.key.starts_with("def ") && own.key.split(' ').take(2).eq(written.key.split(' ').take(2))
}

/// Adds the `if` and the colon to a bare condition.
fn complete_header(lines: &mut [Line]) {
    let [line] = lines else { return };
    if line.key.ends_with("continue") {
        return;
    }
    let tokens = tokenize(&line.text, Language::Python);
    let has_keyword = (tokens.first())
        .is_some_and(|first| first.kind == TokenKind::Word && is_among(first.text, "if for while"));
    let lead = if has_keyword { "" } else { "if " };
    let header = format!("{lead}{}:", line.text.trim_end_matches(':'));
    if let [completed] = &indentation::lines(&header)[..] {
        *line = completed.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOOP: &str = "def f(a, b):\n    while b:\n        __MISSING__\n    return a";

    fn fill(program: &str, code: &str) -> (String, bool) {
        let filled = Template::new(program).unwrap().fill(code).unwrap();
        (
            filled.source.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"),
            filled.is_altered,
        )
    }

    #[test]
    fn any_amount_of_the_surroundings_may_come_with_the_gap() {
        for code in [
            "x()\ny()",
            "x()\n        y()",
            "while b :\n  x()\n  y()",
            "  x()\n  y()\nreturn a",
            "def f(a,b):\n  while b:\n    x()  # why\n    y()\n  return a\nprint(f(4, 6))",
        ] {
            assert_eq!(fill(LOOP, code), (LOOP.replace(GAP, "x()\n        y()"), false), "{code}");
        }
    }

    #[test]
    fn part_of_a_line_is_completed() {
        let program = "def f(a):\n    return __MISSING__";
        for code in ["a - 1", "return a - 1"] {
            assert_eq!(fill(program, code), (program.replace(GAP, "a - 1"), false));
        }
        let program = "for a in b:\n    __MISSING__\n        x()";
        for code in ["a > 0", "if a > 0", "if a > 0:\n x()"] {
            assert_eq!(fill(program, code), (program.replace(GAP, "if a > 0:"), false));
        }
    }

    #[test]
    fn changes_outside_the_gap_are_noticed() {
        for code in [
            "def f(a, b):\n  while a:\n    x()\n  return a",
            "def f(a, b):\n  while b:\n    x()\n    return a",
            "while b:\n  x()\ny()",
            "        x()\n    y()",
            "def f(a, b):\n  while b:\n    x()\n  return a\nf = g",
        ] {
            assert!(fill(LOOP, code).1, "{code}");
        }
    }
}
