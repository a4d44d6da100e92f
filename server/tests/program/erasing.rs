//! What is erased is in no byte of the data folder.

use std::io::Read;

use engine::quiz::Random;
use harness::{Browser, Grasp, eventually};

use crate::scripted::{model, reply};

/// Respondent `number` has the word `mark{number}x` in their name, prompt and answers.
fn table(numbers: impl Iterator<Item = u64>) -> String {
    let (mut table, mut random) =
        ("respondent,population,level,question,answer\n".to_owned(), Random::new(1));
    for number in numbers {
        for level in 1..=3 {
            let answer = format!("mark{number}x ").repeat(1 + random.below(150) as usize);
            table += &format!("mark{number}x,class,{level},q{level},{answer}\n");
        }
    }
    table
}

fn with_imports(tables: &[String]) -> Grasp {
    let grasp = Grasp::new();
    for table in tables {
        std::fs::write(grasp.folder().join("table.csv"), table).unwrap();
        grasp.ok("import algorithms table.csv");
    }
    grasp
}

#[tokio::test]
async fn an_erased_respondent_run_import_or_study_is_in_no_file() {
    let (grasp, model) =
        (with_imports(&[table(0..40), table(40..80)]), model(reply("modelmark")).await);
    grasp.ok(&format!("run algorithms --model m --sessions 9 --base-url {}", model.uri()));
    grasp.ok("study open algorithms");
    let server = grasp.serve();
    let mut students = Vec::new();
    for _ in 0..12 {
        students.push(Browser::at_first_question(&server).await);
    }
    // Rows that grow and shrink move between the pages of the file.
    let mut random = Random::new(2);
    for _ in 0..4 {
        for (number, (student, page)) in students.iter_mut().enumerate() {
            let text = format!("typed{number}x ").repeat(1 + random.below(300) as usize);
            *page = student.submit(page, &[("text", &text)]).await;
        }
    }
    std::fs::write(grasp.folder().join("grasp-data/grasp.version-1.sqlite"), "mark3x").unwrap();
    let people = grasp.table("respondents").into_iter().filter(|row| row["kind"] == "person");
    let people = people.enumerate().map(|(number, row)| {
        (format!("--respondent {}", row["respondent"]), format!("typed{number}x"))
    });
    let imported = (0..40)
        .step_by(3)
        .map(|number| (format!("--respondent mark{number}x"), format!("mark{number}x")));
    let wholes = [("--run 1", "modelmark"), ("--import 2", "mark50x"), ("", "mark1x")];
    for (what, text) in
        imported.chain(people).chain(wholes.map(|(what, text)| (what.into(), text.into())))
    {
        grasp.ok(&format!("delete algorithms {what}"));
        assert!(grasp.stored().contains(&text), "{text}");
        grasp.ok(&format!("delete algorithms {what} --yes"));
        eventually(async || !grasp.stored().contains(&text)).await;
    }
    assert!(!grasp.stored().contains("mark"));
    assert!(grasp.fails("delete algorithms --yes").contains("no study named"));
}

#[tokio::test]
async fn what_is_erased_while_an_export_reads_is_cleared_when_that_ends() {
    for is_served in [true, false] {
        let grasp = with_imports(&[table(0..4000)]);
        grasp.ok("study open algorithms");
        let (server, mut text) = (is_served.then(|| grasp.serve()), "mark7x");
        let mut student = None;
        if let Some(server) = &server {
            let (mut browser, page) = Browser::at_first_question(server).await;
            text = "withdrawnmark";
            browser.submit(&page, &[("text", text)]).await;
            student = Some(browser);
        }
        let mut export = grasp.command("export algorithms --table answers").spawn().unwrap();
        let mut output = export.stdout.take().unwrap();
        output.read_exact(&mut [0; 10]).unwrap();
        match &mut student {
            Some(student) => {
                let page = student.get("/s/algorithms/own-link").await;
                assert!(student.submit(&page, &[("erase", "on")]).await.path.contains("withdrawn"));
            }
            None => drop(grasp.ok("delete algorithms --respondent mark7x --yes")),
        }
        assert!(!grasp.ok("export algorithms --table answers").contains(text));
        assert!(grasp.stored().contains(text), "the export no longer stands in the way");
        std::io::copy(&mut output, &mut std::io::sink()).unwrap();
        assert!(export.wait().unwrap().success());
        eventually(async || !grasp.stored().contains(text)).await;
    }
}

#[test]
fn the_next_backup_or_restore_removes_the_copy_that_a_killed_one_left() {
    let grasp = with_imports(&[table(0..3000)]);
    let temporary = grasp.folder().join("temporary");
    std::fs::create_dir(&temporary).unwrap();
    for (line, folder) in
        [("backup kept", grasp.folder()), ("restore kept --data other", &temporary)]
    {
        let command = || {
            let mut command = grasp.command(line);
            command.env("TMPDIR", &temporary);
            command
        };
        let has_copy = || {
            folder
                .read_dir()
                .unwrap()
                .any(|entry| entry.unwrap().path().join("copy.sqlite").exists())
        };
        let mut killed = command().spawn().unwrap();
        while !has_copy() {
            assert!(killed.try_wait().unwrap().is_none());
        }
        killed.kill().and_then(|()| killed.wait()).unwrap();
        assert!(has_copy() && command().status().unwrap().success() && !has_copy());
    }
}

#[test]
fn a_command_that_is_refused_or_dry_adds_no_built_in_study() {
    let grasp = Grasp::new();
    std::fs::write(grasp.folder().join("bad.csv"), "nothing,here\n1,2").unwrap();
    grasp.fails("data word-problems bad.csv");
    grasp.fails("import algorithms bad.csv");
    grasp.fails("links algorithms --personal 0");
    grasp.fails("run algorithms --model m --sessions 0");
    grasp.ok("run algorithms --model m --sessions 1 --dry-run");
    assert_eq!(grasp.ok("study list"), "");
}

/// As autosaves do, these leave pieces of one row in a hundred behind, which deleting it does not overwrite.
#[test]
fn no_piece_is_left_of_answers_that_have_often_moved_between_pages() {
    let grasp = with_imports(&[table(0..600)]);
    let file = rusqlite::Connection::open(grasp.folder().join("grasp-data/grasp.sqlite")).unwrap();
    file.execute_batch("PRAGMA secure_delete = ON; PRAGMA synchronous = OFF").unwrap();
    let mut random = Random::new(3);
    for _ in 0..20_000 {
        let id = 1 + random.below(1800) as i64;
        let text =
            if id % 9 < 3 { "doomed " } else { "stays " }.repeat(1 + random.below(90) as usize);
        file.execute("UPDATE answers SET text = ?1 WHERE id = ?2", (text, id)).unwrap();
    }
    const MAKE_THEM_ONE_IMPORT: &str = "
        UPDATE attempts SET import_id = NULL
        WHERE id NOT IN (SELECT attempt_id FROM answers WHERE id % 9 < 3)";
    file.execute_batch(MAKE_THEM_ONE_IMPORT).unwrap();
    drop(file);
    grasp.ok("delete algorithms --import 1 --yes");
    let stored = grasp.stored();
    assert!(stored.contains("stays") && !stored.contains("doomed"));
}
