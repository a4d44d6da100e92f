//! A study full of simulated respondents, so that a newcomer can see every page at once.
//! The scores are random draws and say nothing about any real person or model.

use std::collections::BTreeMap;

use quiz::{Conditions, Form, Item, Mark, Random, Rubric, SessionPlan};

use crate::access::{Caller, Role};
use crate::accounts::members;
use crate::attempts::store::{self, NewAttempt, Origin};
use crate::attempts::{AnswerState, Stage};
use crate::db::{Transaction, json, quick};
use crate::error::ensure;
use crate::grading::{NewGrade, Source, pile};
use crate::providers::Choice;
use crate::runs::{self, Plan, Request, Status};
use crate::studies::{self, Change, Study};
use crate::{Engine, Error, Result, token};

pub const NAME: &str = "demo";
pub const DEFAULT_RESPONDENTS: u64 = 120;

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
        .replacen("title = \"", "title = \"Simulated demo: ", 1);
    let mut transaction = engine.db.begin().await?;
    let created =
        studies::insert(engine, &mut transaction, &source, &quiz::Study::parse(&source)?, true)
            .await?;
    if let Some(study) = &created {
        Simulation {
            engine,
            study,
            transaction: &mut transaction,
            random: Random::new(1),
            answered: 0,
        }
        .populate(respondents)
        .await?;
    }
    let demo = quick("SELECT id FROM studies WHERE name = $1 AND is_simulated")
        .bind(NAME)
        .optional(&mut transaction)
        .await?
        .ok_or_else(|| {
            Error::Conflict(format!(
                "A real study has the name {NAME}, so the demo cannot be added."
            ))
        })?;
    if let Caller::Account(account) = caller {
        members::grant(&mut transaction, demo.get("id")?, account.id, Role::Researcher).await?;
    }
    transaction.commit().await?;
    Ok(if created.is_some() { Change::Added } else { Change::Unchanged })
}

struct Simulation<'a> {
    engine: &'a Engine,
    study: &'a Study,
    transaction: &'a mut Transaction,
    random: Random,
    answered: u64,
}

impl Simulation<'_> {
    async fn populate(&mut self, respondents: u64) -> Result<()> {
        let definition = &self.study.definition;
        let mut rubric_ids = BTreeMap::new();
        for name in definition.rubrics.keys() {
            rubric_ids.insert(
                name,
                studies::newest_rubric(self.study.id, name)
                    .one(&mut *self.transaction)
                    .await?
                    .get("id")?,
            );
        }
        let kinds = POPULATIONS.len() as u64;
        for (seed, population) in (0..respondents).zip(&POPULATIONS) {
            let size = (respondents - seed).div_ceil(kinds);
            let run_id = if population.is_model {
                Some(self.insert_run(population, size, seed).await?)
            } else {
                None
            };
            let plan =
                SessionPlan::new(definition, &definition.default_forms, &Conditions::new(), seed)?;
            for index in 0..size {
                let (form, ticket) = plan.session(index);
                let attempt_id =
                    self.insert_attempt(population, form, run_id, index, ticket.seed).await?;
                let drawn = definition.draw_whole(form, ticket)?;
                let answer_ids =
                    store::hand_out(self.transaction, self.study.id, attempt_id, form, &drawn)
                        .await?;
                for (step, (item, answer_id)) in drawn.items.iter().zip(answer_ids).enumerate() {
                    // A few of the hardest answers are left for the newcomer to grade.
                    let is_left = index < 2 && step >= 3;
                    let skips =
                        !population.is_model && !is_left && step >= 2 && self.random.below(100) < 8;
                    let chance = if skips { None } else { Some(population.skill[step.min(4)]) };
                    self.answer(
                        answer_id,
                        item,
                        chance,
                        (!is_left).then(|| rubric_ids[&item.rubric]),
                    )
                    .await?;
                }
                store::set_stage(self.transaction, attempt_id, Stage::Finished, self.engine.now())
                    .await?;
            }
        }
        Ok(())
    }

    async fn insert_run(
        &mut self,
        population: &Population,
        sessions: u64,
        seed: u64,
    ) -> Result<i64> {
        let request = Request {
            model: self.study.population(population.name),
            sessions,
            seed: Some(seed),
            provider: Choice::at("http://simulated.invalid"),
            ..Request::default()
        };
        let plan = Plan::new(self.engine, Caller::Operator, self.study, request).await?;
        runs::insert(
            self.engine,
            self.transaction,
            self.study,
            &plan,
            Status::Finished,
            Caller::Operator,
        )
        .await
    }

    async fn insert_attempt(
        &mut self,
        population: &Population,
        form: &Form,
        run_id: Option<i64>,
        index: u64,
        seed: u64,
    ) -> Result<i64> {
        let (name, token) = (self.study.population(population.name), token::new());
        let origin = match run_id {
            Some(run_id) => Origin::Session { run_id, index },
            None => Origin::Person { token: &token, is_preview: false },
        };
        let attempt = NewAttempt {
            study_id: self.study.id,
            version_id: self.study.version_id,
            origin,
            population: Some(&name),
            seed,
        };
        let id = store::insert(self.transaction, attempt, self.engine.now()).await?;
        if !population.is_model {
            let step = if index > 1 && self.random.below(100) < 10 {
                3
            } else {
                self.random.between([4, 6])
            };
            let ratings: BTreeMap<&String, u64> =
                form.conditions.values().map(|subject| (subject, step)).collect();
            quick("UPDATE attempts SET self_rating = $1, self_ratings = $2 WHERE id = $3")
                .bind(step as i64)
                .bind(json(&ratings)?)
                .bind(id)
                .run(self.transaction)
                .await?;
        }
        Ok(id)
    }

    /// With no `chance` the question is skipped, and with no `rubric_id` it is left to be graded.
    async fn answer(
        &mut self,
        answer_id: i64,
        item: &Item,
        chance: Option<u64>,
        rubric_id: Option<i64>,
    ) -> Result<()> {
        let rubric = &self.study.definition.rubrics[&item.rubric];
        let mark = chance.map(|chance| self.draw_mark(rubric, chance));
        let (state, text) = match &mark {
            Some(mark) => (
                AnswerState::Answered,
                text_for(item, rubric.score(mark)?.to_f64() / rubric.range().1.to_f64()),
            ),
            None => (AnswerState::Skipped, String::new()),
        };
        // Each has a pile of its own, and the same one in every database.
        self.answered += 1;
        let pile = pile::of(0, &format!("{NAME} {}", self.answered));
        quick("UPDATE answers SET state = $1, text = $2, pile = $3 WHERE id = $4")
            .bind(state)
            .bind(text)
            .bind(mark.is_some().then_some(pile.as_str()))
            .bind(answer_id)
            .run(self.transaction)
            .await?;
        let (Some(mark), Some(rubric_id)) = (mark, rubric_id) else { return Ok(()) };
        let mut marks = vec![(Source::Person, "simulated grader A", mark.clone())];
        if pile::is_marked_twice(&pile, self.study.double_percent) {
            let second =
                if self.random.below(100) < 25 { self.draw_mark(rubric, 70) } else { mark.clone() };
            // A few disputes are left for the newcomer too.
            if second != mark && self.random.below(100) < 75 {
                marks.push((Source::Adjudication, "simulated adjudicator", mark));
            }
            marks.insert(1, (Source::Person, "simulated grader B", second));
        }
        let is_flawed = rubric.score(&marks[0].2)? < rubric.range().1;
        let tags =
            self.study.definition.tags.iter().filter(|_| is_flawed && self.random.below(100) < 30);
        let tags: Vec<String> = tags.map(|tag| tag.id.clone()).collect();
        for (source, grader, mark) in marks {
            let grade = NewGrade {
                answer_id,
                pile: &pile,
                source,
                grader,
                act: None,
                rubric_id,
                score: rubric.score(&mark)?,
                axes: NewGrade::axes(rubric, &mark),
                tags: &tags,
                comment: "",
            };
            grade.insert(self.transaction, self.engine.now()).await?;
        }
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
