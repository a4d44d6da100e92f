//! 1,000 students save while each heavy action runs in turn.

use std::time::Duration;

use futures::future::join_all;
use harness::{Browser, Grasp, Model, Server, Student, long_table};
use tokio::time::{Instant, sleep};

use crate::large_edits::{self, grade_identical, replay_demo};
use crate::pages::{DOWNLOADS, RESULTS_PAGES};
use crate::researchers::timed;
use crate::students::Typing;
use crate::{Figures, percentile};

const PRIME: &str = "
parameters = '''
p = between(1000, 9999)
_found = namespace(divisors=0)
for divisor in range(2, 100)
if p % divisor == 0
_found.divisors = _found.divisors + 1
endif
endfor
require _found.divisors == 0
q = between(1, 12)
require q == 1
'''";

/// Each of its questions draws a four-digit prime by trial and error.
fn slow_study(parameters: &str) -> String {
    let question = |id: u32| {
        format!(
            "[[questions]]\nid = 'q{id}'\nlevel = '1'\nrubric = 'plain'\nprompt = 'Why?'\nreference = 'So.'{parameters}\n"
        )
    };
    let head = "name = 'slow'\ntitle = 'Simulated'\nconsent = 'Yes.'\ndefault_forms = 'all'
        levels = [{ id = '1', name = 'One' }]
        rubrics.plain.scale = [{ score = 0, label = 'No' }, { score = 2, label = 'Yes' }]
        forms = [{ id = 'only', set = 'all', questions = ['q1', 'q2', 'q3', 'q4', 'q5'] }]\n";
    head.to_owned() + &String::from_iter((1..=5).map(question))
}

#[derive(Default)]
struct Timeline(Vec<(&'static str, Instant, Instant)>);

impl Timeline {
    async fn add(&mut self, name: &'static str, action: impl Future) {
        let start = Instant::now();
        action.await;
        self.0.push((name, start, Instant::now()));
        // So that one action's backlog is not charged to the next.
        sleep(Duration::from_secs(1)).await;
    }
}

pub async fn busy(grasp: &Grasp) -> Figures {
    let (table, smaller) = (long_table(500_000), long_table(100_000));
    std::fs::write(grasp.folder().join("in.csv"), table).unwrap();
    std::fs::write(grasp.folder().join("slow.toml"), slow_study("")).unwrap();
    large_edits::prepare(grasp);
    let server = grasp.serve();
    for line in [
        "user add admin --role admin",
        "study add slow.toml",
        "study open slow",
        "study add word-problems",
    ] {
        grasp.ok(line);
    }
    let mut admin = Browser::signed_in(&server, "admin").await;
    admin.is_forgetful = true;
    let (typing, mut timeline) = (Typing::begin(&server, 0..1000).await, Timeline::default());

    timeline.add("nothing else", sleep(Duration::from_secs(5))).await;
    timeline.add("saving a slow study", save_slow_study(&mut admin)).await;
    timeline.add("100 students begin it", begin_slow_study(&server)).await;
    timeline.add("demo of 10,000", timed(grasp, "demo --respondents 10000")).await;
    timeline.add("run with 5 samples of programs", run_programs(&mut admin)).await;
    timeline.add("import of 500,000, by command", timed(grasp, "import big in.csv --create")).await;
    timeline.add("import of 100,000, in a page", import(&mut admin, &smaller)).await;
    timeline.add("results pages and downloads", read_results(&mut admin)).await;
    timeline.add("12 results pages at once", read_together(&admin)).await;
    timeline.add("backup", timed(grasp, "backup copy")).await;
    timeline.add("erasing 500,000 answers", erase(&mut admin)).await;
    timeline.add("a grade for 20,000 identical answers", grade_identical(&mut admin)).await;
    timeline
        .add("renaming 70,000", timed(grasp, "rename sums --import 1 --population other"))
        .await;
    timeline.add("a data set of 47 MB", timed(grasp, "data word-problems problems.csv")).await;
    timeline.add("queueing a replay of the demo", replay_demo(grasp, &mut admin)).await;
    timeline
        .add("a new key for 50,000 graded answers", timed(grasp, "study add right.toml --update"))
        .await;
    timeline.add("recheck of the demo", recheck(&mut admin)).await;

    let peak = server.process.peak_mb().unwrap();
    let ((saves, errors), mut figures) = (typing.end(grasp).await, Figures::new());
    for (name, start, end) in timeline.0 {
        let during = saves.iter().filter(|(due, _)| (start..end).contains(due));
        figures.push((format!("{name}, seconds"), (end - start).as_secs_f64()));
        figures.push((
            "    saves meanwhile, p99, ms".into(),
            percentile(during.map(|save| save.1).collect(), 0.99),
        ));
    }
    figures.push((
        "slowest save, ms".into(),
        percentile(saves.iter().map(|save| save.1).collect(), 1.0),
    ));
    figures.push(("saves that failed".into(), errors as f64));
    figures.push(("server's peak memory, MB".into(), peak));
    figures
}

async fn save_slow_study(admin: &mut Browser) {
    let page = admin.get("/studies/slow/file").await;
    let saved = admin.try_post(&page.form(&[("source", &slow_study(PRIME))])).await.unwrap();
    assert_eq!(saved.status, 303, "{}", saved.body);
}

async fn begin_slow_study(server: &Server) {
    join_all((0..100).map(async |number| {
        Student::of("slow", &server.url, number).go_to_first_question().await.unwrap()
    }))
    .await;
}

async fn run_programs(admin: &mut Browser) {
    let model = Model::writing_programs(Duration::from_millis(50));
    let fields = [
        ("model", "m"),
        ("sessions", "100"),
        ("samples", "5"),
        ("concurrency", "100"),
        ("condition", "approach=program"),
        ("base_url", &model.url),
    ];
    let run = admin.post("/studies/word-problems/runs", &fields).await;
    assert!(run.path.starts_with("/runs/"), "{}", run.body);
    while !admin.get(&run.path).await.body.contains("Grade the answers") {
        sleep(Duration::from_secs(1)).await;
    }
}

async fn import(admin: &mut Browser, table: &str) {
    let form = admin.import_form("smaller", table).await;
    assert_eq!(admin.try_post(&form).await.unwrap().status, 303);
}

async fn read_results(admin: &mut Browser) {
    for path in RESULTS_PAGES.into_iter().chain(DOWNLOADS) {
        let page = admin.get(&format!("/studies/demo/{path}")).await;
        assert_eq!(page.status, 200, "{path}");
    }
}

async fn read_together(admin: &Browser) {
    let pages =
        join_all((0..12).map(async |_| admin.clone().get("/studies/big/results").await.status));
    assert_eq!(pages.await, [200; 12]);
}

async fn erase(admin: &mut Browser) {
    let form = admin.erasing_form("big").await;
    assert_eq!(admin.try_post(&form).await.unwrap().status, 303);
}

/// The checkers go on for minutes, of which this takes the first 20 seconds.
async fn recheck(admin: &mut Browser) {
    let page = admin.post("/studies/demo/recheck", &[]).await;
    assert!(page.body.contains("The checkers are at work"));
    sleep(Duration::from_secs(20)).await;
}
