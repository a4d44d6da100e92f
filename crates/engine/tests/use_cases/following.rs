//! After any sequence of answers, grades, edits, judges and erasures, each score is a plain model's.

use std::collections::BTreeMap;

use engine::erasing::{self, Scope};
use engine::export::TableName;
use engine::grading::{self, Assessment};
use engine::judging::{self, NewJudging};
use engine::model::{Account, Batch, Duty, ImportId, RespondentId, Role};
use engine::quiz::EarlierAnswers::{self, Correct, Keep};
use engine::quiz::{Mark, Random};
use engine::studies::{self, Ruling};
use engine::{Engine, batches, checking};
use serde_json::{Value, json};
use wiremock::Mock;
use wiremock::matchers::any;

use crate::correcting::study;
use crate::lab::{Lab, verdict};
use crate::mock_server::MockServer;
use crate::runs::{reply, request, run};

const SEQUENCES: u64 = 10;
const ACTIONS: usize = 70;
const TEXTS: [&str; 3] = ["3", "4", "It depends on the weather."];
/// Each gives its place as its score.
const JUDGES: [&str; 2] = ["harsh", "mild"];

/// The question's wording, key and notes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    wording: u64,
    key: u64,
    notes: u64,
}

/// What holds for the answers to one wording.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Held {
    /// Its wording is the last one that is known to be the same question.
    version: Version,
    is_in_doubt: bool,
    is_parted: bool,
}

#[derive(Debug)]
struct Answer {
    attempt: i64,
    asked: Version,
    text: &'static str,
    batch: Option<Batch>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum By {
    Grader(usize),
    Adjudicator,
    Judge(usize),
}

#[derive(Debug)]
struct Given {
    pile: (Version, &'static str),
    by: By,
    score: i64,
    is_old: bool,
    is_to_redo: bool,
}

#[derive(Debug, Default)]
struct Model {
    now: Version,
    /// The wording when the key last changed.
    rekeyed_at: u64,
    rubric: u64,
    held: BTreeMap<u64, Held>,
    answers: Vec<Answer>,
    grades: Vec<Given>,
    set_aside: Vec<Batch>,
    counted_judge: Option<usize>,
    attempts: i64,
    imports: i64,
}

impl Model {
    fn source(&self) -> String {
        let Version { wording, key, notes } = self.now;
        let question = format!(
            "prompt = \"How many{}?\"\nreference = \"So.\"\nnotes = \"{notes}\"\nchecker = \"number\"\nkey = {key}",
            " more".repeat(wording as usize)
        );
        study(&question).replace("Slip", &self.rubric.to_string())
    }

    fn answer(&mut self, text: &'static str, batch: Option<Batch>) {
        self.attempts += 1;
        self.answers.push(Answer { attempt: self.attempts, asked: self.now, text, batch });
        let held = Held { version: self.now, is_in_doubt: false, is_parted: false };
        self.held.entry(self.now.wording).or_insert(held);
    }

    /// Brings each wording up to the present version.
    fn follow(&mut self, decision: Option<EarlierAnswers>, grades_stand: bool) {
        for (wording, held) in self.held.iter_mut().filter(|(_, held)| !held.is_parted) {
            let before = held.version;
            held.is_in_doubt |= before.wording != self.now.wording && before.key != self.now.key;
            match (held.is_in_doubt, decision) {
                (false, _) => held.version = Version { wording: before.wording, ..self.now },
                (true, Some(Correct)) => {
                    held.version = Version { wording: self.rekeyed_at, ..self.now }
                }
                (true, Some(Keep)) => held.is_parted = true,
                (true, None) => {}
            }
            held.is_in_doubt &= decision.is_none();
            for grade in self.grades.iter_mut().filter(|grade| grade.pile.0.wording == *wording) {
                grade.is_to_redo |= before.key != held.version.key;
                grade.is_old |=
                    grade.is_to_redo || before.notes != held.version.notes && !grades_stand;
            }
        }
    }

    fn erase(&mut self, is_doomed: impl Fn(&Answer) -> bool) {
        self.answers.retain(|answer| !is_doomed(answer));
        self.grades.retain(|grade| self.answers.iter().any(|it| (it.asked, it.text) == grade.pile));
        self.held.retain(|wording, _| self.answers.iter().any(|it| it.asked.wording == *wording));
    }

    fn shown(&self) -> impl Iterator<Item = &Answer> {
        self.answers
            .iter()
            .filter(|it| it.batch.is_none_or(|batch| !self.set_aside.contains(&batch)))
    }

    fn grades_of(&self, answer: &Answer) -> impl Iterator<Item = &Given> {
        self.grades.iter().filter(|grade| grade.pile == (answer.asked, answer.text))
    }

    /// With its source, and whether it is marked.
    fn score(&self, answer: &Answer) -> Value {
        let held = self.held[&answer.asked.wording];
        let mut people =
            Vec::from_iter(self.grades_of(answer).filter(|it| !matches!(it.by, By::Judge(_))));
        if people.iter().any(|grade| !grade.is_to_redo) {
            people.retain(|grade| !grade.is_to_redo);
        }
        let latest = BTreeMap::from_iter(people.into_iter().map(|grade| (grade.by, grade)));
        let judged =
            self.grades_of(answer).filter(|it| Some(it.by) == self.counted_judge.map(By::Judge));
        match (latest.get(&By::Adjudicator), answer.text.parse::<u64>(), judged.last()) {
            _ if held.is_in_doubt => json!([null, null, false]),
            (Some(grade), ..) => json!([grade.score as f64, "adjudication", grade.is_old]),
            _ if !latest.is_empty() => {
                let total: i64 = latest.values().map(|grade| grade.score).sum();
                json!([
                    total as f64 / latest.len() as f64,
                    "person",
                    latest.values().any(|it| it.is_old)
                ])
            }
            (_, Ok(number), _) => {
                json!([if number == held.version.key { 2.0 } else { 0.0 }, "checker", false])
            }
            (.., Some(grade)) => json!([grade.score as f64, "judge", grade.is_old]),
            _ => json!([null, null, false]),
        }
    }

    fn give(&mut self, answer: usize, by: By, score: i64) {
        let pile = (self.answers[answer].asked, self.answers[answer].text);
        self.grades.push(Given { pile, by, score, is_old: false, is_to_redo: false });
    }

    fn judge(&mut self, judge: usize) {
        for index in 0..self.answers.len() {
            let answer = &self.answers[index];
            if self.shown().any(|it| it.attempt == answer.attempt)
                && !self.held[&answer.asked.wording].is_in_doubt
                && self.score(answer)[1] != "checker"
                && !self
                    .grades_of(answer)
                    .any(|grade| grade.by == By::Judge(judge) && !grade.is_old)
            {
                self.give(index, By::Judge(judge), judge as i64);
            }
        }
    }
}

struct Trial {
    lab: Lab,
    server: MockServer,
    team: [Account; 3],
    model: Model,
    random: Random,
}

#[tokio::test]
async fn every_score_follows_the_study_after_any_sequence_of_actions() {
    let mut sources = BTreeMap::<String, usize>::new();
    for seed in 0..SEQUENCES {
        let mut trial = Trial::new(seed).await;
        for step in 0..ACTIONS {
            let action = trial.random.below(26);
            trial.act(action, step).await;
            trial.lab.check().await;
            let (model, columns) = (&trial.model, ["score", "score_source", "old_rubric"]);
            let expected = Vec::from_iter(model.shown().map(|answer| model.score(answer)));
            let found = trial.lab.columns(TableName::Answers, &columns).await;
            assert_eq!(
                found,
                json!(expected),
                "seed {seed}, step {step}, action {action}: {model:#?}"
            );
            expected
                .iter()
                .for_each(|row| *sources.entry(format!("{} {}", row[1], row[2])).or_default() += 1);
        }
        let stored = trial.lab.standings().await;
        trial.lab.execute("DELETE FROM standings; UPDATE studies SET standing_rule = 0").await;
        Engine::open(&trial.lab.location, Default::default()).await.unwrap().close().await;
        assert_eq!(stored, trial.lab.standings().await, "seed {seed}");
    }
    assert_eq!(sources.len(), 8, "some kind of score never came up: {sources:?}");
}

impl Trial {
    async fn new(seed: u64) -> Self {
        let (lab, server) = (Lab::new().await, MockServer::start().await);
        let respond = |request: &wiremock::Request| {
            let name = request.body_json::<Value>().unwrap()["model"].clone();
            let judge = JUDGES.iter().position(|judge| name == *judge);
            reply(
                json!(judge.map_or("3".into(), |score| {
                    json!({"reason": "So.", "score": score}).to_string()
                })),
                "stop",
            )
        };
        Mock::given(any()).respond_with(respond).mount(&server).await;
        let model = Model { now: Version { key: 3, ..Version::default() }, ..Model::default() };
        lab.edit(&model.source(), &Ruling::default()).await;
        let team = [
            lab.member("first", Role::Grader).await,
            lab.member("second", Role::Grader).await,
            lab.member("lead", Role::Admin).await,
        ];
        Self { lab, server, team, model, random: Random::new(seed) }
    }

    async fn act(&mut self, action: u64, step: usize) {
        let (permit, choice) = (self.lab.permit().await, self.random.below(3) as usize);
        let decision = [None, Some(Correct), Some(Keep)][self.random.below(3) as usize];
        let answer = self.random.below(self.model.answers.len().max(1) as u64) as usize;
        let (lab, model) = (&self.lab, &mut self.model);
        match (action, model.answers.get(answer).map(|it| (it.attempt, it.batch))) {
            (0..=2, _) | (_, None) => {
                lab.collect(&[TEXTS[choice]]).await;
                model.answer(TEXTS[choice], None);
            }
            (3, _) => {
                model.answer("3", Some(Batch::Run(run(lab, request(&self.server, 1)).await.id)))
            }
            (4 | 5, _) => {
                let rows =
                    format!("a{step},class,sum,{}\nb{step},class,sum,{}", TEXTS[choice], TEXTS[2]);
                lab.import(&format!("respondent,population,question,answer\n{rows}"))
                    .await
                    .unwrap();
                model.imports += 1;
                for text in [TEXTS[choice], TEXTS[2]] {
                    model.answer(text, Some(Batch::Import(ImportId(model.imports))));
                }
            }
            (6..=9, Some((attempt, _))) => {
                let (duty, by) = if choice == 2 {
                    (Duty::Adjudicate, By::Adjudicator)
                } else {
                    (Duty::Grade, By::Grader(choice))
                };
                let (sheet, score) = (
                    lab.sheet_of(&self.team[choice], duty, attempt).await,
                    self.random.below(3) as i64,
                );
                let given = Assessment {
                    mark: Mark::Point(score.into()),
                    comment: step.to_string(),
                    ..verdict(&sheet, true)
                };
                lab.give(&self.team[choice], &sheet, given).await.unwrap();
                model.give(answer, by, score);
            }
            (10..=14, _) => {
                model.now.wording += u64::from(matches!(action, 11..=13));
                model.now.notes += u64::from(action == 14);
                if action <= 12 {
                    (model.now.key, model.rekeyed_at) = (7 - model.now.key, model.now.wording);
                }
                let ruling = Ruling {
                    earlier_answers: decision,
                    grades_stand: choice == 0,
                    ..Ruling::default()
                };
                lab.edit(&model.source(), &ruling).await;
                model.follow(decision, ruling.grades_stand);
            }
            (15, _) => {
                let decision = decision.unwrap_or(Correct);
                let is_open = model.held.values().any(|held| held.is_in_doubt);
                assert_eq!(studies::decide(&permit, "sum", None, decision).await.is_ok(), is_open);
                model.follow(Some(decision), false);
            }
            (16, _) => {
                model.rubric += 1;
                lab.edit(&model.source(), &Ruling::default()).await;
                model.grades.iter_mut().for_each(|grade| grade.is_old = true);
            }
            (17, _) => {
                grading::requeue(&permit).await.unwrap();
                model.grades.iter_mut().for_each(|grade| grade.is_to_redo |= grade.is_old);
            }
            (18, _) => drop(checking::check_again(&permit).await.unwrap()),
            (19..=21, _) => {
                let (judge, before) = (choice % 2, model.grades.len());
                let request = NewJudging {
                    model: JUDGES[judge].into(),
                    ..crate::judging::request(&self.server)
                };
                let calls =
                    judging::start(&lab.permit_of(&self.team[2]).await, request).await.unwrap_or(0);
                judging::judge_due(&lab.engine).await.unwrap();
                model.judge(judge);
                assert_eq!(calls as usize, model.grades.len() - before, "{model:#?}");
                if calls > 0 && decision != Some(Keep) {
                    model.counted_judge = Some(judge);
                    grading::set_counted_judge(&permit, Some(JUDGES[judge])).await.unwrap();
                }
            }
            (22 | 23, Some((_, Some(batch)))) => {
                let is_set_aside = !model.set_aside.contains(&batch);
                batches::set_aside(&permit, batch, is_set_aside).await.unwrap();
                model.set_aside.retain(|other| *other != batch);
                model.set_aside.extend(is_set_aside.then_some(batch));
            }
            (24, Some((_, Some(batch)))) => {
                erasing::erase(&permit, Scope::Batch(batch)).await.unwrap();
                model.erase(|answer| answer.batch == Some(batch));
            }
            (_, Some((attempt, _))) => {
                erasing::erase(&permit, Scope::Respondent(RespondentId(attempt))).await.unwrap();
                model.erase(|answer| answer.attempt == attempt);
            }
        }
    }
}
