//! Data sets of choices and texts, and questions that are not scored.

use std::collections::BTreeMap;

use engine::checking;
use engine::data::{self, DataOptions};
use engine::export::TableName;
use engine::model::{Duty, Role};
use serde_json::{Value, json};

use crate::lab::{Lab, Student, assert_refused, one_question};

async fn lab_asking(result: &str) -> Lab {
    let source = one_question("audit_share = 0", &format!("data = 'bank'\nresult = '{result}'"));
    let is_of_gcd =
        |line: &&str| ["generator", "with", "{{"].iter().any(|word| line.contains(word));
    let kept = Vec::from_iter(source.lines().filter(|line| !is_of_gcd(line))).join("\n");
    let rows = "rows = [{ question = 'First', answer = 'a', choices = ['a', 'b'] }]";
    Lab::with_source(&format!("{kept}\nprompt = 'Answer this.'\n[data.bank]\n{rows}")).await
}

/// Gives the keys, in the alphabetical order of their questions.
async fn load(lab: &Lab, file: &str) -> engine::Result<Vec<Value>> {
    data::load(&lab.permit().await, file.into(), DataOptions::default()).await?;
    let study = lab.permit().await.study.definition.clone();
    let items = (0..20).map(|seed| study.draw(&study.forms[0], seed).unwrap().remove(0));
    let keys = BTreeMap::from_iter(items.map(|item| (item.wording(), item.key)));
    Ok(keys.into_values().collect())
}

#[tokio::test]
async fn a_bank_has_the_same_keys_however_it_names_them() {
    let lab = lab_asking("choice").await;
    for file in [
        "question,A,B,C,answer\nLIFO?,stack,queue,heap,A\nFIFO?,stack,queue,heap,b",
        "Week 3\n\nQuestion;Option 1;Option 2;Correct\nLIFO?;stack;queue;Stack\nFIFO?;stack;queue;queue",
        "question,options,answer\nLIFO?,queue | stack,2\nFIFO?,queue | stack,1",
        r#"[{"question": "LIFO?", "choices": ["stack", "queue"], "answer": 0},
            {"question": "FIFO?", "choices": ["stack", "queue"], "answer": 1}]"#,
        r#"{"question": "LIFO?", "choices": {"text": ["queue", "stack"], "label": ["B", "A"]}, "answerKey": "A"}
           {"question": "FIFO?", "choices": [{"label": "A", "text": "stack"}, {"label": "B", "text": "queue"}], "answerKey": "B"}"#,
        "question,choices,answer\nLIFO?,\"['stack' 'heap'\n 'queue']\",Option A\nFIFO?,O(|V|); queue,B",
    ] {
        assert_eq!(load(&lab, file).await.unwrap(), ["queue", "stack"], "{file}");
    }
    for (file, cause) in [
        ("question,options,answer\nLIFO?,queue | stack | heap,1", "from 0 or their numbers from 1"),
        ("question,A,B,answer\n1 + 1?,2,1,1", "which would give different keys"),
        ("question,A,B,answer\nLIFO?,stack,queue,C", "`C` is none of its options"),
        ("question,A,B,C,D,answer\nLIFO?,w,x,y,z,Bad", "`Bad` is none of its options"),
        ("question,answer\nLIFO?,stack", "needs its options"),
        ("question,A,B,answer\nLIFO?,stack,stack,A", "all different"),
    ] {
        assert_refused(load(&lab, file).await, cause);
    }
}

#[tokio::test]
async fn a_text_that_is_the_key_is_settled_and_another_goes_to_a_person() {
    let lab = lab_asking("text").await;
    load(&lab, "question,answer\nWhat is 21 in Welsh?,un ar hugain").await.unwrap();
    lab.collect(&["Answer: Un ar hugain", "Answer: dau ddeg un"]).await;
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(lab.columns(TableName::Answers, &["score"]).await, json!([[2.0], [null]]));
}

#[tokio::test]
async fn a_rating_is_kept_but_is_in_no_score_queue_or_rule() {
    let rule = "exclusions = [{ reason = 'Few', when = { share_answered_below = '1' } }]";
    let rating = "[[questions]]\nid = 'sure'\nscored = false\nprompt = 'How sure are you?'
        result = 'choice'\nchoices = ['Not', 'Fairly', 'Very']";
    let source = one_question(rule, "").replace("[\"gcd\"]", "['sure', 'gcd']");
    let lab = Lab::with_source(&format!("{source}\n{rating}")).await;
    for rating in ["Answer: Very", ""] {
        Student::consenting(&lab.engine).await.finish(&[rating, "right"]).await;
    }
    let grader = lab.member("ta", Role::Grader).await;
    let sheet = lab.next(&grader, Duty::Grade).await.unwrap();
    lab.score(&grader, &sheet, 2).await;
    assert!(sheet.text == "right" && lab.next(&grader, Duty::Grade).await.is_none());
    let cell = lab.cell("people", "all").await;
    assert_eq!(json!([cell["n"], cell["mean"], cell["provisional"]]), json!([2, 2.0, false]));
    assert_eq!(lab.columns(TableName::Answers, &["question"]).await, json!([["gcd"], ["gcd"]]));
    assert_eq!(
        lab.columns(TableName::Unscored, &["chosen", "state"]).await,
        json!([["Very", "answered"], ["", "skipped"]])
    );
}
