//! Each limit is refused by name, by a program that may not take more than 600 MB.
//! Those on submitted code are in the sandbox's own tests.

use std::fs::File;
use std::io::{Read, Write};

use harness::{Browser, Grasp};

use crate::scripted::{model, reply};

const MB: usize = 1 << 20;

fn capped() -> Grasp {
    let mut grasp = Grasp::new();
    grasp.preamble = Some("ulimit -d 600000".into());
    grasp
}

#[test]
#[ignore = "needs Linux, where ulimit -d covers all memory"]
fn files_that_are_too_large_or_unpack_to_that() {
    let grasp = capped();
    let create = |name: &str| File::create_new(grasp.folder().join(name)).unwrap();
    create("huge").set_len(5000 * MB as u64).unwrap();
    let mut member = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    member.write_all(&vec![b'1'; MB]).unwrap();
    create("bomb.gz").write_all(&member.finish().unwrap().repeat(5000)).unwrap();
    let mut workbook = zip::ZipWriter::new(create("bomb.xlsx"));
    workbook.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::copy(&mut std::io::repeat(b' ').take(150 * MB as u64), &mut workbook).unwrap();
    for sheet in 1..30 {
        workbook
            .deep_copy_file("xl/sharedStrings.xml", &format!("xl/worksheets/sheet{sheet}.xml"))
            .unwrap();
    }
    workbook.finish().unwrap();

    for (line, limit) in [
        ("study add huge", "5 MB"),
        ("study check huge", "5 MB"),
        ("import big huge --create", "200 MB"),
        ("import big bomb.xlsx --create", "200 MB"),
        ("data arithmetic huge", "200 MB"),
        ("data arithmetic bomb.gz", "200 MB"),
        ("data arithmetic bomb.xlsx", "200 MB"),
        (
            "run algorithms --model m --sessions 1000001 --base-url http://127.0.0.1:9 --dry-run",
            "1,000,000",
        ),
    ] {
        let told = grasp.fails(line);
        assert!(told.contains(limit), "{line}: {told}");
    }
}

#[test]
#[ignore = "needs Linux, where ulimit -d covers all memory"]
fn templates_that_run_away() {
    let (grasp, study) = (capped(), engine::quiz::built_in_study("arithmetic").unwrap());
    for template in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% set k = namespace(v='x') %}{% for a in range(60) %}{% set k.v = k.v ~ k.v %}{% endfor %}",
    ] {
        std::fs::write(
            grasp.folder().join("study.toml"),
            study.replacen("{{ texts.task }}", template, 1),
        )
        .unwrap();
        assert!(grasp.fails("study add study.toml").contains("does too much"));
    }
}

#[tokio::test]
#[ignore = "needs Linux, where ulimit -d covers all memory"]
async fn answers_and_replies_that_are_too_long() {
    let (grasp, model) = (capped(), model(reply(&"x".repeat(20 * MB))).await);
    assert!(
        grasp
            .fails(&format!("run algorithms --model m --sessions 1 --base-url {}", model.uri()))
            .contains("1 MB")
    );

    grasp.ok("study open algorithms");
    let server = grasp.serve();
    let (mut student, page) = Browser::at_first_question(&server).await;
    for length in [64 * 1024 + 1, 4 * MB] {
        let refusal = student.submit(&page, &[("text", &"x".repeat(length))]).await;
        assert!(refusal.status == 413 && refusal.body.contains("64 KB"));
    }
    assert_eq!(student.submit(&page, &[("text", &"x".repeat(64 * 1024))]).await.status, 200);
}
