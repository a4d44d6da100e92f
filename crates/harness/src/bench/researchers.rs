use std::fs::File;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use harness::{Browser, Grasp, Model, Process, long_table};
use tokio::time::{Instant, sleep};

use crate::students::Typing;
use crate::{Figures, percentile};

const STUDENTS: usize = 1000;

/// The seconds from a command's start to its end, and its peak memory.
async fn timed(grasp: &Grasp, line: &str) -> (f64, f64) {
    let (log, start) = (grasp.folder().join("log"), Instant::now());
    let started =
        grasp.command(line).stdout(Stdio::null()).stderr(File::create(&log).unwrap()).spawn();
    let (status, peak) = Process(started.unwrap()).ended().await;
    assert!(status.success(), "{line}: {}", std::fs::read_to_string(log).unwrap());
    (start.elapsed().as_secs_f64(), peak)
}

pub async fn sessions(grasp: &Grasp) -> Figures {
    let model = Model::start(Duration::from_millis(200));
    let line = format!(
        "run algorithms --model simulated --sessions 1000 --concurrency 200 --base-url {}",
        model.url
    );
    let (seconds, peak) = timed(grasp, &line).await;
    model.check_stored(grasp, 1000);
    vec![
        ("seconds, with start-up and checkers (the limit is 5)".into(), seconds),
        ("calls".into(), model.calls() as f64),
        ("peak memory, MB".into(), peak),
    ]
}

pub fn filled(grasp: Grasp) -> Grasp {
    // The demo is made a row at a time, which takes far longer on PostgreSQL than restoring it.
    let maker = grasp.database_url.is_some().then(Grasp::new);
    maker.as_ref().unwrap_or(&grasp).ok("demo --respondents 100000");
    if let Some(maker) = maker {
        maker.ok(&format!("backup {}", grasp.folder().join("demo").display()));
        grasp.ok("restore demo");
    }
    grasp.ok("user add admin --role admin");
    grasp
}

/// On a server that has just started, so that nothing is remembered.
pub async fn results(grasp: &Grasp) -> Figures {
    static ARRIVED: AtomicUsize = AtomicUsize::new(0);
    let (server, first) = (grasp.serve(), ARRIVED.fetch_add(STUDENTS, Ordering::Relaxed));
    let mut researcher = Browser::signed_in(&server, "admin").await;
    let typing = Typing::begin(&server, first..first + STUDENTS).await;
    sleep(Duration::from_secs(10)).await;
    let (mut figures, start) = (Figures::new(), Instant::now());
    for (name, path) in [("results page", "results"), ("levels export", "export/levels.csv")] {
        let asked = Instant::now();
        let page = researcher.get(&format!("/studies/demo/{path}")).await;
        assert!(page.status == 200 && page.body.contains("simulated doctoral"), "{}", page.body);
        figures.push((format!("{name}, seconds"), asked.elapsed().as_secs_f64()));
    }
    let (saves, errors) = typing.end(grasp).await;
    for (name, is_during) in [("before", false), ("meanwhile", true)] {
        let waits =
            saves.iter().filter(|(due, _)| (*due >= start) == is_during).map(|(_, wait)| *wait);
        figures.push((
            format!("1,000 students' saves {name}, p99, ms"),
            percentile(waits.collect(), 0.99),
        ));
    }
    figures.push(("students' errors".into(), errors as f64));
    figures.push(("server's peak memory, MB".into(), server.process.peak_mb().unwrap()));
    figures
}

pub async fn transfer(fresh: &impl Fn() -> Grasp) -> Figures {
    let mut figures = Figures::new();
    for (size, answers) in [("50,000", 50_000), ("500,000", 500_000)] {
        let grasp = fresh();
        std::fs::write(grasp.folder().join("in.csv"), long_table(answers)).unwrap();
        for (name, line) in [
            ("import", "import simulated in.csv --create"),
            ("export", "export simulated --table answers --output out.csv"),
        ] {
            let (seconds, peak) = timed(&grasp, line).await;
            figures.push((format!("{name} of {size}, seconds"), seconds));
            figures.push((format!("{name} of {size}, peak memory, MB"), peak));
        }
        assert_eq!(
            std::fs::read_to_string(grasp.folder().join("out.csv")).unwrap().lines().count(),
            answers + 1
        );
    }
    figures
}
