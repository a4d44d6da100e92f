//! Giving a study a new version, and saying what that means for its earlier answers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quiz::{Definition, EarlierAnswers};

use super::NewStudy;
use super::deciding::{doubts, first_asked, history, hold_unchanged, store};
use super::effects::{self, Changes, Effect};
use crate::access::Permit;
use crate::corrections::{Decision, History};
use crate::db::{Transaction, sql};
use crate::error::{ensure, invalid};
use crate::model::{Hashes, ItemId, Study, VersionId, data_hashes};
use crate::{Lane, Result, activity, catalogue, standing};

/// Stands for a version that is not stored yet.
const UNSAVED: VersionId = VersionId(i64::MAX);

/// An edit that has been checked, and is not yet saved.
pub struct Revision<'a> {
    permit: &'a Permit,
    source: String,
    loaded: Hashes,
    definition: Arc<Definition>,
}

/// What the researcher says of the answers and grades that an edit touches.
#[derive(Debug, Clone, Default)]
pub struct Ruling {
    /// Without one, the doubtful answers count as ungraded until someone decides.
    pub earlier_answers: Option<EarlierAnswers>,
    /// In place of that, for single questions.
    pub by_question: BTreeMap<String, EarlierAnswers>,
    /// New reference answers or notes change nothing of what earns a score.
    pub grades_stand: bool,
}

/// What an edit would do to one question's earlier answers.
#[derive(Debug, Default, PartialEq)]
pub struct Touched {
    pub answers: usize,
    /// Those of people and judges.
    pub grades: usize,
    /// If it is taken as a correction.
    pub changes: Changes,
    /// It could as well be another question.
    pub is_in_doubt: bool,
}

impl<'a> Revision<'a> {
    pub async fn of(permit: &'a Permit, source: String) -> Result<Self> {
        Self::with_data(permit, source, data_hashes(&permit.study.definition)).await
    }

    pub(crate) async fn with_data(
        permit: &'a Permit,
        source: String,
        loaded: Hashes,
    ) -> Result<Self> {
        let (earlier, name) = (permit.study.definition.clone(), &permit.study.name);
        let (source, definition) =
            super::prepare(&permit.engine, source, Some(earlier.clone())).await?;
        if definition.name != *name {
            return invalid(format!(
                "The name must stay {name}, since links and commands use it. For another name, copy the study."
            ));
        }
        permit.study.recruiting.check_form_sets(&definition)?;
        let definition = Arc::new(catalogue::with_rows(&permit.engine, definition, &loaded).await?);
        let with_rows = definition.clone();
        let checking = Lane::StudyFiles.run(move || {
            let mut changed =
                with_rows.questions.iter().filter(|one| !earlier.asks_alike(&with_rows, &one.id));
            changed.try_for_each(|question| with_rows.check_rows(question))
        });
        checking.await??;
        Ok(Self { permit, source, loaded, definition })
    }

    pub fn definition(&self) -> Arc<Definition> {
        self.definition.clone()
    }

    /// By question.
    pub async fn touched(&self) -> Result<BTreeMap<String, Touched>> {
        let history = history(self.permit).await?;
        let mut effects = self.effects(&history, &[]).await?;
        let decisions = decisions_for(&effects, |_| Some(EarlierAnswers::Correct));
        if !decisions.is_empty() {
            effects = self.effects(&history, &decisions).await?;
        }
        let mut touched = BTreeMap::<String, Touched>::new();
        for Effect { question, answers, grades, changes, .. } in effects {
            let is_in_doubt = decisions.iter().any(|decision| decision.question == question);
            let sum =
                touched.entry(question).or_insert(Touched { is_in_doubt, ..Touched::default() });
            sum.answers += answers;
            sum.grades += grades;
            sum.changes.key |= changes.key;
            sum.changes.checker |= changes.checker;
            sum.changes.guidance |= changes.guidance;
            sum.changes.rubric |= changes.rubric;
        }
        touched.retain(|_, sum| sum.answers > 0 || sum.is_in_doubt);
        Ok(touched)
    }

    /// The questions with earlier answers that it puts in another way.
    async fn reworded(&self) -> Result<Vec<String>> {
        let (old, new) = (&self.permit.study.definition, &self.definition);
        let asked = first_asked(self.permit).await?.into_iter().map(|(question, _)| question);
        let kept = asked.filter(|id| old.question(id).is_ok() && new.question(id).is_ok());
        Ok(kept.filter(|id| !old.words_alike(new, id)).collect())
    }

    /// Refused if the study has changed since the permit was made, so that no edit is overwritten unseen.
    pub async fn save(&self, ruling: &Ruling) -> Result<Study> {
        const LAST_ITEM: &str = "SELECT COALESCE(MAX(id), 0) FROM items";
        const CHECK_NEWCOMERS: &str = "
            UPDATE answers SET check_due_at = $1 WHERE item_id > $2 AND study_id + 0 = $3
                AND pile IS NOT NULL AND (check_id <> 0 OR check_due_at IS NOT NULL)";
        let Permit { engine, study, .. } = self.permit;
        let last_item: ItemId = engine.db.one(sql!(LAST_ITEM)).await?;
        let history = history(self.permit).await?;
        let mut effects = self.effects(&history, &[]).await?;
        let said =
            |question: &str| ruling.by_question.get(question).copied().or(ruling.earlier_answers);
        let mut decisions = decisions_for(&effects, said);
        if !decisions.is_empty() {
            effects = self.effects(&history, &decisions).await?;
        }
        for question in self.reworded().await? {
            let is_open = decisions.iter().all(|decision| decision.question != question);
            if let Some(earlier_answers) = said(&question).filter(|_| is_open) {
                decisions.push(Decision { question, version_id: UNSAVED, earlier_answers });
            }
        }
        let saving = engine.db.write(async |transaction| {
            hold_unchanged(transaction, study, &history).await?;
            let (number, now) = (self.number(transaction).await?, engine.now());
            transaction.queue(sql!(CHECK_NEWCOMERS, now, last_item, study.id));
            effects::apply(transaction, study, &effects, ruling.grades_stand, now).await?;
            let definition = (*self.definition).clone();
            let new = NewStudy { source: &self.source, definition, is_simulated: false };
            let version_id =
                new.insert_version(transaction, study.id, number, &self.loaded, now).await?;
            transaction.queue(activity::note(self.permit, self.description(number)));
            for decision in &decisions {
                store(transaction, self.permit, &Decision { version_id, ..decision.clone() });
            }
            Ok(())
        });
        saving.await?;
        standing::catch_up(&engine.db, study.id).await?;
        catalogue::find(engine, &study.name).await
    }

    async fn number(&self, transaction: &mut Transaction) -> Result<i64> {
        const LAST_USED: &str = "
            SELECT COALESCE(MAX(number), 0) FROM study_versions WHERE study_id = $1 AND (
                id IN (SELECT study_version_id FROM attempts WHERE study_id = $1 AND NOT is_preview)
                OR id IN (SELECT study_version_id FROM runs WHERE study_id = $1))";
        let (study, old) = (&self.permit.study, &self.permit.study.definition);
        let used: i64 = transaction.one(sql!(LAST_USED, study.id)).await?;
        ensure(
            used == 0 || self.definition.score_range() == old.score_range(),
            "This study has attempts, so its range of scores cannot change. Give the new definition another name.",
        )?;
        // A change to comments, to layout or to how populations are shown is no new version.
        let mut shown_as_before = (*self.definition).clone();
        shown_as_before.populations.clone_from(&old.populations);
        let is_same = shown_as_before == **old && self.loaded == data_hashes(old);
        Ok(if is_same { study.version } else { study.version.max(used + 1) })
    }

    fn description(&self, number: i64) -> String {
        let (old, new) = (&self.permit.study.definition, &self.definition);
        let ids = old.questions.iter().chain(&new.questions).map(|question| question.id.as_str());
        let mut edited = BTreeSet::from_iter(ids);
        edited.retain(|id| !old.asks_alike(new, id));
        let of_questions = match Vec::from_iter(edited).join(", ") {
            ids if ids.is_empty() => ids,
            ids => format!(", changing {ids}"),
        };
        format!("Edited the study as version {number}{of_questions}")
    }

    async fn effects(&self, history: &History, decisions: &[Decision]) -> Result<Vec<Effect>> {
        const ASKED: &str = "SELECT DISTINCT question FROM items WHERE study_id = $1";
        let Permit { engine, study, .. } = self.permit;
        let (old, doubts) = (&study.definition, doubts(self.permit).await?);
        let mut questions: Vec<String> = engine.db.all(sql!(ASKED, study.id)).await?;
        questions.retain(|id| {
            old.rubrics != self.definition.rubrics
                || !old.asks_alike(&self.definition, id)
                || doubts.iter().any(|doubt| doubt.question == *id)
        });
        let mut after = history.clone();
        after.versions.push((UNSAVED, self.definition.clone()));
        decisions.iter().for_each(|decision| after.decide(decision.clone()));
        effects::between(engine, study, &questions, [history.clone(), after]).await
    }
}

/// How many answers and grades there are to these questions.
pub async fn at_stake(permit: &Permit, questions: &[String]) -> Result<(usize, usize)> {
    const COUNTS: &str = "
        SELECT COUNT(DISTINCT answers.id), COUNT(grades.id) FROM answers LEFT JOIN grades
            ON answer_id = answers.id AND grades.pile = answers.pile AND taken_back_at IS NULL
        WHERE study_id = $1 AND question = ANY($2) AND answers.pile IS NOT NULL";
    permit.db().one(sql!(COUNTS, permit.study.id, *questions)).await
}

fn decisions_for(
    effects: &[Effect],
    said: impl Fn(&str) -> Option<EarlierAnswers>,
) -> Vec<Decision> {
    let doubtful =
        effects.iter().filter(|effect| effect.is_in_doubt).map(|effect| &effect.question);
    let decision = |question: &String| {
        Some(Decision {
            question: question.clone(),
            version_id: UNSAVED,
            earlier_answers: said(question)?,
        })
    };
    BTreeSet::from_iter(doubtful).into_iter().filter_map(decision).collect()
}
