//! After any sequence of actions, the scores, queues and counts are those of a plain model.

use std::time::Duration;

use engine::access::Caller::Operator;
use engine::access::{Account, Role};
use engine::attempts::{self, Move, transcript};
use engine::export::TableName;
use engine::grading::{self, Duty, LevelProgress, Sheet, Verdict};
use engine::quiz::{Mark, Random};
use engine::{checking, judging, studies};
use serde_json::json;
use wiremock::MockServer;

use crate::checking::{CHECKER, RIGHT};
use crate::lab::{Lab, STUDY, Student, act, one_question, verdict};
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
    }
}

impl Trial {
    async fn new(seed: u64) -> Self {
        let audits_all = seed % 3 == 0;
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
                studies::update(engine, Operator, &edited).await.unwrap();
                self.rules.rubric += 1;
            }
            20 => {
                grading::requeue(engine, Operator, STUDY).await.unwrap();
                self.rules.requeued_below = self.rules.rubric;
            }
            21 => {
                self.rules.marks_twice ^= true;
                let percent = 100 * i64::from(self.rules.marks_twice);
                grading::set_double_percent(engine, Operator, STUDY, percent).await.unwrap();
            }
            22 => {
                self.rules.counts_judge ^= true;
                let counts = self.rules.counts_judge;
                grading::set_counts_judge(engine, Operator, STUDY, counts).await.unwrap();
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
        let attempt = transcript::read(&self.lab.engine, Operator, STUDY, answer as i64 + 1).await;
        let blind_id = attempt.unwrap().turns[0].blind_id;
        grading::sheet(&self.lab.engine, &self.team[who], STUDY, duty, blind_id).await.unwrap()
    }

    async fn at_desk(&mut self, step: usize, who: usize, answer: usize, deed: Deed) {
        let (sheet, stamp) = (self.sheet(who, answer, deed).await, step.to_string());
        let (engine, act) = (&self.lab.engine, act(&self.team[who], &sheet, &stamp));
        match deed {
            Deed::Grade(score) | Deed::Adjudicate(score) => {
                let mark = Mark::Point(score.into());
                let given = Verdict { mark, comment: stamp.clone(), ..verdict(&sheet, true) };
                grading::grade(engine, act, &sheet.shown, &given).await.unwrap();
            }
            Deed::Flag => grading::flag(engine, act, &stamp).await.unwrap(),
            _ => grading::dismiss(engine, act, "").await.unwrap(),
        }
        self.rules.record(step, who, answer, deed);
    }

    async fn undo(&mut self, answer: usize) {
        let Some(Act { step, who, deed, .. }) = self.rules.last_act_on(answer) else { return };
        let (sheet, stamp) = (self.sheet(who, answer, deed).await, step.to_string());
        grading::undo(&self.lab.engine, act(&self.team[who], &sheet, &stamp)).await.unwrap();
        self.rules.undo(step);
    }

    async fn judge(&mut self) {
        let request = crate::judging::request(&self.judge);
        let calls = judging::start(&self.lab.engine, &self.team[LEAD], STUDY, request).await;
        judging::judge_due(&self.lab.engine).await.unwrap();
        assert_eq!(calls.unwrap_or(0), self.rules.judge(), "{:#?}", self.rules);
    }

    async fn compare(&self, context: &str) {
        let (engine, rules) = (&self.lab.engine, &self.rules);
        let scores = self.lab.columns(TableName::Answers, &["score", "score_source", "old_rubric"]);
        let expected = Vec::from_iter(rules.present().map(|(_, answer)| rules.score(answer)));
        assert_eq!(scores.await, json!(expected), "{context}");

        let progress = grading::progress(engine, Operator, STUDY).await.unwrap();
        assert_eq!(
            progress,
            [LevelProgress { level: "1".into(), ..rules.progress() }],
            "{context}"
        );
        let old = grading::old_rubrics(engine, Operator, STUDY).await.unwrap();
        assert_eq!(old, rules.old_rubrics(), "{context}");
        for (who, account) in self.team.iter().enumerate() {
            let own = grading::workload(engine, account, STUDY, Duty::Grade).await.unwrap();
            assert_eq!(own.left, rules.left_for(who), "{who}, {context}");
        }
        let lead = &self.team[LEAD];
        let disputes = grading::workload(engine, lead, STUDY, Duty::Adjudicate).await.unwrap();
        assert_eq!(disputes.left, progress[0].to_adjudicate, "{context}");
    }
}
