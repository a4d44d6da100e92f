//! The one rule that says what an answer is worth, and what it still needs.

use quiz::Score;
use serde::Deserialize;
use strum::{IntoStaticStr, VariantArray};

use crate::model::{FinalScore, Grade, GradeSource};

/// All that a standing depends on.
#[derive(Default)]
pub struct Evidence<'a> {
    /// Of the answer's pile, oldest first.
    pub grades: &'a [Grade],
    /// The newest of its present text. A later doubt takes back an earlier certainty.
    pub check: Option<&'a Grade>,
    pub is_audited: bool,
    pub is_flagged: bool,
    pub is_marked_twice: bool,
    pub counted_judge: Option<&'a str>,
    /// Its key may have been corrected.
    pub is_in_doubt: bool,
}

pub struct Standing<'a> {
    pub score: Option<FinalScore>,
    /// The chosen judge's, if it is the score or would be without people's grades.
    pub judged: Option<Score>,
    /// The score rests on grades that are to be redone.
    pub is_requeued: bool,
    /// By a checker, so that neither a person nor a judge has to read it.
    pub is_settled: bool,
    pub need: Need,
    /// Whoever alone has graded it, and so cannot give a second grade. One is due after all if
    /// enough answers come to share the text; see `with_gradable` and `grading::progress`.
    pub first_grader: Option<&'a str>,
    /// From each person who read it.
    pub tags: Vec<&'a [String]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Need {
    Nothing,
    FirstGrade,
    SecondGrade,
    Adjudication,
    /// Whether an edit of its question is meant for it.
    Decision,
}

pub fn standing<'a>(evidence: &Evidence<'a>) -> Standing<'a> {
    let counting = counting(evidence.grades);
    let from =
        |source| Vec::from_iter(counting.iter().copied().filter(|grade| grade.source == source));
    let (people, adjudications) = (from(GradeSource::Person), from(GradeSource::Adjudication));

    // An adjudication; else the mean of people's; else a certain checker's; else the chosen judge's.
    let is_counted = |grade: &&Grade| evidence.counted_judge == Some(&grade.grader);
    let certain = evidence.check.filter(|check| check.is_certain);
    let judge = from(GradeSource::Judge).into_iter().find(is_counted);
    let judge = judge.filter(|_| certain.is_none() && !evidence.is_in_doubt);
    let score = match adjudications.last() {
        _ if evidence.is_in_doubt => None,
        Some(adjudication) => score_of(&[adjudication]),
        None => score_of(&people).or_else(|| score_of(&[certain.or(judge)?])),
    };
    let is_requeued = people.iter().chain(&adjudications).any(|grade| grade.is_requeued);
    let is_settled =
        score.is_some_and(|found| found.source == GradeSource::Checker) && !evidence.is_audited;
    let need = match people.len() {
        _ if evidence.is_in_doubt => Need::Decision,
        _ if evidence.is_flagged => Need::Adjudication,
        // Only a researcher takes up again what a researcher has settled.
        _ if is_requeued && !adjudications.is_empty() => Need::Adjudication,
        _ if is_requeued => Need::FirstGrade,
        _ if is_settled || !adjudications.is_empty() => Need::Nothing,
        0 => Need::FirstGrade,
        1 if evidence.is_marked_twice => Need::SecondGrade,
        _ if are_a_point_apart(&people) => Need::Adjudication,
        _ => Need::Nothing,
    };
    let is_graded_once = people.len() == 1 && adjudications.is_empty();
    let first_grader = (is_graded_once && matches!(need, Need::SecondGrade | Need::Nothing))
        .then(|| people[0].grader.as_str());
    // An adjudicator is asked only about the score, so their tags count only if nobody else's do.
    let readers = if people.is_empty() { adjudications } else { people };
    let tags = readers.into_iter().map(|grade| grade.tags.as_slice()).collect();
    let judged = judge.and_then(|grade| grade.score);
    Standing { score, judged, is_requeued, is_settled, need, first_grader, tags }
}

/// The grades are all from one source.
fn score_of(grades: &[&Grade]) -> Option<FinalScore> {
    let source = grades.first()?.source;
    Some(FinalScore {
        score: Score::mean_of(grades.iter().filter_map(|grade| grade.score))?,
        source,
        is_old_rubric: source != GradeSource::Checker
            && grades.iter().any(|grade| grade.is_old_rubric),
    })
}

fn are_a_point_apart(grades: &[&Grade]) -> bool {
    let scores = || grades.iter().filter_map(|grade| grade.score);
    scores().min().map(|lowest| [lowest, 1.into()].into_iter().sum()) <= scores().max()
}

/// The grades that nothing has replaced. Each grader's latest replaces their earlier ones, the
/// newest check replaces all checks, and redoing an answer replaces those that were queued again.
pub fn counting(grades: &[Grade]) -> Vec<&Grade> {
    let live = || grades.iter().filter(|grade| !grade.is_taken_back);
    let is_redone = live().any(|grade| grade.is_by_person() && !grade.is_requeued);
    let replaces = |later: &Grade, grade: &Grade| {
        later.id > grade.id
            && later.source == grade.source
            && (later.grader == grade.grader || grade.source == GradeSource::Checker)
    };
    live()
        .filter(|grade| !(is_redone && grade.is_by_person() && grade.is_requeued))
        .filter(|grade| !live().any(|later| replaces(later, grade)))
        .collect()
}

/// Every grade, with whether it still counts.
pub fn history(grades: &[Grade]) -> Vec<(Grade, bool)> {
    let counting = counting(grades);
    let entry = |grade: &Grade| (grade.clone(), counting.iter().any(|kept| kept.id == grade.id));
    grades.iter().map(entry).collect()
}

/// One grade from each person who graded without seeing anyone else's.
pub fn independent(grades: &[Grade]) -> Vec<&Grade> {
    counting(grades).into_iter().filter(|grade| grade.source == GradeSource::Person).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Word;
    use crate::model::{AnswerId, GradeId};

    /// Each grade is `source grader score`, then any of `certain`, `old`, `requeued` and `undone`.
    fn decide(grades: &[&str], counts_judge: bool) -> String {
        let read = |(id, words): (i64, &&str)| {
            let words: Vec<&str> = words.split(' ').collect();
            Grade {
                id: GradeId(id),
                answer_id: AnswerId(1),
                source: serde_json::from_value(words[0].into()).unwrap(),
                grader: words[1].into(),
                score: words[2].parse().ok(),
                is_certain: words.contains(&"certain"),
                axes: Default::default(),
                tags: Default::default(),
                comment: String::new(),
                is_for_author: false,
                rubric_version: 1,
                is_old_rubric: words.contains(&"old"),
                is_requeued: words.contains(&"requeued"),
                is_taken_back: words.contains(&"undone"),
                time: 0,
            }
        };
        let (checks, grades): (Vec<Grade>, Vec<Grade>) =
            (1..).zip(grades).map(read).partition(|grade| grade.source == GradeSource::Checker);
        let counted_judge = counts_judge.then_some("model");
        let evidence = Evidence {
            grades: &grades,
            check: checks.last(),
            counted_judge,
            ..Evidence::default()
        };
        let Standing { score, need, .. } = standing(&evidence);
        let score = score.map_or("none".into(), |FinalScore { score, source, is_old_rubric }| {
            format!("{score} {}{}", source.word(), if is_old_rubric { " old" } else { "" })
        });
        format!("{score}, {}", need.word())
    }

    #[test]
    fn each_source_yields_to_the_one_above_it() {
        let grades = [
            "judge model 1",
            "checker v1 0",
            "checker v2 2 certain",
            "person a 0",
            "person b 2",
            "person a 1",
            "adjudication c 0",
            "person b 1",
        ];
        for (count, expected) in [
            (2, "1 judge, first_grade"),
            (3, "2 checker, nothing"),
            (4, "0 person, nothing"),
            (6, "3/2 person, adjudication"),
            (8, "0 adjudication, nothing"),
        ] {
            assert_eq!(decide(&grades[..count], true), expected);
        }
        assert_eq!(decide(&["judge model 1", "judge other 2"], true), "1 judge, first_grade");
        assert_eq!(decide(&grades[..2], false), "none, first_grade");
        assert_eq!(decide(&["person a 4/3", "person b 2"], false), "5/3 person, nothing");
    }

    #[test]
    fn grades_under_an_old_rubric_count_flagged_until_they_are_redone() {
        assert_eq!(decide(&["person a 2 old", "person b 2"], false), "2 person old, nothing");
        let queued = ["person a 0 old requeued", "adjudication c 1 old requeued"];
        assert_eq!(decide(&queued, false), "1 adjudication old, adjudication");
        assert_eq!(decide(&[queued[0], queued[1], "person b 2"], false), "2 person, nothing");
        assert_eq!(decide(&[queued[0], "person b 2 undone"], false), "0 person old, first_grade");
    }
}
