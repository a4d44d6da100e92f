//! A full disk, a lost database, and a request to stop.

use std::process::Command;
use std::time::Duration;

use harness::{Browser, Grasp, Model, Page, Server, Student, eventually};

/// The save and the form both fail with `reason`, and the page keeps the text.
async fn check_refused(student: &mut Browser, page: &Page, status: u16, reason: &str) {
    let (action, body) = page.form(&[("text", "my long thought")]);
    for action in [format!("{action}/save"), action] {
        let reply = student.try_post(&(action, body.clone())).await.unwrap();
        assert!(
            reply.status == status && reply.body.contains(reason),
            "{}: {}",
            reply.status,
            reply.body
        );
        assert!(
            reply.path.ends_with("/save") || reply.body.contains("my long thought</textarea>"),
            "{}",
            reply.body
        );
    }
}

async fn check_recovered(grasp: &Grasp, student: &mut Browser, page: &Page) {
    assert_eq!(student.get("/healthz").await.status, 200);
    assert_eq!(
        student.submit(page, &[("text", "my long thought")]).await.path,
        "/s/algorithms/q/2"
    );
    assert_eq!(grasp.table("answers")[0]["answer"], "my long thought");
}

fn limit_files(server: &Server, bytes: &str) {
    let options = [format!("--pid={}", server.process.0.id()), format!("--fsize={bytes}:")];
    assert!(Command::new("prlimit").args(options).status().unwrap().success());
}

#[tokio::test]
#[ignore = "needs Linux's prlimit"]
async fn a_full_disk_is_named_and_the_server_goes_on_once_there_is_room() {
    let mut grasp = Grasp::new();
    // A write past the limit then fails as on a full disk, and does not end the process.
    grasp.preamble = Some("trap '' XFSZ".into());
    let server = grasp.serve();
    let (mut student, page) = Browser::at_first_question(&server).await;
    limit_files(&server, "1");
    check_refused(&mut student, &page, 507, "disk is full").await;
    assert_eq!(grasp.table("answers")[0]["answer"], "");
    limit_files(&server, "unlimited");
    check_recovered(&grasp, &mut student, &page).await;
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_is_acknowledged_while_the_database_file_is_gone() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let (mut student, page) = Browser::at_first_question(&server).await;
    let (home, away) = (grasp.folder().join("grasp-data"), grasp.folder().join("away"));
    std::fs::rename(&home, &away).unwrap();
    check_refused(&mut student, &page, 503, "cannot use its database").await;
    assert_eq!(student.get("/healthz").await.status, 503);
    eventually(async || server.log.lock().unwrap().contains("moved or deleted")).await;
    std::fs::rename(&away, &home).unwrap();
    check_recovered(&grasp, &mut student, &page).await;
}

/// A server whose log alone holds an answer, with the file and the log.
#[cfg(unix)]
async fn with_an_answer(grasp: &Grasp) -> (Server, Student, [std::path::PathBuf; 2]) {
    let server = grasp.serve();
    let mut student = Student::new(&server.url, 1);
    student.go_to_first_question().await.unwrap();
    student.autosave().await.unwrap();
    let files =
        ["", "-wal"].map(|ending| grasp.folder().join(format!("grasp-data/grasp.sqlite{ending}")));
    (server, student, files)
}

#[cfg(unix)]
#[tokio::test]
async fn a_log_that_is_deleted_is_noticed_and_what_it_held_is_kept() {
    let grasp = Grasp::new();
    let (server, mut student, [_, log]) = with_an_answer(&grasp).await;
    std::fs::remove_file(log).unwrap();
    assert!(student.autosave().await.unwrap_err().to_string().contains("503"));
    drop(server);
    assert_eq!(Student::check_stored(&[student], &grasp), 1);
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_is_never_used_without_its_log_nor_a_log_without_its_file() {
    let grasp = Grasp::new();
    let (server, student, [file, _]) = with_an_answer(&grasp).await;
    drop(server);
    let away = grasp.folder().join("away");
    std::os::unix::fs::symlink(&file, grasp.folder().join("link")).unwrap();
    assert!(grasp.fails("restore link --data new").contains("latest writes"));
    std::fs::rename(&file, &away).unwrap();
    assert!(grasp.fails("study add algorithms").contains("latest writes"));
    std::fs::rename(&away, &file).unwrap();
    assert_eq!(Student::check_stored(&[student], &grasp), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_is_down_is_named_and_the_server_goes_on_once_it_is_back() {
    let postgres = harness::Postgres::start();
    let grasp = Grasp::on(postgres.database("grasp"));
    let server = grasp.serve();
    let (mut student, page) = Browser::at_first_question(&server).await;
    postgres.halt();
    check_refused(&mut student, &page, 503, "cannot use its database").await;
    // A connection that worked within the last second is trusted, so a shorter outage costs one more try.
    tokio::time::sleep(Duration::from_secs(1)).await;
    postgres.resume();
    check_recovered(&grasp, &mut student, &page).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_is_told_to_stop_first_stores_what_is_under_way() {
    let (grasp, model) = (Grasp::new(), Model::start(Duration::from_secs(1)));
    grasp.ok("user add admin --role admin");
    let mut server = grasp.serve();
    let mut admin = Browser::signed_in(&server, "admin").await;
    let mut student = Student::new(&server.url, 1);
    student.go_to_first_question().await.unwrap();
    admin
        .post(
            "/studies/algorithms/runs",
            &[("model", "m"), ("sessions", "2"), ("base_url", &model.url)],
        )
        .await;
    eventually(async || model.calls() >= 2).await;

    // Another writer holds the student's request up until the server has heard the signal.
    let other = rusqlite::Connection::open(grasp.folder().join("grasp-data/grasp.sqlite")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let stopping = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        server.process.signal("TERM");
        eventually(async || Browser::new(&server).try_get("/healthz").await.is_err()).await;
        drop(other);
    };
    tokio::join!(student.step(), stopping).0.unwrap();
    assert!(server.process.ended().await.0.success());
    assert_eq!(Student::check_stored(&[student], &grasp), 1);
    assert!(grasp.table("samples").len() == model.calls() && model.calls() < 10);

    let server = grasp.serve();
    admin.origin = server.url.clone();
    eventually(async || admin.get("/runs/1").await.body.contains("Grade the answers")).await;
    model.check_stored(&grasp, 2);
    assert_eq!(model.calls(), 10);
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_is_told_to_stop_stores_the_judges_calls_and_makes_none_twice() {
    let (grasp, judge) = (Grasp::new(), Model::start(Duration::from_secs(1)));
    let model = Model::start(Duration::ZERO);
    grasp.ok("user add admin --role admin");
    grasp.ok(&format!("run algorithms --model m --sessions 4 --base-url {}", model.url));
    let mut server = grasp.serve();
    let fields = [("model", "j"), ("base_url", &judge.url), ("may_send_answers", "on")];
    Browser::signed_in(&server, "admin").await.post("/studies/algorithms/judge", &fields).await;
    eventually(async || judge.calls() > 0).await;
    server.process.signal("TERM");
    assert!(server.process.ended().await.0.success());

    let database =
        rusqlite::Connection::open(grasp.folder().join("grasp-data/grasp.sqlite")).unwrap();
    let count = |column: &str| {
        let query = format!("SELECT COUNT({column}) FROM judge_calls");
        database.query_row(&query, [], |row| row.get::<_, u32>(0)).unwrap() as usize
    };
    assert!(count("reply") == judge.calls() && count("due_at") > 0);
    let _next = grasp.serve();
    eventually(async || count("due_at") == 0).await;
    assert_eq!(count("id"), judge.calls());
}
