//! How many answers the checkers settle, and how many wrongly, through `grasp autograde`.

use std::io::Write;
use std::path::Path;

use harness::Grasp;
use serde_json::{Value, json};

type Graded = (Value, Value);

pub fn measure(folder: &Path) {
    let lines = |file: &str| -> Vec<Value> {
        let text = std::fs::read_to_string(folder.join(file))
            .unwrap_or_else(|cause| panic!("{file}: {cause}"));
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    println!("| Answers | Number | Settled | Certain, and against the label |\n|---|---|---|---|");
    report("`cases/answers.jsonl`", &grade(lines("cases/answers.jsonl")));
    let (ordinary, awkward): (Vec<_>, Vec<_>) = grade(lines("cases/more-answers.jsonl"))
        .into_iter()
        .partition(|(case, _)| case["kind"] == "ordinary");
    report("`cases/more-answers.jsonl`, ordinary", &ordinary);
    report("The same, worded to mislead", &awkward);

    let traces = grade(lines("data/replies/gcd.jsonl"));
    report("`data/replies/gcd.jsonl`", &traces);
    report(
        "Those with each true step on a line",
        &Vec::from_iter(traces.into_iter().filter(|(case, _)| shows_each_step(case))),
    );
    for file in
        ["data/replies/word-problems-marked.jsonl", "data/replies/word-problems-prose.jsonl"]
    {
        report(&format!("`{file}`"), &grade(lines(file)));
    }

    let problems: Value =
        serde_json::from_slice(&std::fs::read(folder.join("data/svamp/SVAMP.json")).unwrap())
            .unwrap();
    for (style, name) in [("COT", "after working"), ("standard", "with no working")] {
        let case = |reply: Value| {
            let problem = &problems[reply["id"].as_u64().unwrap() as usize];
            let prompt = format!(
                "{} {}",
                problem["Body"].as_str().unwrap(),
                problem["Question"].as_str().unwrap()
            );
            json!({"id": reply["id"], "checker": "number", "params": {"expected": problem["Answer"]}, "prompt": prompt, "answer": reply["completion"]})
        };
        let replies = lines(&format!("data/svamp/gpt-3.5-turbo_{style}.jsonl")).into_iter();
        let stating =
            replies.filter(|reply| reply["completion"].as_str().unwrap().contains("answer is"));
        report(
            &format!("SVAMP replies with \"answer is\", {name}"),
            &grade(stating.map(case).collect()),
        );
    }
}

fn grade(cases: Vec<Value>) -> Vec<Graded> {
    let grasp = Grasp::new();
    let mut child = grasp.command("autograde").spawn().unwrap();
    let (mut input, text) = (
        child.stdin.take().unwrap(),
        String::from_iter(cases.iter().map(|case| format!("{case}\n"))),
    );
    let writer = std::thread::spawn(move || input.write_all(text.as_bytes()).unwrap());
    let output = child.wait_with_output().unwrap();
    writer.join().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let verdicts = String::from_utf8(output.stdout).unwrap();
    cases
        .into_iter()
        .zip(verdicts.lines().map(|line| serde_json::from_str(line).unwrap()))
        .collect()
}

/// `None` if the case has no label: the scores to accept, or the value that its publisher read.
fn is_against_label((case, verdict): &Graded) -> Option<bool> {
    if let Some(accepted) = case["accept"].as_array() {
        return Some(!accepted.contains(&verdict["score"]));
    }
    let number = |value: &Value| value.as_str()?.replace(',', "").parse::<f64>().ok();
    Some((number(&case["stated"])? == number(&case["key"])?) != (verdict["score"] == 2))
}

fn report(name: &str, graded: &[Graded]) {
    let settled: Vec<&Graded> =
        graded.iter().filter(|(_, verdict)| verdict["certain"] == true).collect();
    let labelled: Vec<_> =
        settled.iter().filter_map(|one| Some((&one.0["id"], is_against_label(one)?))).collect();
    let against: Vec<_> = labelled.iter().filter(|(_, is_against)| *is_against).collect();
    against.iter().for_each(|(id, _)| eprintln!("{id} is against its label"));
    let against = if labelled.is_empty() { "No labels".into() } else { against.len().to_string() };
    let share = 100.0 * settled.len() as f64 / graded.len() as f64;
    println!("| {name} | {} | {} ({share:.1}%) | {against} |", graded.len(), settled.len());
}

/// It owes nothing to the checkers, so that it can say which replies they ought to settle.
fn shows_each_step(case: &Value) -> bool {
    let numbers = |line: &str| {
        Vec::from_iter(
            line.split(|letter: char| !letter.is_ascii_digit())
                .filter_map(|digits| digits.parse::<i64>().ok()),
        )
    };
    let lines: Vec<Vec<i64>> = case["answer"].as_str().unwrap().lines().map(numbers).collect();
    let [a, b] = ["a", "b"].map(|name| case["params"][name].as_i64().unwrap());
    let pairs = std::iter::successors(Some((a.max(b), a.min(b))), |&(a, b)| {
        (a % b > 0).then(|| (b, a % b))
    });
    pairs.into_iter().all(|(a, b)| {
        lines.iter().any(|line| [a, b, a / b, a % b].iter().all(|number| line.contains(number)))
    })
}
