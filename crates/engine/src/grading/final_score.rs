use std::collections::BTreeMap;

use quiz::Score;
use quiz::checkers::Verdict;

use crate::Result;
use crate::db::{Query, Row, sql};

words! {
    Source {
        Person = "person",
        Adjudication = "adjudication",
        Checker = "checker",
        Judge = "judge",
    }
}

pub struct Grade {
    pub source: Source,
    pub grader: String,
    /// Missing only where a checker could not tell.
    pub score: Option<Score>,
    pub is_certain: bool,
}

impl Grade {
    pub fn from_row(row: &Row) -> Result<Self> {
        let terms = row.get::<Option<i64>>("score_numerator")?.zip(row.get("score_denominator")?);
        Ok(Self {
            source: row.word("source")?,
            grader: row.get("grader")?,
            score: terms
                .and_then(|(numerator, denominator)| Score::fraction(numerator, denominator)),
            is_certain: row.get("is_certain")?,
        })
    }

    pub fn verdict_from_row(row: &Row) -> Result<Verdict> {
        let Self { score, is_certain, .. } = Self::from_row(row)?;
        Ok(Verdict { score, is_certain, reason: row.get("comment")? })
    }
}

/// An adjudication; else the mean of each person's latest grade; else a certain checker's.
/// `grades` are those of the answer's present text, oldest first.
pub fn final_score(grades: &[Grade]) -> Option<(Score, Source)> {
    let from = |source| grades.iter().filter(move |grade| grade.source == source);
    if let Some(score) = from(Source::Adjudication).next_back().and_then(|grade| grade.score) {
        return Some((score, Source::Adjudication));
    }
    let latest: BTreeMap<&str, Option<Score>> =
        from(Source::Person).map(|grade| (grade.grader.as_str(), grade.score)).collect();
    if let Some(mean) = Score::mean(&latest.into_values().flatten().collect::<Vec<_>>()) {
        return Some((mean, Source::Person));
    }
    settled_score(grades).map(|score| (score, Source::Checker))
}

/// The newest check's score, if it is certain. A later doubt takes back an earlier certainty.
pub fn settled_score(grades: &[Grade]) -> Option<Score> {
    grades
        .iter()
        .rfind(|grade| grade.source == Source::Checker)
        .filter(|grade| grade.is_certain)?
        .score
}

/// The newest check of the answer's present text.
pub fn latest_check(answer_id: i64) -> Query {
    sql("SELECT grades.* FROM grades JOIN answers ON answers.id = answer_id
         WHERE answer_id = $1 AND answer_revision = revision AND source = 'checker' ORDER BY grades.id DESC LIMIT 1")
    .bind(answer_id)
}

#[cfg(test)]
mod tests {
    use super::Source::{Adjudication, Checker, Judge, Person};
    use super::*;

    fn decide(grades: &[(Source, &str, i64, bool)]) -> Option<(String, Source)> {
        let grade = |&(source, grader, score, is_certain): &(Source, &str, i64, bool)| Grade {
            source,
            grader: grader.into(),
            score: Some(score.into()),
            is_certain,
        };
        final_score(&grades.iter().map(grade).collect::<Vec<_>>())
            .map(|(score, source)| (score.to_string(), source))
    }

    #[test]
    fn each_source_yields_to_the_one_above_it() {
        let grades = [
            (Judge, "model", 1, false),
            (Checker, "hint", 0, false),
            (Checker, "proof", 2, true),
            (Person, "a", 0, false),
            (Person, "b", 2, false),
            (Person, "a", 1, false),
            (Adjudication, "c", 0, false),
            (Person, "b", 1, false),
        ];
        assert_eq!(decide(&grades[..2]), None);
        assert_eq!(decide(&[grades[2], grades[1]]), None);
        assert_eq!(decide(&grades[..3]), Some(("2".into(), Checker)));
        assert_eq!(decide(&grades[..4]), Some(("0".into(), Person)));
        assert_eq!(decide(&grades[..6]), Some(("3/2".into(), Person)));
        assert_eq!(decide(&grades), Some(("0".into(), Adjudication)));
    }
}
