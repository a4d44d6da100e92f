//! The one rule that turns an answer's grades into its score. Grades come oldest first.

use quiz::Score;

use super::{Grade, Source};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FinalScore {
    pub score: Score,
    pub source: Source,
    /// It rests on a grade that was given under an earlier rubric.
    pub is_old_rubric: bool,
}

/// An adjudication; else the mean of people's latest grades; else a certain checker's; else a
/// judge's, if the study counts those.
pub fn final_score(grades: &[&Grade], counts_judge: bool) -> Option<FinalScore> {
    decided_by(&counting(grades), counts_judge)
}

/// The same, from the grades that count.
pub fn decided_by(counting: &[&Grade], counts_judge: bool) -> Option<FinalScore> {
    let from = |source| counting.iter().copied().filter(move |grade| grade.source == source);
    let sole = |grade: &Grade| {
        let is_old_rubric = grade.is_old_rubric && grade.source != Source::Checker;
        Some(FinalScore { score: grade.score?, source: grade.source, is_old_rubric })
    };
    if let Some(adjudication) = from(Source::Adjudication).next_back() {
        return sole(adjudication);
    }
    if let Some(score) = Score::mean_of(from(Source::Person).filter_map(|grade| grade.score)) {
        let is_old_rubric = from(Source::Person).any(|grade| grade.is_old_rubric);
        return Some(FinalScore { score, source: Source::Person, is_old_rubric });
    }
    let judged = || from(Source::Judge).next_back().filter(|_| counts_judge);
    from(Source::Checker).find(|check| check.is_certain).or_else(judged).and_then(sole)
}

/// The grades that nothing has replaced. Each grader's latest replaces their earlier ones, the
/// newest check replaces all checks, and redoing an answer replaces the grades that were queued again.
pub fn counting<'a>(grades: &[&'a Grade]) -> Vec<&'a Grade> {
    let live = || grades.iter().copied().filter(|grade| !grade.is_taken_back);
    let is_redone = live().any(|grade| grade.is_by_person() && !grade.is_requeued);
    let replaces = |later: &Grade, grade: &Grade| {
        later.id > grade.id
            && later.source == grade.source
            && (later.grader == grade.grader || grade.source == Source::Checker)
    };
    live()
        .filter(|grade| !(is_redone && grade.is_by_person() && grade.is_requeued))
        .filter(|grade| !live().any(|later| replaces(later, grade)))
        .collect()
}

/// Every grade in the order given, with whether it still counts.
pub fn history(grades: &[&Grade]) -> Vec<(Grade, bool)> {
    let counting = counting(grades);
    let entry = |&grade: &&Grade| (grade.clone(), counting.iter().any(|kept| kept.id == grade.id));
    let mut history: Vec<_> = grades.iter().map(entry).collect();
    history.sort_by_key(|(grade, _)| grade.id);
    history
}

/// One grade from each person who graded without seeing anyone else's.
pub fn independent<'a>(grades: &[&'a Grade]) -> Vec<&'a Grade> {
    counting(grades).into_iter().filter(|grade| grade.source == Source::Person).collect()
}

/// The newest check's score, if it is certain. A later doubt takes back an earlier certainty.
pub fn settled_score(grades: &[&Grade]) -> Option<Score> {
    counting(grades)
        .into_iter()
        .find(|grade| grade.source == Source::Checker && grade.is_certain)?
        .score
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each grade is `source grader score`, then any of `certain`, `old`, `requeued` and `undone`.
    fn decide(grades: &[&str], counts_judge: bool) -> String {
        let read = |(id, words): (i64, &&str)| {
            let words: Vec<&str> = words.split(' ').collect();
            Grade {
                id,
                answer_id: 1,

                source: words[0].parse().unwrap(),
                grader: words[1].into(),
                score: words[2].parse().ok(),
                is_certain: words.contains(&"certain"),
                axes: Default::default(),
                tags: Default::default(),
                comment: String::new(),
                rubric_version: 1,
                is_old_rubric: words.contains(&"old"),
                is_requeued: words.contains(&"requeued"),
                is_taken_back: words.contains(&"undone"),

                time: 0,
            }
        };
        let grades: Vec<Grade> = (1..).zip(grades).map(read).collect();
        final_score(&grades.iter().collect::<Vec<_>>(), counts_judge).map_or(
            "none".into(),
            |found| {
                format!(
                    "{} {}{}",
                    found.score,
                    found.source.word(),
                    if found.is_old_rubric { " old" } else { "" }
                )
            },
        )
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
        let after = |count: usize| decide(&grades[..count], true);
        assert_eq!(
            [2, 3, 4, 6, 8].map(after),
            ["1 judge", "2 checker", "0 person", "3/2 person", "0 adjudication"]
        );
        assert_eq!(decide(&grades[..2], false), "none");
        assert_eq!(decide(&["checker v1 2 certain", "checker v2 2"], false), "none");
    }

    #[test]
    fn grades_under_an_old_rubric_count_flagged_until_they_are_redone() {
        assert_eq!(decide(&["person a 0 old", "person b 2"], false), "1 person old");
        let queued = ["person a 0 old requeued", "adjudication c 1 old requeued"];
        assert_eq!(decide(&queued, false), "1 adjudication old");
        assert_eq!(decide(&[queued[0], queued[1], "person b 2"], false), "2 person");
        assert_eq!(decide(&[queued[0], "person b 2 undone"], false), "0 person old");
    }
}
