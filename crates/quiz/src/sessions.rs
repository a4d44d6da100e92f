//! Gives each session of a run its form and its ticket.

use std::collections::BTreeMap;

use crate::{Conditions, Definition, Error, Form, Random, Result, Ticket};

/// Conditions take turns, and within each the forms come in shuffled blocks, so that any number of
/// sessions is as even as it can be. A fixed set is gone through in a shuffled order.
pub struct SessionPlan<'a> {
    study: &'a Definition,
    forms_by_conditions: Vec<Vec<&'a Form>>,
    /// If every form has one position with a fixed set: each problem, by its question's place in the pool.
    problems: Vec<(usize, u64)>,
    /// Generated problems come from the fixed set too, and are not drawn afresh.
    repeats_them: bool,
    seed: u64,
}

impl<'a> SessionPlan<'a> {
    pub fn new(
        study: &'a Definition,
        set: &str,
        conditions: &Conditions,
        seed: u64,
    ) -> Result<Self> {
        let forms = study.forms_matching(set, conditions)?;
        let sizes = |form: &Form| -> Option<Vec<u64>> {
            let [slot] = &form.questions[..] else { return None };
            slot.question_ids()
                .iter()
                .map(|id| study.fixed_size(study.question(id).ok()?))
                .collect()
        };
        let shared = sizes(forms[0])
            .filter(|first| forms.iter().all(|form| sizes(form).as_ref() == Some(first)));
        let by_question = shared.into_iter().flatten().enumerate();
        let mut problems: Vec<_> = by_question
            .flat_map(|(index, size)| (0..size).map(move |problem| (index, problem)))
            .collect();
        Random::new(Random::derive(seed, "problems", 0)).shuffle(&mut problems);

        let mut groups: BTreeMap<&Conditions, Vec<&Form>> = BTreeMap::new();
        for form in forms {
            groups.entry(&form.conditions).or_default().push(form);
        }
        Ok(Self {
            study,
            forms_by_conditions: groups.into_values().collect(),
            problems,
            repeats_them: false,
            seed,
        })
    }

    /// The plan for a run that asks the fixed set itself, with the number of sessions that asks it once in every condition.
    pub fn repeating(self) -> Result<(Self, u64)> {
        match (self.problems.len() * self.forms_by_conditions.len()) as u64 {
            0 => Err(Error::new(
                "these forms have no fixed set of questions to repeat; give a number of sessions",
            )),
            sessions => Ok((Self { repeats_them: true, ..self }, sessions)),
        }
    }

    pub fn session(&self, index: u64) -> (&'a Form, Ticket) {
        let groups = self.forms_by_conditions.len() as u64;
        let (group, round) = (index % groups, index / groups);
        let mut block = self.forms_by_conditions[group as usize].clone();
        let size = block.len() as u64;
        // Paired sessions take the same place in the same shuffle, and share a seed.
        let (group, session) =
            if self.study.paired_conditions { (0, round) } else { (group, index) };
        Random::new(Random::derive(self.seed, "block", round / size * groups + group))
            .shuffle(&mut block);
        let form = block[(round % size) as usize];
        let pick = round.checked_rem(self.problems.len() as u64).map(|place| {
            let (question, problem) = self.problems[place as usize];
            let has_data = self
                .study
                .question(&form.questions[0].question_ids()[question])
                .is_ok_and(|question| question.data.is_some());
            (question, (has_data || self.repeats_them).then_some(problem))
        });
        (form, Ticket { seed: Random::derive(self.seed, "session", session), pick })
    }

    /// How many questions the first `sessions` sessions ask in all.
    pub fn turns(&self, sessions: u64) -> u64 {
        let mut lengths =
            self.forms_by_conditions.iter().flatten().map(|form| form.questions.len() as u64);
        let first = lengths.next().unwrap_or_default();
        if lengths.all(|length| length == first) {
            return first * sessions;
        }
        (0..sessions).map(|index| self.session(index).0.questions.len() as u64).sum()
    }
}
