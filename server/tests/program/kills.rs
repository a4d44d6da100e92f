//! The server is killed in the middle of each kind of work. `GRASP_KILLS` says how often for each.

use std::cell::Cell;
use std::time::{Duration, Instant};

use engine::quiz::Random;
use futures::future::join_all;
use harness::{Browser, Grasp, Model, Postgres, Server, Student, eventually, long_table};
use tokio::time::sleep;

const PICTURE: &[u8] = include_bytes!("picture.png");

fn kills() -> usize {
    std::env::var("GRASP_KILLS").map_or(2, |count| count.parse().unwrap())
}

/// On SQLite, or with `GRASP_KILLS_POSTGRES` on a PostgreSQL that runs for as long as it is held.
fn installation() -> (Grasp, Option<Postgres>) {
    let postgres = std::env::var_os("GRASP_KILLS_POSTGRES").map(|_| Postgres::start());
    let grasp = postgres.as_ref().map_or_else(Grasp::new, |own| Grasp::on(own.database("kills")));
    (grasp, postgres)
}

/// Once `done` has reached `enough`, and a moment more, so that it falls anywhere within a request.
async fn kill(server: Server, done: impl Fn() -> usize, enough: usize, random: &mut Random) {
    let start = Instant::now();
    while done() < enough {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "the work has stopped: {}",
            server.log.lock().unwrap()
        );
        sleep(Duration::from_millis(1)).await;
    }
    sleep(Duration::from_millis(random.below(20))).await;
    drop(server);
}

#[tokio::test]
async fn while_students_answer() {
    let (grasp, _postgres) = installation();
    let (mut random, mut students) = (Random::new(1), Vec::<Student>::new());
    for round in 0..=kills() {
        let (server, steps) = (grasp.serve(), Cell::new(0));
        students.extend((students.len()..).take(12).map(|number| Student::new("", number)));
        students.iter_mut().for_each(|student| student.browser.origin = server.url.clone());
        let class = join_all(students.iter_mut().map(async |student| {
            while !student.is_done() && student.step().await.is_ok() {
                steps.set(steps.get() + 1);
            }
        }));
        if round < kills() {
            tokio::join!(
                class,
                kill(server, || steps.get(), 12 + random.below(200) as usize, &mut random)
            );
        } else {
            class.await;
        }
        Student::check_stored(&students, &grasp);
    }
    assert_eq!(Student::check_stored(&students, &grasp), 5 * students.len());
    let respondents = grasp.table("respondents");
    assert!(
        respondents.len() == students.len()
            && respondents.iter().all(|row| row["finished"] == true)
    );
}

struct Grader {
    name: String,
    browser: Browser,
    /// A form whose reply was lost, which is sent again.
    unanswered: Option<(String, String)>,
    acknowledged: usize,
}

impl Grader {
    /// Each grade's comment is the grader's name and its number.
    async fn grade_one(&mut self) -> std::io::Result<()> {
        if self.unanswered.is_none() {
            let next = self.browser.try_get("/studies/algorithms/grade/next").await?;
            let desk = self.browser.try_get(next.location().unwrap()).await?;
            let mark = if desk.body.contains("name=\"axis\"") {
                ("axis", "audience")
            } else {
                ("score", "1")
            };
            self.unanswered = Some(
                desk.form(&[mark, ("comment", &format!("{} {}", self.name, self.acknowledged))]),
            );
        }
        assert_eq!(self.browser.try_post(self.unanswered.as_ref().unwrap()).await?.status, 303);
        (self.unanswered, self.acknowledged) = (None, self.acknowledged + 1);
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn while_graders_grade() {
    let (grasp, _postgres) = installation();
    let (mut random, model) = (Random::new(2), Model::start(Duration::ZERO));
    grasp.ok(&format!(
        "run algorithms --model m --sessions {} --base-url {}",
        20 * kills(),
        model.url
    ));
    let (server, mut graders) = (grasp.serve(), Vec::new());
    for name in ["a", "b", "c"] {
        grasp.ok(&format!("user add {name} --role grader --study algorithms"));
        graders.push(Grader {
            name: name.into(),
            browser: Browser::signed_in(&server, name).await,
            unanswered: None,
            acknowledged: 0,
        });
    }
    drop(server);
    for _ in 0..kills() {
        let (server, done) = (grasp.serve(), Cell::new(0));
        graders.iter_mut().for_each(|grader| grader.browser.origin = server.url.clone());
        let grading = join_all(graders.iter_mut().map(async |grader| {
            while grader.grade_one().await.is_ok() {
                done.set(done.get() + 1);
            }
        }));
        tokio::join!(
            grading,
            kill(server, || done.get(), 3 + random.below(9) as usize, &mut random)
        );

        let grades = grasp.table("grades");
        for Grader { name, acknowledged, .. } in &graders {
            let own = grades.iter().filter(|row| row["grader"] == **name);
            let mut numbers: Vec<usize> =
                own.map(|row| row["comment"].as_str().unwrap()[2..].parse().unwrap()).collect();
            numbers.sort();
            // The last may be stored although its reply was lost.
            numbers.pop_if(|last| last == acknowledged);
            assert_eq!(numbers, Vec::from_iter(0..*acknowledged));
        }
    }
}

/// The numbers of answers and of grades, which are 0 if there is no such study.
fn stored(grasp: &Grasp, study: &str) -> [usize; 2] {
    let is_listed = grasp.ok("study list").contains(study);
    ["answers", "grades"]
        .map(|table| if is_listed { grasp.table_of(study, table).len() } else { 0 })
}

/// Sends the form, and kills the server within about that time. Gives whether it was acknowledged.
async fn interrupt(
    server: Server,
    browser: &mut Browser,
    form: &(String, String),
    whole_time: Duration,
    random: &mut Random,
) -> bool {
    let killing = async {
        sleep(whole_time * random.below(110) as u32 / 100).await;
        drop(server);
    };
    tokio::join!(browser.try_post(form), killing).0.is_ok()
}

#[tokio::test]
async fn while_a_table_is_imported_and_while_it_is_erased() {
    const ANSWERS: usize = 1500;
    let (grasp, _postgres) = installation();
    let (mut random, table) = (Random::new(3), long_table(ANSWERS));
    grasp.ok("user add admin --role admin");
    let mut server = grasp.serve();
    let mut browser = Browser::signed_in(&server, "admin").await;
    let mut whole_times = [None; 2];
    for study in (0..=kills()).map(|round| format!("table{round}x")) {
        for (whole_time, after) in whole_times.iter_mut().zip([ANSWERS, 0]) {
            let form = match after {
                0 => browser.erasing_form(&study).await,
                _ => browser.import_form(&study, &table).await,
            };
            if let Some(whole_time) = *whole_time {
                let is_done = interrupt(server, &mut browser, &form, whole_time, &mut random).await;
                let found = stored(&grasp, &study);
                assert!(
                    found == [after; 2] || found == [ANSWERS - after; 2] && !is_done,
                    "{found:?}"
                );
                server = grasp.serve();
                browser.origin = server.url.clone();
            }
            let start = Instant::now();
            browser.try_post(&form).await.unwrap();
            whole_time.get_or_insert(start.elapsed());
            assert_eq!(stored(&grasp, &study), [after; 2]);
        }
    }
    // What the killed servers left hidden goes too.
    let rows_left = || {
        let name = engine::token::new();
        grasp.ok(&format!("backup {name}"));
        let copy = rusqlite::Connection::open(grasp.folder().join(name)).unwrap();
        copy.query_row("SELECT COUNT(*) FROM answers", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    eventually(async || rows_left() == 0).await;
}

#[tokio::test]
async fn while_pictures_are_added() {
    let (grasp, _postgres) = installation();
    let source = engine::quiz::built_in_study("algorithms").unwrap();
    let source = source.replace("\nlevel = \"1\"", "\nlevel = \"1\"\ndrawings = true");
    std::fs::write(grasp.folder().join("drawn.toml"), source).unwrap();
    grasp.ok("study add drawn.toml");
    grasp.ok("study open algorithms");
    let (mut random, mut artists) = (Random::new(5), Vec::new());
    for _ in 0..kills() {
        let (server, done) = (grasp.serve(), Cell::new(0));
        let arrived = join_all((0..6).map(|_| Browser::at_first_question(&server))).await;
        let drawing = join_all(arrived.into_iter().map(async |(mut browser, page)| {
            let (action, fields) = page.form(&[("text", "It is in the picture.")]);
            let fields = Vec::from_iter(url::form_urlencoded::parse(fields.as_bytes()));
            let fields = Vec::from_iter(fields.iter().map(|(name, value)| (&**name, &**value)));
            let reply = browser.upload(&action, &fields, PICTURE).await;
            done.set(done.get() + 1);
            (browser, reply.inspect(|page| assert_eq!(page.status, 303)).is_ok())
        }));
        let killing = kill(server, || done.get(), random.below(4) as usize, &mut random);
        artists.extend(tokio::join!(drawing, killing).0);
    }
    let server = grasp.serve();
    for (mut browser, is_acknowledged) in artists {
        browser.origin = server.url.clone();
        let page = browser.get("/s/algorithms/q/1").await;
        let pictures =
            page.attributes("/drawing/", "src").into_iter().filter(|path| !path.is_empty());
        let pictures = Vec::from_iter(pictures);
        assert!(pictures.len() == 1 || pictures.is_empty() && !is_acknowledged);
        assert!(!is_acknowledged || page.body.contains("It is in the picture."));
        for path in pictures {
            assert_eq!(browser.get(&path).await.headers["content-type"], "image/jpeg");
        }
    }
}

#[tokio::test]
async fn while_a_run_goes_on() {
    let (grasp, _postgres) = installation();
    let (mut random, model) = (Random::new(4), Model::start(Duration::from_millis(30)));
    grasp.ok("user add admin --role admin");
    let (mut server, sessions) = (grasp.serve(), 10 * kills());
    let mut browser = Browser::signed_in(&server, "admin").await;
    let fields = [("model", "m"), ("sessions", &sessions.to_string()), ("base_url", &model.url)];
    browser.post("/studies/algorithms/runs", &fields).await;
    for _ in 0..kills() {
        let enough = model.calls() + 1 + random.below(30) as usize;
        kill(server, || model.calls(), enough, &mut random).await;
        server = grasp.serve();
    }
    browser.origin = server.url.clone();
    eventually(async || browser.get("/runs/1").await.body.contains("Grade the answers")).await;
    model.check_stored(&grasp, sessions);
}
