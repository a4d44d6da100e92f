//! A study full of simulated respondents, so that a newcomer can see every page at once.
//! The scores are random draws and say nothing about any real person or model.

use std::collections::BTreeMap;

use quiz::{Conditions, Drawn, Form, Item, Mark, Random, Rubric, SessionPlan, Ticket};

use crate::accounts::members;
use crate::attempts::store::{self, NewAttempt, Taker};
use crate::catalogue::{self, StoredRubric};
use crate::db::{Transaction, json, sql};
use crate::error::ensure;
use crate::ledger::{self, NewGrade};
use crate::model::{
    AnswerId, AnswerState, AttemptId, Caller, GradeSource, ItemId, Pile, Role, RubricId, RunId,
    Stage, Study,
};
use crate::removal::Removal;
use crate::runs::{self, NewRun, Plan, Status};
use crate::studies::{Change, NewStudy};
use crate::{Busy, Engine, Error, Result, Word, token};

pub const NAME: &str = "demo";
pub const DEFAULT_RESPONDENTS: u64 = 120;

/// About as much work as this many answers of an import.
const ROWS_IN_A_SITTING: usize = 10;

struct Population {
    name: &'static str,
    is_model: bool,
    /// The chance, in per cent, of earning each part of the score at levels 1 to 5.
    skill: [u64; 5],
}

const POPULATIONS: [Population; 4] = [
    Population { name: "undergraduate", is_model: false, skill: [97, 80, 62, 45, 28] },
    Population { name: "doctoral", is_model: false, skill: [100, 92, 85, 80, 72] },
    Population { name: "older model", is_model: true, skill: [80, 42, 68, 35, 20] },
    Population { name: "newer model", is_model: true, skill: [100, 74, 95, 76, 60] },
];

/// Harmless when repeated. A researcher who asks for an existing demo is let into it.
pub async fn add(engine: &Engine, caller: Caller<'_>, respondents: u64) -> Result<Change> {
    caller.require(Role::Researcher)?;
    ensure(
        (1..=runs::MOST_SESSIONS).contains(&respondents),
        "The demo takes from 1 to 1,000,000 respondents.",
    )?;
    let source = quiz::built_in_study("algorithms")
        .unwrap_or_default()
        .replacen("name = \"algorithms\"", &format!("name = \"{NAME}\""), 1)
        .replacen("title = \"", "title = \"Simulated demo: ", 1)
        + "\n[populations]\nmodels = [\"older model\", \"newer model\"]\n";
    let (engine, mut new) = (&engine.for_staff(), NewStudy::parse(&source)?);
    new.is_simulated = true;
    if let Some((study, removal)) = new.insert_hidden(engine, caller).await? {
        let filling = populate(engine, &study, &removal, respondents).await;
        if removal.reveal(&study, filling).await? {
            return Ok(Change::Added);
        }
    }
    let taken = || {
        Error::Conflict(format!("A real study has the name {NAME}, so the demo cannot be added."))
    };
    let demo = engine.db.optional(sql!(DEMO, NAME)).await?.ok_or_else(taken)?;
    if let Some(account) = caller.account() {
        engine.db.change(members::grant(demo, account.id, Role::Researcher)).await?;
    }
    Ok(Change::Unchanged)
}

const DEMO: &str = "SELECT id FROM studies WHERE name = $1 AND is_simulated";
const RATE: &str = "UPDATE attempts SET self_rating = $1, self_ratings = $2 WHERE id = $3";
const ANSWERS: &str = "SELECT id FROM answers WHERE attempt_id = $1 ORDER BY position";
const SKIP: &str = "UPDATE answers SET state = 'skipped' WHERE id = $1";
const ANSWER: &str = "UPDATE answers SET state = $1, text = $2, pile = $3 WHERE id = $4";

struct DemoMaker<'a> {
    engine: &'a Engine,
    study: &'a Study,
    rubrics: BTreeMap<&'a String, RubricId>,
    random: Random,
    answered: u64,
    /// Those that have been graded.
    piles: Vec<Pile>,
}

/// One simulated respondent, whose items are drawn.
struct Sitting<'a> {
    population: &'a Population,
    run: Option<RunId>,
    index: u64,
    form: &'a Form,
    ticket: Ticket,
    drawn: Drawn,
}

fn populate<'a>(
    engine: &'a Engine,
    study: &'a Study,
    removal: &'a Removal,
    respondents: u64,
) -> Busy<'a, ()> {
    Box::pin(async move {
        let (definition, mut rubrics, mut steps) =
            (&study.definition, BTreeMap::new(), engine.db.steps());
        for name in definition.rubrics.keys() {
            let rubric: StoredRubric =
                engine.db.one(catalogue::newest_rubric(study.id, name)).await?;
            rubrics.insert(name, rubric.id);
        }
        let mut maker = DemoMaker {
            engine,
            study,
            rubrics,
            random: Random::new(1),
            answered: 0,
            piles: Vec::new(),
        };
        for (seed, population) in (0..respondents).zip(&POPULATIONS) {
            let size = (respondents - seed).div_ceil(POPULATIONS.len() as u64);
            let run = match population.is_model {
                true => Some(maker.insert_run(population, size, seed).await?),
                false => None,
            };
            let plan =
                SessionPlan::new(definition, &definition.default_forms, &Conditions::new(), seed)?;
            let mut left = 0..size;
            while !left.is_empty() {
                let mut sittings = Vec::new();
                for index in left.by_ref().take(steps.size().div_ceil(ROWS_IN_A_SITTING)) {
                    let (form, ticket) = plan.session(index);
                    let drawn = definition.draw_whole(form, ticket)?;
                    sittings.push(Sitting { population, run, index, form, ticket, drawn });
                }
                let mut transaction = removal.step(&mut steps).await?;
                for sitting in &sittings {
                    maker.sit(&mut transaction, sitting).await?;
                }
                steps.commit(transaction).await?;
            }
        }
        engine.db.update_statistics(maker.piles.len()).await?;
        removal.refresh_standings(maker.piles).await
    })
}

impl DemoMaker<'_> {
    async fn sit(&mut self, transaction: &mut Transaction, sitting: &Sitting<'_>) -> Result<()> {
        let Sitting { population, index, form, drawn, .. } = sitting;
        let attempt = self.insert_attempt(transaction, sitting).await?;
        transaction.queue(store::set_form(attempt, form)?);
        store::hand_out(transaction, self.study.id, attempt, drawn)?;
        transaction.queue(store::set_stage(attempt, Stage::Finished, self.engine.now()));
        let answers = transaction.all(sql!(ANSWERS, attempt)).await?;
        for (step, (item, answer)) in drawn.items.iter().zip(answers).enumerate() {
            // A few of the hardest answers are left for the newcomer to grade.
            let is_left = *index < 2 && step >= 3;
            let skips = !population.is_model && !is_left && step >= 2 && self.random.below(100) < 8;
            let chance = if skips { None } else { Some(population.skill[step.min(4)]) };
            let rubric = (!is_left).then(|| self.rubrics[&item.rubric]);
            self.answer(transaction, answer, item, chance, rubric)?;
        }
        Ok(())
    }

    async fn insert_run(
        &mut self,
        population: &Population,
        sessions: u64,
        seed: u64,
    ) -> Result<RunId> {
        let request = NewRun {
            model: Some(self.study.population(population.name)),
            sessions: Some(sessions),
            seed: Some(seed),
            base_url: Some("http://simulated.invalid".into()),
            ..NewRun::default()
        };
        let plan = Plan::new(self.engine, Caller::Operator, self.study, request).await?;
        let now = self.engine.now();
        let inserting = self.engine.db.write(async |transaction| {
            runs::insert(transaction, self.study, &plan, Status::Finished, Caller::Operator, now)
                .await
        });
        inserting.await
    }

    async fn insert_attempt(
        &mut self,
        transaction: &mut Transaction,
        &Sitting { population, run, index, form, ticket, .. }: &Sitting<'_>,
    ) -> Result<AttemptId> {
        let (name, token) = (self.study.population(population.name), token::new());
        let taker = match run {
            Some(run) => Taker::Session { run, index },
            None => Taker::Person { token: &token, is_preview: false },
        };
        let (study, version) = (self.study.id, self.study.version_id);
        let attempt =
            NewAttempt { study, version, taker, population: Some(&name), ticket, consent: None };
        let id = attempt.insert(transaction, self.engine.now()).await?;
        if !population.is_model {
            let is_unsure = index > 1 && self.random.below(100) < 10;
            let step = if is_unsure { 3 } else { self.random.between([4, 6]) };
            let ratings =
                BTreeMap::from_iter(form.conditions.values().map(|subject| (subject, step)));
            transaction.queue(sql!(RATE, step, json(&ratings)?, id));
        }
        Ok(id)
    }

    /// With no `chance` the question is skipped, and with no `rubric_id` it is left to be graded.
    fn answer(
        &mut self,
        transaction: &mut Transaction,
        answer: AnswerId,
        item: &Item,
        chance: Option<u64>,
        rubric_id: Option<RubricId>,
    ) -> Result<()> {
        let rubric = &self.study.definition.rubrics[&item.rubric];
        // Each has a pile of its own, which is graded alike in every database.
        self.answered += 1;
        let pile = Pile::of(ItemId(0), &format!("{NAME} {}", self.answered)).within(self.study.id);
        let Some(mark) = chance.map(|chance| self.draw_mark(rubric, chance)) else {
            transaction.queue(sql!(SKIP, answer));
            return Ok(());
        };
        let (score, best) = (rubric.score(&mark)?, rubric.range().1);
        let text = text_for(item, score.to_f64() / best.to_f64());
        transaction.queue(sql!(ANSWER, AnswerState::Answered.word(), text, pile, answer));
        let Some(rubric_id) = rubric_id else { return Ok(()) };
        let mut marks = vec![(GradeSource::Person, "simulated grader A", mark.clone())];
        if pile.is_marked_twice(self.study.double_percent) {
            let second =
                if self.random.below(100) < 25 { self.draw_mark(rubric, 70) } else { mark.clone() };
            // A few disputes are left for the newcomer too.
            if second != mark && self.random.below(100) < 75 {
                marks.push((GradeSource::Adjudication, "simulated adjudicator", mark));
            }
            marks.insert(1, (GradeSource::Person, "simulated grader B", second));
        }
        let tags = self
            .study
            .definition
            .tags
            .iter()
            .filter(|_| score < best && self.random.below(100) < 30);
        let tags: Vec<String> = tags.map(|tag| tag.id.clone()).collect();
        for (source, grader, mark) in marks {
            let grade = NewGrade {
                pile: Some(&pile),
                tags: &tags,
                ..NewGrade::of(answer, source, grader, rubric_id)
            };
            ledger::add(transaction, &[grade.marked(rubric, &mark)?], self.engine.now())?;
        }
        self.piles.push(pile);
        Ok(())
    }

    fn draw_mark(&mut self, rubric: &Rubric, chance: u64) -> Mark {
        let mut earns = || self.random.below(100) < chance;
        match rubric {
            Rubric::Scale(points) => {
                Mark::Point(points[points[1..].iter().filter(|_| earns()).count()].score)
            }
            Rubric::Axes(axes) => {
                Mark::AxesMet(axes.iter().filter(|_| earns()).map(|axis| axis.id.clone()).collect())
            }
        }
    }
}

/// As much of the reference answer as the score deserves.
fn text_for(item: &Item, share: f64) -> String {
    let reference = item.reference.replace("```python\n", "").replace("\n```", "").replace('*', "");
    let words: Vec<&str> = reference.split(' ').collect();
    let body = match (words.len() as f64 * share) as usize {
        0 => "I am not sure how to do this one.".to_owned(),
        kept if kept < words.len() => {
            format!("{} … and I am not sure how it goes on.", words[..kept].join(" "))
        }
        _ => reference.clone(),
    };
    format!("[Simulated answer]\n{body}")
}
