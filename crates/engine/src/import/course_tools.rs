//! The exports of Canvas, Moodle and Gradescope. Only what their headings mark as an answer or a score is one.

use std::sync::LazyLock;

use quiz::Score;
use regex::Regex;
use tables::Table;

use super::cells::{plain, words};
use super::survey_tools::{Heading, Marked, SurveyExport};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub fn points(text: &str) -> Option<Score> {
    text.trim()
        .replace(',', ".")
        .parse()
        .ok()
        .and_then(Score::nearest)
        .filter(|points| *points > 0.into())
}

/// A heading such as `1: Trace (2.0 pts)` or `Q. 1 /2.00`, as its title and what it is out of.
fn with_points(heading: &str) -> Option<(String, Score)> {
    static POINTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^(?:[\d.]+: )?(.+?) (?:[(\[]([\d.,]+) ?(?:pts?|points?|marks?)[)\]]|[(\[]?(?:/|out of )([\d.,]+)[)\]]?|(?:\[Total Pts: |Points Grade <Numeric MaxPoints:)([\d.,]+).*)$",
        )
    });
    let (_, [title, out_of]) = POINTS.captures(heading)?.extract();
    Some((title.to_owned(), points(out_of)?))
}

impl SurveyExport {
    /// Takes any further header rows out of the table.
    pub(super) fn read_course(&mut self, table: &mut Table) {
        let columns = table.columns.clone();
        let has = |name: &str| columns.iter().any(|column| column == name);
        let is_moodle =
            |heading: &Heading| heading.text == "Response 1" || heading.text.starts_with("Q. 1 /");
        let is_gradescope = has("submission_id") && has("max_points");
        let shape = if has("n_correct") || has("sis_id") && has("attempt") {
            self.read_canvas_quiz();
            "a Canvas quiz report"
        } else if self.read_canvas_gradebook(table) {
            "a Canvas gradebook"
        } else if self.headings.iter().any(is_moodle) && (has("first_name") || has("state")) {
            self.read_moodle(table);
            "a Moodle quiz report"
        } else {
            self.read_points(table);
            if !is_gradescope {
                return;
            }
            "a Gradescope export"
        };
        (self.shape, self.is_of_a_course) = (shape, true);
        for heading in &mut self.headings {
            heading.is_beside_questions =
                !matches!(heading.marked, Some(Marked::Answers | Marked::ScoresAlone));
        }
    }

    /// `501: Why?`, and then a column that is headed by its points.
    fn read_canvas_quiz(&mut self) {
        for index in 1..self.headings.len() {
            let [.., question, score] = &mut self.headings[..=index] else { continue };
            let numbered =
                question.text.split_once(": ").filter(|(number, _)| number.parse::<u64>().is_ok());
            if let Some((number, text)) = numbered {
                (question.code, question.text) = (Some(number.to_owned()), text.to_owned());
                question.marked = Some(Marked::Answers);
                (score.marked, score.out_of) =
                    (Some(Marked::ScoresOf(index - 1)), points(&score.text));
            }
        }
    }

    fn read_canvas_gradebook(&mut self, table: &mut Table) -> bool {
        static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.+) \(\d+\)$"));
        let is_points = |row: &tables::Row| {
            row.cells.iter().take(2).any(|cell| words(cell) == ["points", "possible"])
        };
        let Some(last) = table.rows.iter().take(2).position(is_points) else { return false };
        for (heading, possible) in self.headings.iter_mut().zip(table.rows[last].cells.iter()) {
            if let Some(found) =
                ASSIGNMENT.captures(&heading.text).filter(|_| points(possible).is_some())
            {
                heading.text = found[1].to_owned();
                (heading.marked, heading.out_of) = (Some(Marked::ScoresAlone), points(possible));
            }
        }
        table.rows.drain(..=last);
        table.rows.retain(|row| row.cells[0].trim() != "Student, Test");
        true
    }

    /// `Question 1` has the wording, `Response 1` the answer or a dash, and `Q. 1 /2.00` its score.
    fn read_moodle(&mut self, table: &mut Table) {
        let headings = table.headings.clone();
        let find = |name: String| headings.iter().position(|heading| plain(heading) == name);
        for (index, heading) in self.headings.iter_mut().enumerate() {
            if let Some(number) = headings[index].trim().strip_prefix("Response ") {
                let wordings = find(format!("Question {number}")).into_iter();
                let mut wordings =
                    Vec::from_iter(wordings.flat_map(|column| {
                        table.rows.iter().map(move |row| row.cells[column].trim())
                    }));
                wordings.retain(|wording| !["", "-"].contains(wording));
                wordings.dedup();
                if let [only] = wordings[..] {
                    heading.code = Some(std::mem::replace(&mut heading.text, only.to_owned()));
                }
                heading.marked = Some(Marked::Answers);
                table
                    .rows
                    .iter_mut()
                    .filter(|row| row.cells[index].trim() == "-")
                    .for_each(|row| row.cells.clear(index));
            } else if let Some((title, out_of)) = with_points(&heading.text) {
                let Some(number) = title.strip_prefix("Q. ") else { continue };
                heading.marked = Some(
                    find(format!("Response {number}"))
                        .map_or(Marked::ScoresAlone, Marked::ScoresOf),
                );
                (heading.text, heading.out_of) = (title, Some(out_of));
            }
        }
    }

    /// In any table. A question may state its points too, so its cells must be numbers.
    fn read_points(&mut self, table: &Table) {
        for (index, heading) in self.headings.iter_mut().enumerate() {
            let Some((title, out_of)) = with_points(&heading.text) else { continue };
            let is_total = words(&title)
                .iter()
                .any(|word| ["total", "overall", "grade", "sum"].contains(&word.as_str()));
            heading.is_beside_questions |= is_total;
            if !is_total
                && !title.ends_with(['?', '.'])
                && super::reasons::holds_numbers(table, index)
            {
                (heading.text, heading.out_of, heading.marked) =
                    (title, Some(out_of), Some(Marked::ScoresAlone));
            }
        }
    }
}
