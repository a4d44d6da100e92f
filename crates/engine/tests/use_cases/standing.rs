//! After any sequence of actions, the scores, queues and counts are those of a plain model, and
//! the stored standings are those that would be made afresh.

use std::time::Duration;

use engine::attempts::{self, Move, transcript};
use engine::export::TableName;
use engine::grading::{self, Assessment, LevelProgress, Sheet};
use engine::model::Caller::Operator;
use engine::model::{Account, AttemptId, Duty, Role};
use engine::quiz::{Mark, Random};
use engine::{Engine, checking, judging, studies};
use serde_json::json;

use crate::checking::{CHECKER, RIGHT};
use crate::lab::{Lab, Student, act, one_question, seat, verdict};
use crate::mock_server::MockServer;
use crate::runs::{model, reply};
use crate::standing_model::{Act, Answer, Deed, Rules};

const SEQUENCES: u64 = 12;
const ACTIONS: usize = 70;
const TEXTS: [&str; 3] = [RIGHT, "3", "Divide, and go on with what is left."];
const LEAD: usize = 2;

struct Trial {
    lab: Lab,
    settings: String,
    judge: MockServer,
    team: [Account; 3],
    students: Vec<Student>,
    rules: Rules,
    random: Random,
}

#[tokio::test]
async fn scores_queues_and_counts_follow_the_rules_after_any_sequence_of_actions() {
    for seed in 0..SEQUENCES {
        let mut trial = Trial::new(seed).await;
        for step in 0..ACTIONS {
            trial.act(step).await;
            trial.compare(&format!("seed {seed}, step {step}: {:#?}", trial.rules)).await;
        }
        let stored = trial.lab.standings().await;
        trial.lab.execute("DELETE FROM standings; UPDATE studies SET standing_rule = 0").await;
        Engine::open(&trial.lab.location, Default::default()).await.unwrap().close().await;
        assert_eq!(stored, trial.lab.standings().await, "seed {seed}");
        trial.compare(&format!("seed {seed}, made afresh")).await;
    }
}

impl Trial {
    async fn new(seed: u64) -> Self {
        let audits_all = seed.is_multiple_of(3);
        let settings = format!("audit_share = {}", u8::from(audits_all));
        let lab = Lab::with_one_question(&settings, CHECKER).await;
        let judgement = || reply(json!(r#"{"reason": "A slip.", "score": 1}"#), "stop");
        let (mut students, mut answers) = (Vec::new(), Vec::new());
        for text in TEXTS.into_iter().cycle().take(5) {
            let student = Student::consenting(&lab.engine).await;
            student.answer(&[text]).await;
            students.push(student);
            answers.push(Answer { text, ..Answer::default() });
        }
        Self {
            team: [
                lab.member("first", Role::Grader).await,
                lab.member("second", Role::Grader).await,
                lab.member("lead", Role::Admin).await,
            ],
            judge: model((0..3 * ACTIONS).map(|_| judgement()).collect()).await,
            rules: Rules { answers, audits_all, ..Rules::default() },
            random: Random::new(seed),
            lab,
            settings,
            students,
        }
    }

    async fn act(&mut self, step: usize) {
        let present: Vec<usize> = self.rules.present().map(|(index, _)| index).collect();
        let answer = present[self.random.below(present.len() as u64) as usize];
        let (who, score) = (self.random.below(3) as usize, self.random.below(3) as i64);
        let (engine, student) = (&self.lab.engine, &self.students[answer]);
        let is_writing = !self.rules.answers[answer].is_finished;
        match self.random.below(25) {
            0..=2 if is_writing => {
                student.rewrite(1, TEXTS[who], Move::Forward).await;
                self.rules.write(answer, TEXTS[who]);
            }
            3..=5 => {
                student.finish(&[]).await;
                self.rules.answers[answer].is_finished = true;
            }
            6..=8 => {
                checking::check_due(&engine.later_by(Duration::from_secs(120))).await.unwrap();
                self.rules.answers.iter_mut().for_each(|answer| answer.is_checked = true);
            }
            9..=13 => self.at_desk(step, who, answer, Deed::Grade(score)).await,
            14 => self.at_desk(step, LEAD, answer, Deed::Adjudicate(score)).await,
            15 => self.at_desk(step, who, answer, Deed::Flag).await,
            16 => self.at_desk(step, LEAD, answer, Deed::Dismiss).await,
            17 | 18 => self.undo(answer).await,
            19 => {
                let label = format!("label = \"{step}\"");
                let source = one_question(&self.settings, CHECKER);
                let edited = source.replacen("label = \"\"", &label, 1);
                studies::update(engine, Operator, &edited, &Default::default()).await.unwrap();
                self.rules.rubric += 1;
                self.rules.answers.iter_mut().for_each(|answer| answer.is_checked = false);
            }
            20 => {
                grading::requeue(&self.lab.permit().await).await.unwrap();
                self.rules.requeued_below = self.rules.rubric;
            }
            21 => {
                self.rules.marks_twice ^= true;
                let percent = 100 * i64::from(self.rules.marks_twice);
                grading::set_double_percent(&self.lab.permit().await, percent).await.unwrap();
            }
            22 if self.rules.has_judged => {
                self.rules.counts_judge ^= true;
                let judge = self.rules.counts_judge.then_some("arbiter");
                grading::set_counted_judge(&self.lab.permit().await, judge).await.unwrap();
            }
            23 => self.judge().await,
            24 if present.len() > 3 => {
                attempts::withdraw(engine, &student.attempt().await).await.unwrap();
                self.rules.withdraw(answer);
            }
            _ => {}
        }
    }

    async fn sheet(&self, who: usize, answer: usize, deed: Deed) -> Sheet {
        let is_graders = matches!(deed, Deed::Grade(_) | Deed::Flag);
        let duty = if is_graders { Duty::Grade } else { Duty::Adjudicate };
        let attempt =
            transcript::read(&self.lab.permit().await, AttemptId(answer as i64 + 1)).await;
        let blind_id = attempt.unwrap().turns[0].blind_id;
        grading::sheet(&self.lab.seat(&self.team[who], duty).await, blind_id).await.unwrap()
    }

    async fn at_desk(&mut self, step: usize, who: usize, answer: usize, deed: Deed) {
        let (sheet, stamp) = (self.sheet(who, answer, deed).await, step.to_string());
        let seat = self.lab.seat(&self.team[who], sheet.duty).await;
        let act = act(&seat, &sheet, &stamp);
        match deed {
            Deed::Grade(score) | Deed::Adjudicate(score) => {
                let mark = Mark::Point(score.into());
                let given = Assessment { mark, comment: stamp.clone(), ..verdict(&sheet, true) };
                grading::grade(act, &sheet.shown, &given).await.unwrap();
            }
            Deed::Flag => grading::flag(act, &stamp).await.unwrap(),
            _ => grading::dismiss(act, "").await.unwrap(),
        }
        self.rules.record(step, who, answer, deed);
    }

    async fn undo(&mut self, answer: usize) {
        let Some(Act { step, who, deed, .. }) = self.rules.last_act_on(answer) else { return };
        let (sheet, stamp) = (self.sheet(who, answer, deed).await, step.to_string());
        grading::undo(act(&self.lab.seat(&self.team[who], sheet.duty).await, &sheet, &stamp))
            .await
            .unwrap();
        self.rules.undo(step);
    }

    async fn judge(&mut self) {
        let request = crate::judging::request(&self.judge);
        let calls = judging::start(&self.lab.permit_of(&self.team[LEAD]).await, request).await;
        judging::judge_due(&self.lab.engine).await.unwrap();
        assert_eq!(calls.unwrap_or(0), self.rules.judge(), "{:#?}", self.rules);
    }

    async fn compare(&self, context: &str) {
        let (engine, rules) = (&self.lab.engine, &self.rules);
        let scores = self.lab.columns(TableName::Answers, &["score", "score_source", "old_rubric"]);
        let expected = Vec::from_iter(rules.present().map(|(_, answer)| rules.score(answer)));
        assert_eq!(scores.await, json!(expected), "{context}");

        let progress = self.lab.progress().await;
        assert_eq!(
            progress,
            [LevelProgress { level: "1".into(), ..rules.progress() }],
            "{context}"
        );
        let old = grading::old_rubrics(&self.lab.permit().await).await.unwrap();
        assert_eq!(old, rules.old_rubrics(), "{context}");
        for (who, account) in self.team.iter().enumerate() {
            let own = grading::workload(&seat(engine, account, Duty::Grade).await).await.unwrap();
            assert_eq!(own.left, rules.left_for(who), "{who}, {context}");
        }
        let lead = &self.team[LEAD];
        let disputes =
            grading::workload(&seat(engine, lead, Duty::Adjudicate).await).await.unwrap();
        assert_eq!(disputes.left, progress[0].to_adjudicate, "{context}");
    }
}
