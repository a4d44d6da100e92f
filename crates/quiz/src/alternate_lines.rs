//! Questions and answers that take turns, as in the files of DeepMind's mathematics_dataset.

use crate::{DataRow, Error, Result, ensure, numbers};

/// Whether the text begins with a question and a number, perhaps under a title.
pub fn has_alternate_lines(text: &str) -> bool {
    first_answer(text).is_some_and(|index| index > 0)
}

/// Each row, with the line of its question.
pub fn alternate_lines(text: &str) -> Result<Vec<(usize, DataRow)>> {
    let lines: Vec<(usize, &str)> = filled_lines(text).collect();
    ensure(!lines.is_empty(), || "The file is empty.".into())?;
    let (title, pairs) = lines.split_at(first_answer(text).unwrap_or(0).saturating_sub(1));
    let is_question = |line: &str| {
        numbers::expression_in(line).is_some()
            || line.contains(char::is_numeric) && line.contains(['?', '+', '*', '×', '÷', '–'])
    };
    let is_title = !title.iter().any(|(_, line)| is_question(line));
    let row = |pair: &[(usize, &str)]| match *pair {
        [(line, question), (_, answer)] if numbers::parse(answer).is_some() => {
            // `1/2` may be a question, but `12` is an answer whose question is missing.
            ensure(question.contains('/') || numbers::parse(question).is_none(), || {
                format!(
                    "Line {line}: a number stands where a question should. Questions and answers must take turns."
                )
            })?;
            Ok((
                line,
                DataRow {
                    question: question.into(),
                    answer: answer.into(),
                    more: Default::default(),
                },
            ))
        }
        _ => Err(Error::new(format!(
            "Line {}: the question is not followed by a number. Questions and answers must take turns.",
            pair[0].0
        ))),
    };
    if is_title { pairs } else { &lines }.chunks(2).map(row).collect()
}

fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn first_answer(text: &str) -> Option<usize> {
    filled_lines(text).take(4).position(|(_, line)| numbers::parse(line).is_some())
}
