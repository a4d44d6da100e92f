//! Gives answers their final scores. A join would look each one up, which in a large study takes
//! longer than all the rest of the reading.

use std::sync::Arc;

use quiz::Score;
use rustc_hash::FxHashMap;

use super::loading::WHOLE;
use super::{AttemptRecord, Span};
use crate::Busy;
use crate::db::{Row, Shared, Transaction, decode, sql};
use crate::model::{FinalScore, GradeId, GradeSource, Pile, StudyId};

/// For more than one answer in so many, it is quicker to read every standing that there is.
const LOOKED_UP_AT_MOST: i64 = 8;

/// What names a standing.
pub type StandingKey = (GradeId, Pile);

#[derive(Default)]
pub struct Standings {
    /// Each one's place among the `outcomes`, of which there are few.
    places: FxHashMap<StandingKey, u32>,
    outcomes: Vec<StandingOutcome>,
}

struct StandingOutcome {
    graded: Option<FinalScore>,
    is_under_review: bool,
    tags: Arc<Vec<Vec<String>>>,
}

type StoredStanding<'a> =
    (GradeId, Pile, Option<i64>, Option<i64>, Option<GradeSource>, bool, bool, &'a str);

macro_rules! standings {
    ($clause:literal) => {
        concat!(
            "SELECT check_id, pile, score_numerator, score_denominator, source, is_old_rubric,
                 need = 'adjudication' OR is_requeued, tags
             FROM standings ",
            $clause
        )
    };
}

pub fn read(snapshot: &mut Transaction, study: StudyId, span: Span) -> Busy<'_, Standings> {
    const THEIRS: &str = standings!(
        "WHERE (check_id, pile) IN (SELECT check_id, pile FROM attempts CROSS JOIN answers
             WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id)"
    );
    const HAS_MANY: &str = "
        SELECT 1 FROM answers WHERE study_id = $1
        LIMIT 1 OFFSET (SELECT COALESCE(MAX(id), 0) FROM answers) / $2";
    Box::pin(async move {
        let reads_all =
            span == WHOLE && snapshot.has(sql!(HAS_MANY, study, LOOKED_UP_AT_MOST)).await?;
        let query =
            if reads_all { sql!(standings!("")) } else { sql!(THEIRS, study, span.0, span.1) };
        let (mut rows, mut outcomes) = (Vec::new(), Vec::new());
        let (mut known, mut all_tags) =
            (FxHashMap::default(), Shared::<Vec<Vec<String>>>::default());
        let mut add = |row: &dyn Row| {
            let (check, pile, top, bottom, source, is_old_rubric, is_under_review, tags): StoredStanding =
                decode(row)?;
            let tags = all_tags.parsed(tags)?;
            let likeness =
                (top, bottom, source, is_old_rubric, is_under_review, Arc::as_ptr(&tags).addr());
            let place = *known.entry(likeness).or_insert_with(|| {
                let score = top.zip(bottom).and_then(|(top, bottom)| Score::fraction(top, bottom));
                let graded = score.zip(source).map(|(score, source)| FinalScore {
                    score,
                    source,
                    is_old_rubric,
                });
                outcomes.push(StandingOutcome { graded, is_under_review, tags });
                outcomes.len() as u32 - 1
            });
            rows.push(((check, pile), place));
            Ok(())
        };
        snapshot.scan(query, &mut add).await?;
        Ok(Standings { places: rows.into_iter().collect(), outcomes })
    })
}

impl Standings {
    /// There is a key for each of their scored answers, in order.
    pub fn give(&self, attempts: &mut [AttemptRecord], keys: &[Option<StandingKey>]) {
        // A loop of its own, in which the processor can wait for many lookups at once.
        let places = Vec::from_iter(keys.iter().map(|key| self.places.get(key.as_ref()?).copied()));
        let answers = attempts.iter_mut().flat_map(|attempt| &mut attempt.answers);
        for (answer, place) in answers.zip(places) {
            if let Some(outcome) = place.map(|place| &self.outcomes[place as usize]) {
                answer.graded = outcome.graded;
                answer.is_under_review = outcome.is_under_review;
                answer.tags = Some(outcome.tags.clone());
            }
        }
    }
}
