use harness::{Grasp, Process};
use serde_json::Value;
use wiremock::ResponseTemplate;

use crate::scripted::{model, reply};

#[tokio::test]
async fn items_are_reproducible_need_no_database_and_are_what_a_run_asks() {
    let (grasp, model) = (Grasp::new(), model(reply("φ≤")).await);
    let printed = grasp.ok("items algorithms --seed 5 --count 10 --forms random");
    assert!(!grasp.folder().join("grasp-data").exists());
    assert_ne!(
        grasp.ok("items algorithms --seed 5 --count 10"),
        grasp.ok("items algorithms --seed 6 --count 10")
    );

    grasp.ok(&format!("run algorithms --model m --sessions 2 --concurrency 1 --seed 5 --forms random --base-url {}", model.uri()));
    let items: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let prompts = |rows: &[Value]| rows.iter().map(|row| row["prompt"].clone()).collect::<Vec<_>>();
    assert_eq!(prompts(&items), prompts(&grasp.table("answers")));
    assert!(
        items[0]["checker"] == "gcd-trace"
            && items[0]["params"]["a"].is_u64()
            && items[0]["key"].is_u64()
    );

    let header = "\u{feff}answer_id,respondent,population,study_version,form,algorithm,question,level,prompt,answer,state,score,score_source,excluded";
    assert!(grasp.ok("export algorithms --table answers --format csv").starts_with(header));
    assert!(
        grasp
            .ok("export algorithms --by algorithm")
            .lines()
            .next()
            .unwrap()
            .contains(",se,algorithm")
    );
}

#[test]
fn a_study_can_be_ejected_edited_and_updated() {
    let grasp = Grasp::new();
    grasp.ok("study add algorithms");
    grasp.ok("study eject algorithms mine");
    assert!(grasp.fails("study eject algorithms mine").contains("exists"));
    grasp.ok("study add mine/algorithms.toml");

    let file = grasp.folder().join("mine/algorithms.toml");
    std::fs::write(
        &file,
        std::fs::read_to_string(&file).unwrap().replace("Understanding algorithms", "Ours"),
    )
    .unwrap();
    grasp.ok("study check mine/algorithms.toml");
    assert!(grasp.fails("study add mine/algorithms.toml").contains("--update"));
    grasp.ok("study add mine/algorithms.toml --update");
    grasp.ok("study open algorithms");
    assert_eq!(grasp.ok("study list"), "algorithms\topen\tversion 1\tOurs\n");
}

#[tokio::test]
async fn failures_name_the_cause_and_the_remedy() {
    let (grasp, locked) = (Grasp::new(), model(ResponseTemplate::new(401)).await);
    std::fs::write(grasp.folder().join("broken.toml"), "name = \"a\"\ntitle = \n").unwrap();
    for (line, remedy) in [
        ("export algorithms", "--data"),
        ("run algorithms --model m --sessions 1", "Set OPENAI_API_KEY"),
        (
            &format!("run algorithms --model m --sessions 1 --base-url {}", locked.uri()),
            "--api-key-env",
        ),
        ("run algorithms --model m --sessions 1 --condition algorithm=sort", "euclid"),
        ("run algorithms --model m", "--sessions"),
        ("run --resume 1 --model m", "cannot be used with"),
        ("run --resume 99", "no run 99"),
        ("export algoritms", "grasp study list"),
        ("export algorithms --by colour", "It has: algorithm"),
        ("export algorithms --table level", "levels, wide, comparisons"),
        ("study add sorting", "built-in studies are: template, algorithms"),
        ("study check broken.toml", "line 2"),
        ("user reset-password nobody", "no account"),
        ("--database-url mysql://here study list", "postgres://"),
    ] {
        let message = grasp.fails(line);
        assert!(message.contains(remedy), "{line}: {message}");
    }
    let estimate =
        grasp.ok("run algorithms --model m --sessions 4 --forms random-both-tracks --dry-run");
    let estimate: serde_json::Value = serde_json::from_str(&estimate).unwrap();
    assert_eq!([&estimate["calls"], &estimate["sessions"]], [28, 4]);
}

#[test]
fn several_commands_can_create_the_database_at_once() {
    let grasp = Grasp::new();
    let racers: Vec<Process> =
        (0..6).map(|_| Process(grasp.command("study add algorithms").spawn().unwrap())).collect();
    for mut racer in racers {
        assert!(racer.0.wait().unwrap().success());
    }
    assert_eq!(grasp.ok("study list").lines().count(), 1);
}

#[test]
fn a_table_is_imported_only_when_it_is_no_dry_run() {
    let grasp = Grasp::new();
    let table =
        "respondent,population,level,grader,score,room\n1,class,1,A,-1,x\n1,class,1,B,5,x\n";
    std::fs::write(grasp.folder().join("grades.csv"), table).unwrap();
    assert!(
        grasp
            .fails("import mine grades.csv --create")
            .contains("Line 2, column E (score): the score -1 is outside")
    );
    let import = "import mine grades.csv --create --min-score -1 --max-score 5";
    grasp.ok(&format!("{import} --dry-run"));
    assert!(!grasp.folder().join("grasp-data").exists());
    grasp.ok(import);
    assert!(grasp.ok("export mine").contains("\nclass,1,1,2.0,"));
    assert!(
        grasp
            .ok("export mine --table agreement")
            .starts_with("level,n,exact,alpha_ordinal,alpha_interval,")
    );
}

#[test]
fn figures_the_report_and_the_archive_are_written_and_say_that_the_demo_is_simulated() {
    let grasp = Grasp::new();
    grasp.ok("demo --respondents 12");
    let figure = grasp.ok("figure demo --published --interval t");
    assert!(figure.contains("GPT-4o") && figure.contains("Simulated") && figure.contains("t)."));
    let report = grasp.ok("report demo");
    assert!(
        report.contains("Simulated data")
            && report.contains("<svg")
            && report.contains("We analysed")
    );
    assert!(!report.contains("<script") && !report.contains("href=") && !report.contains("src="));
    grasp.ok("archive demo demo.zip");
    assert!(std::fs::read(grasp.folder().join("demo.zip")).unwrap().starts_with(b"PK"));
    assert!(grasp.fails("export demo --table all --output kept.csv").contains("xlsx"));
    assert!(!grasp.folder().join("kept.csv").exists());
}

#[test]
fn a_command_does_all_its_work_when_nobody_reads_its_messages() {
    let grasp = Grasp::new();
    std::fs::write(grasp.folder().join("in.csv"), harness::long_table(10)).unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        grasp.command("import mine in.csv --create").stderr(writer).status().unwrap().success()
    );
    assert_eq!(grasp.table_of("mine", "answers").len(), 10);
}
