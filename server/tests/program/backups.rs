use std::io::Read;
use std::path::Path;
use std::time::Duration;

use futures::future::join_all;
use harness::{Browser, Grasp, Model, Postgres, Student};
use serde_json::Value;

const TABLES: [&str; 6] = ["answers", "grades", "respondents", "samples", "levels", "agreement"];

fn exports(grasp: &Grasp) -> Vec<Vec<Value>> {
    ["algorithms", "demo"]
        .iter()
        .flat_map(|study| TABLES.map(|table| grasp.table_of(study, table)))
        .collect()
}

/// People, of whom the last has withdrawn, a run that replays them, and graded answers.
async fn used() -> Grasp {
    let (grasp, model) = (Grasp::new(), Model::start(Duration::ZERO));
    let server = grasp.serve();
    grasp.ok("user add admin --role admin");
    grasp.ok("demo --respondents 60");
    Student::new(&server.url, 1).take_quiz().await.unwrap();
    grasp.ok(&format!("run algorithms --model m --replay doctoral --base-url {}", model.url));
    let (mut leaver, page) = Browser::at_first_question(&server).await;
    leaver.submit(&page, &[("text", "φ ≤ 'x' \0")]).await;
    let page = leaver.get("/s/algorithms/own-link").await;
    assert!(leaver.submit(&page, &[("erase", "on")]).await.path.contains("withdrawn"));
    grasp
}

fn moved(from: &Grasp, to: Grasp) -> Grasp {
    from.ok(&format!("backup {}", to.folder().join("backup").display()));
    to.ok("restore backup");
    to
}

/// The admin can sign in, and a newcomer does not get the withdrawn person's number.
async fn check_in_use(grasp: &Grasp) {
    let server = grasp.serve();
    Browser::signed_in(&server, "admin").await;
    Student::new(&server.url, 2).take_quiz().await.unwrap();
    assert_eq!(
        Vec::from_iter(grasp.table("respondents").iter().map(|row| row["respondent"].clone())),
        [61, 62, 64]
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_restored_database_gives_the_same_exports_and_can_be_used() {
    let grasp = used().await;
    let restored = moved(&grasp, Grasp::new());
    assert!(exports(&restored) == exports(&grasp));
    check_in_use(&restored).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn it_moves_to_postgresql_and_back() {
    let (grasp, postgres) = (used().await, Postgres::start());
    let there = moved(&grasp, Grasp::on(postgres.database("grasp")));
    let back = moved(&there, Grasp::new());
    assert!(exports(&there) == exports(&grasp) && exports(&back) == exports(&grasp));
    assert!(there.fails("restore backup").contains("holds data already"));
    check_in_use(&there).await;
    check_in_use(&back).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_backup_that_is_taken_during_a_class_is_of_one_moment() {
    let grasp = Grasp::new();
    let server = grasp.serve();
    let mut early = Student::new(&server.url, 0);
    early.take_quiz().await.unwrap();
    let url = server.url.clone();
    let class = tokio::spawn(async move {
        for wave in 1.. {
            let mut students =
                Vec::from_iter((0..8).map(|seat| Student::new(&url, 8 * wave + seat)));
            join_all(students.iter_mut().map(Student::take_quiz)).await;
        }
    });
    for _ in 0..3 {
        let restored = moved(&grasp, Grasp::new());
        let (answers, respondents) = (restored.table("answers"), restored.table("respondents"));
        for respondent in respondents.iter().filter(|row| !row["form"].is_null()) {
            let own = Vec::from_iter(
                answers.iter().filter(|row| row["respondent"] == respondent["respondent"]),
            );
            if respondent["finished"] == true {
                assert!(own.len() == 5 && own.iter().all(|row| row["state"] == "answered"));
            } else {
                // A form's items are handed out together, in the write after it is assigned.
                assert!([0, 5].contains(&own.len()), "{} answers", own.len());
            }
        }
        Student::check_stored(std::slice::from_ref(&early), &restored);
    }
    class.abort();
}

#[test]
fn nothing_is_overwritten_and_no_damaged_file_is_restored() {
    let (grasp, empty) = (Grasp::new(), Grasp::new());
    assert!(grasp.fails("backup copy").contains("no database here"));
    grasp.ok("demo --respondents 4");
    grasp.ok("backup copy");
    grasp.ok("backup copy");
    assert!(grasp.fails("backup grasp-data/grasp.sqlite").contains("is no backup"));
    assert!(grasp.fails("backup nowhere/copy").contains("cannot be written to"));
    assert!(grasp.fails("restore copy").contains("holds data already"));

    grasp.ok("study add algorithms --data new");
    assert!(grasp.fails("backup copy --data new").contains("this database has none"));
    std::fs::copy(grasp.folder().join("copy"), grasp.folder().join("new/grasp.sqlite")).unwrap();
    assert!(grasp.fails("study list --data new").contains("It is a backup"));

    let whole = std::fs::read(grasp.folder().join("copy")).unwrap();
    let mut changed = whole.clone();
    changed[whole.windows(18).position(|text| text == b"[Simulated answer]").unwrap()] = b'(';
    for (bytes, cause) in [
        (&changed[..], "checksum"),
        (&whole[..whole.len() / 2], "damaged"),
        (b"a,b\n1,2\n", "no backup"),
        (b"", "no backup"),
    ] {
        std::fs::write(empty.folder().join("copy"), bytes).unwrap();
        assert!(empty.fails("restore copy").contains(cause), "{cause}");
        assert!(!empty.folder().join("grasp-data").exists());
    }

    let newer = rusqlite::Connection::open(grasp.folder().join("grasp-data/grasp.sqlite")).unwrap();
    newer.execute_batch("INSERT INTO migrations SELECT MAX(version) + 1 FROM migrations").unwrap();
    drop(newer);
    assert!(grasp.fails("study list").contains("newer Grasp"));
    assert!(grasp.fails("restore grasp-data/grasp.sqlite --data other").contains("newer Grasp"));
}

fn unpacked(release: &Path, name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(release.join(name)).unwrap();
    flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

/// What format 1 stored, changed by these statements.
pub fn format_1_after(statements: &str) -> Grasp {
    let grasp = Grasp::new();
    let file = grasp.folder().join("grasp-data/grasp.sqlite");
    std::fs::create_dir(file.parent().unwrap()).unwrap();
    let release = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases/version-1");
    std::fs::write(&file, unpacked(&release, "grasp.sqlite.gz")).unwrap();
    rusqlite::Connection::open(&file).unwrap().execute_batch(statements).unwrap();
    grasp
}

#[tokio::test]
async fn a_student_of_format_1_goes_on_with_their_old_cookie_or_link() {
    let token = "ab".repeat(24);
    // The fixture holds no token. As in format 1, this one is also the student's personal link.
    let hash = engine::token::hash(&token);
    let statements = format!(
        "UPDATE studies SET is_open = TRUE, recruiting = '{{}}';
         UPDATE attempts SET token_hash = '{hash}' WHERE id = (
             SELECT MIN(id) FROM attempts WHERE study_id = 1 AND stage = 'questions' AND token_hash IS NOT NULL);
         INSERT INTO link_sets (id, study_id, created_at) VALUES (99, 1, 0);
         INSERT INTO personal_links VALUES ('{hash}', 99, TRUE);"
    );
    let grasp = format_1_after(&statements);

    let (server, link) = (grasp.serve(), format!("/s/algorithms/link/{token}"));
    let mut by_cookie = Browser::new(&server);
    by_cookie.set_cookie(&format!("grasp_attempt={token}"));
    let offer = by_cookie.get("/s/algorithms").await;
    let question = by_cookie.submit(&offer, &[]).await;
    assert!(question.path.contains("/q/"));
    let next = by_cookie.submit(&question, &[("text", "after the upgrade")]).await;

    let mut by_link = Browser::new(&server);
    let mut page = by_link.get(&link).await;
    assert_eq!(page.path, next.path);
    while !page.body.contains("data-finished") {
        page = by_link.submit(&page, &[("text", "the rest")]).await;
    }
    assert!(grasp.table("answers").iter().any(|row| row["answer"] == "after the upgrade"));
    let own_link = by_link.get("/s/algorithms/own-link").await.own_link();
    assert!(Browser::new(&server).get(&link).await.body.contains("Already finished"));
    assert!(Browser::new(&server).get(&own_link).await.body.contains("Thank you"));
}

/// Each folder holds what one release stored, and what it exported from that. Never change one.
#[tokio::test]
async fn what_every_release_stored_opens_whole() {
    let releases =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")).unwrap();
    let releases =
        Vec::from_iter(releases.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()));
    assert!(!releases.is_empty());
    for release in releases {
        let unpacked = |name| unpacked(&release, name);
        let is_first = release.ends_with("version-1");
        let (opened, restored) = (Grasp::new(), Grasp::new());
        std::fs::create_dir(opened.folder().join("grasp-data")).unwrap();
        std::fs::write(
            opened.folder().join("grasp-data/grasp.sqlite"),
            unpacked("grasp.sqlite.gz"),
        )
        .unwrap();
        std::fs::write(restored.folder().join("backup"), unpacked("backup.gz")).unwrap();
        restored.ok("restore backup");
        let expected: serde_json::Map<String, Value> =
            serde_json::from_slice(&unpacked("exports.json.gz")).unwrap();
        for grasp in [opened, restored] {
            for (name, rows) in &expected {
                let ((study, table), rows) =
                    (name.split_once(' ').unwrap(), rows.as_array().unwrap());
                let export =
                    format!("export {study} --table {table} --format json --interval bounded");
                let found: Vec<Value> = serde_json::from_str(&grasp.ok(&export)).unwrap();
                assert_eq!(found.len(), rows.len(), "{name}");
                for (found, row) in found.iter().zip(rows) {
                    // Later releases may add columns, and other processors round the last digit otherwise.
                    for (column, value) in row.as_object().unwrap() {
                        let is_close = value
                            .as_f64()
                            .zip(found[column].as_f64())
                            .is_some_and(|(a, b)| (a - b).abs() < 1e-9);
                        // Format 1 called a cell final while its answers waited for adjudication.
                        let is_disputed =
                            column == "provisional" && found["under_review"].as_u64() > Some(0);
                        // It also took the mean of the graded answers for that of all, which is now a range.
                        let is_open = found["ungraded"].as_u64() > Some(0)
                            && ["mean", "ci_low", "ci_high", "se"].contains(&&**column)
                            && row["mean"].as_f64().is_none_or(|mean| {
                                let [least, most] = ["mean_low", "mean_high"]
                                    .map(|end| found[end].as_f64().unwrap());
                                (least - 1e-9..most + 1e-9).contains(&mean)
                            });
                        assert!(
                            is_close
                                || is_first && (is_disputed || is_open)
                                || found[column] == *value,
                            "{name}, {column}: {} for {value}",
                            found[column]
                        );
                    }
                }
            }
            Browser::signed_in(&grasp.serve(), "admin").await;
        }
    }
}
