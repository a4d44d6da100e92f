use std::fs::File;
use std::process::Stdio;
use std::time::Duration;

use harness::{Grasp, Model, Process, long_table};
use tokio::time::Instant;

use crate::Figures;

/// The seconds from a command's start to its end, and its peak memory.
pub async fn timed(grasp: &Grasp, line: &str) -> (f64, f64) {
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

pub fn filled(grasp: Grasp, respondents: usize) -> Grasp {
    // The demo is made a row at a time, which takes far longer on PostgreSQL than restoring it.
    let maker = grasp.database_url.is_some().then(Grasp::new);
    maker.as_ref().unwrap_or(&grasp).ok(&format!("demo --respondents {respondents}"));
    if let Some(maker) = maker {
        maker.ok(&format!("backup {}", grasp.folder().join("demo").display()));
        grasp.ok("restore demo");
    }
    grasp.ok("user add admin --role admin");
    grasp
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
