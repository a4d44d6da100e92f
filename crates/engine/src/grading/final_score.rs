use std::collections::BTreeMap;

use quiz::Score;

use crate::db::Row;
use crate::{Error, Result};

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
    pub score: Score,
    pub is_certain: bool,
}

impl Grade {
    pub fn from_row(row: &Row) -> Result<Self> {
        let score = Score::fraction(row.get("score_numerator")?, row.get("score_denominator")?);
        Ok(Self {
            source: row.word("source")?,
            grader: row.get("grader")?,
            score: score.ok_or_else(|| Error::internal("A stored score has no denominator."))?,
            is_certain: row.get("is_certain")?,
        })
    }
}

/// An adjudication; else the mean of each person's latest grade; else a certain checker's.
/// `grades` are those of the answer's present text, oldest first.
pub fn final_score(grades: &[Grade]) -> Option<(Score, Source)> {
    let from = |source| grades.iter().filter(move |grade| grade.source == source);
    if let Some(grade) = from(Source::Adjudication).next_back() {
        return Some((grade.score, grade.source));
    }
    let latest: BTreeMap<&str, Score> =
        from(Source::Person).map(|grade| (grade.grader.as_str(), grade.score)).collect();
    if let Some(mean) = Score::mean(&latest.into_values().collect::<Vec<_>>()) {
        return Some((mean, Source::Person));
    }
    from(Source::Checker)
        .next_back()
        .filter(|grade| grade.is_certain)
        .map(|grade| (grade.score, grade.source))
}

#[cfg(test)]
mod tests {
    use super::Source::{Adjudication, Checker, Judge, Person};
    use super::*;

    fn decide(grades: &[(Source, &str, i64, bool)]) -> Option<(String, Source)> {
        let grade = |&(source, grader, score, is_certain): &(Source, &str, i64, bool)| Grade {
            source,
            grader: grader.into(),
            score: score.into(),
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
        assert_eq!(decide(&grades[..3]), Some(("2".into(), Checker)));
        assert_eq!(decide(&grades[..4]), Some(("0".into(), Person)));
        assert_eq!(decide(&grades[..6]), Some(("3/2".into(), Person)));
        assert_eq!(decide(&grades), Some(("0".into(), Adjudication)));
    }
}
