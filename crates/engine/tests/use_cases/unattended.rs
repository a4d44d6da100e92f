//! A provider that fails in every way at random, and keeps its own bill.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use engine::export::TableName::{Answers, Samples};
use engine::quiz::Random;
use engine::runs::{self, NewRun, Status};
use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use crate::lab::Lab;
use crate::launches::drive;
use crate::run_faults::scripted;
use crate::runs::request;

const LIMIT: u64 = 500;
const FATES: usize = 15;

struct Provider {
    random: Random,
    /// The fates that it has yet to deal out, of which it then makes a new deck.
    deck: Vec<usize>,
    /// How often each prompt has failed. It lets a fourth try through, so that the outcome does not depend on timing.
    failures: std::collections::HashMap<Vec<u8>, u32>,
    billed_tokens: u64,
    whole_answers: BTreeSet<String>,
}

fn refusal(status: u16, message: &str) -> ResponseTemplate {
    let error = json!({"message": message, "code": status, "param": null});
    ResponseTemplate::new(status).set_body_json(json!({"error": error}))
}

fn stream(events: &[Value], end: &str) -> ResponseTemplate {
    let events = String::from_iter(events.iter().map(|event| format!("data: {event}\n\n")));
    ResponseTemplate::new(200).set_body_raw(events + end, "text/event-stream")
}

impl Provider {
    fn respond(&mut self, request: &Request) -> ResponseTemplate {
        let body: Value = request.body_json().unwrap();
        let turns = body["messages"].as_array().unwrap();
        if turns[0]["role"] == "system" && body["model"] == "plain" {
            return refusal(400, "System role not supported");
        } else if body["stream"] == true && body["model"] == "plain" {
            return refusal(400, "Streaming is not supported");
        } else if turns.iter().any(|turn| turn["content"] == "") {
            return refusal(400, "An empty message is not allowed");
        }
        if self.deck.is_empty() {
            self.deck = Vec::from_iter(0..2 * FATES);
            self.random.shuffle(&mut self.deck);
        }
        let failures = self.failures.entry(request.body.clone()).or_default();
        let fate = if *failures < 3 { self.deck.pop().unwrap() } else { FATES };
        *failures += u32::from(fate < FATES);

        let input = request.body.len() as u64 / 4;
        let text = format!("Answer {}", self.billed_tokens);
        self.billed_tokens += if fate < 4 { 0 } else { input + LIMIT };
        let usage =
            json!({"prompt_tokens": input, "completion_tokens": 43, "total_tokens": input + LIMIT});
        let piece = json!({"choices": [{"delta": {"content": text}}]});
        let ended = |text: &str, reason: &str| {
            match body["stream"] == true {
            true => stream(&[json!({"choices": [{"delta": {"content": text}, "finish_reason": reason}]}), json!({"usage": usage})], "data: [DONE]\n\n"),
            false => ResponseTemplate::new(200)
                .set_body_json(json!({"choices": [{"message": {"content": text}, "finish_reason": reason}], "usage": usage})),
        }
        };
        match fate {
            0..4 => refusal([429, 500, 503, 529][fate], "Not now"),
            4 => refusal(504, "Timed out"),
            5 => ended(&text, "abort"),
            6 => ended(&text, "insufficient_system_resource"),
            7 => ended("", "stop"),
            8 => stream(&[piece], "data: {\"choi"),
            9 => stream(
                &[piece, json!({"error": {"code": 502, "metadata": {"raw": "Overloaded"}}})],
                "",
            ),
            10 => ResponseTemplate::new(200).set_body_string("\n\n"),
            11 if *failures == 1 => ended(&text, "stop").set_delay(Duration::from_secs(600)),
            11 | 12 => ended(&text, "new_reason"),
            13 => ended("", "content_filter: RECITATION"),
            14 => refusal(
                400,
                "Could not finish the message because max_tokens or model output limit was reached.",
            ),
            _ => {
                self.whole_answers.insert(text.clone());
                ended(&text, "stop")
            }
        }
    }
}

#[tokio::test]
async fn runs_end_by_themselves_with_each_turn_stored_once_and_the_true_cost_under_the_cap() {
    for (seed, cap, can_finish) in [(1, 1000.0, true), (2, 30.0, false), (3, 55.0, false)] {
        let provider = Arc::new(Mutex::new(Provider {
            random: Random::new(seed),
            deck: Vec::new(),
            failures: Default::default(),
            billed_tokens: 0,
            whole_answers: BTreeSet::new(),
        }));
        let shared = provider.clone();
        let respond = move |request: &Request| {
            shared.lock().unwrap().respond(request).insert_header("retry-after-ms", "5")
        };
        let (lab, server) = (Lab::new().await, scripted(respond).await);
        let requests = ["streaming", "plain"].map(|model| NewRun {
            model: Some(model.into()),
            seed: Some(seed),
            max_tokens: Some(LIMIT as u32),
            input_price: Some(1000.0),
            output_price: Some(1000.0),
            spending_cap: Some(cap),
            silence_limit: Some(2),
            ..request(&server, 8)
        });
        let all = runs::start(&lab.permit().await, requests.into()).await.unwrap();
        assert_eq!(drive(&lab, &all).await == [Status::Finished; 2], can_finish);

        let (mut answers, samples) = (lab.table(Answers).await, lab.table(Samples).await);
        answers.retain(|row| row["state"] != "not_reached");
        let provider = provider.lock().unwrap();
        let cost = provider.billed_tokens as f64 / 1000.0;
        assert!(cost <= cap && cost > 20.0, "{cost} of {cap}");
        assert!(answers.len() == samples.len() && (answers.len() == 80) == can_finish);
        for row in answers {
            let is_whole =
                provider.whole_answers.contains(row["answer"].as_str().unwrap_or_default());
            assert!(
                row["state"] != "failed" && (row["state"] == "answered") == is_whole,
                "{row:?}"
            );
        }
    }
}
