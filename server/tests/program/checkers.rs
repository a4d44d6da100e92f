use std::io::Write;

use harness::{Browser, Grasp, eventually};
use serde_json::{Value, json};

use crate::backups::format_1_after;
use crate::scripted::{model, reply};

const EUCLID: &str = "def gcd(a, b):\n    return a if b == 0 else gcd(b, a % b)";

/// The verdicts, and whether the command succeeded.
fn autograde(mut command: std::process::Command, input: &str) -> (Vec<Value>, bool) {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let verdicts = String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    (verdicts, output.status.success())
}

#[test]
fn autograde_answers_every_line_in_order_and_needs_no_database() {
    let grasp = Grasp::new();
    let case = |id: Value, checker: &str| json!({"id": id, "checker": checker, "params": {"n": 55}, "answer": "34", "note": 1});
    let input = format!(
        "\u{feff}{}\r\n\r\n{}\nnot json\n{}",
        case(json!("a"), "gcd-most-steps"),
        case(json!(2), "guess"),
        case(json!(3), "gcd-trace")
    );
    let (verdicts, succeeded) = autograde(grasp.command("autograde"), &input);
    let brief: Vec<Value> = verdicts
        .iter()
        .map(|verdict| json!([verdict["id"], verdict["score"], verdict["certain"]]))
        .collect();
    assert_eq!(
        json!(brief),
        json!([["a", 2, true], [2, null, false], [null, null, false], [3, null, false]])
    );
    assert!(!succeeded && verdicts[1]["reason"].as_str().unwrap().contains("no checker `guess`"));
    assert!(!grasp.folder().join("grasp-data").exists());
}

#[test]
fn without_bubblewrap_no_code_runs() {
    let grasp = Grasp::new();
    let trace = grasp.folder().join("ran");
    let answer = format!("{EUCLID}\nopen({trace:?}, 'w')");
    let mut command = grasp.command("autograde");
    command.env("PATH", grasp.folder());
    let (verdicts, succeeded) =
        autograde(command, &json!({"id": 1, "checker": "gcd-code", "answer": answer}).to_string());
    assert!(succeeded && verdicts[0]["certain"] == false && !trace.exists());
    assert!(
        verdicts[0]["reason"].as_str().unwrap().contains("install bubblewrap"),
        "{}",
        verdicts[0]
    );
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn no_checker_is_certain_that_an_items_own_reference_answer_is_wrong() {
    let grasp = Grasp::new();
    let items = grasp.ok("items algorithms --seed 3 --count 300");
    let as_case = |line: &str| {
        let item: Value = serde_json::from_str(line).unwrap();
        json!({"id": item["question"], "checker": item["checker"], "params": item["params"], "answer": item["reference"]}).to_string() + "\n"
    };
    let cases: std::collections::BTreeSet<String> = items.lines().map(as_case).collect();
    let (verdicts, succeeded) =
        autograde(grasp.command("autograde"), &cases.into_iter().collect::<String>());
    assert!(succeeded);
    for verdict in verdicts {
        let is_routine = verdict["id"].as_str().unwrap()[1..].starts_with(['1', '2', '3']);
        assert!(
            if verdict["certain"] == true { verdict["score"] == 2 } else { !is_routine },
            "{verdict}"
        );
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the toolchains"]
async fn code_from_a_run_cannot_read_the_database() {
    let grasp = Grasp::new();
    let database = grasp.folder().join("grasp-data/grasp.sqlite");
    let snooping =
        EUCLID.replace("    return", &format!("    open({database:?}, 'rb').read()\n    return"));
    let model = model(reply(&snooping)).await;
    grasp.ok(&format!(
        "run algorithms --model m --sessions 1 --condition algorithm=euclid --base-url {}",
        model.uri()
    ));
    let checks = grasp.table("grades");
    let check =
        checks.iter().find(|row| row["grader"].as_str().unwrap().starts_with("gcd-code")).unwrap();
    assert!(database.exists() && check["certain"] == false, "{check}");
    assert!(check["comment"].as_str().unwrap().contains("FileNotFoundError"), "{check}");
}

#[tokio::test]
async fn a_server_checks_a_students_answer_in_the_background() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let (mut student, page) = Browser::at_first_question(&server).await;
    let right =
        if page.body.contains("Euclidean") { "The gcd is 3." } else { "The maximum flow is 10." };
    student.submit(&page, &[("text", right)]).await;
    eventually(async || grasp.table("answers")[0]["score"] == 2.0).await;
    grasp.ok("study recheck algorithms");
    assert_eq!(grasp.table("grades").len(), 1);
}

#[tokio::test]
async fn after_an_upgrade_old_verdicts_are_redone_and_peoples_grades_stand() {
    let grasp = format_1_after(
        "UPDATE answers SET text = 'It is 7. Make that 3.' WHERE study_id = 1 AND text = '7'",
    );
    let doubtful = || {
        let mut answers = grasp.table("answers").into_iter();
        answers.find(|row| row["answer"] == "It is 7. Make that 3.").unwrap()
    };
    let by_people = || {
        let grades = grasp.table("grades").into_iter();
        Vec::from_iter(grades.filter(|row| row["source"] != "checker"))
    };
    let before = by_people();
    assert_eq!(doubtful()["score"], 0.0);

    let server = grasp.serve();
    let mut admin = Browser::signed_in(&server, "admin").await;
    eventually(async || doubtful()["score"].is_null()).await;
    let page = admin.get("/studies/algorithms/grade").await;
    assert!(page.body.contains("No longer settled, and so for a grader: 1."), "{}", page.body);
    assert!(!before.is_empty() && by_people() == before);
}

#[tokio::test]
async fn a_stored_built_in_study_asks_for_results_only_once_its_researcher_says_so() {
    let grasp = format_1_after("");
    let server = grasp.serve();
    let mut admin = Browser::signed_in(&server, "admin").await;
    let asks = || grasp.ok("items algorithms --count 1").contains("Close with a line");
    let offer = "Use the newer version";
    assert!(!asks() && admin.get("/studies/algorithms/design").await.body.contains(offer));

    let answers = grasp.table("answers").len();
    for _ in 0..2 {
        let page = admin.post("/studies/algorithms/design/update", &[]).await;
        assert!(page.body.contains("Version 2") && !page.body.contains(offer));
    }
    assert!(asks() && grasp.table("answers").len() == answers);
}
