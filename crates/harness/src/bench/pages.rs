//! How long each staff page takes just after a write, and then again.

use harness::{Browser, Grasp};
use tokio::time::Instant;

use crate::Figures;
use crate::researchers::{filled, timed};

pub const RESULTS_PAGES: [&str; 6] = [
    "results",
    "results/comparisons",
    "results/questions",
    "results/figures",
    "results/counted",
    "results/downloads",
];
const OTHER_PAGES: [&str; 11] = [
    "results/populations",
    "design",
    "plan",
    "collect",
    "recruiting",
    "records",
    "grade",
    "grade/next",
    "settled",
    "agreement",
    "judge",
];
pub const DOWNLOADS: [&str; 4] = ["export/all.xlsx", "report.html", "paper.zip", "replication.zip"];

pub async fn of_demo(grasp: &Grasp) -> Figures {
    let server = grasp.serve();
    let mut figures = Figures::new();
    for path in RESULTS_PAGES.into_iter().chain(OTHER_PAGES) {
        // Signing in is a write, so no page gains from what the server kept for the one before.
        let mut researcher = Browser::signed_in(&server, "admin").await;
        for asking in ["first", "again"] {
            let asked = Instant::now();
            let page = researcher.get(&format!("/studies/demo/{path}")).await;
            assert_eq!(page.status, 200, "{path}");
            figures.push((format!("{path}, {asking}, seconds"), asked.elapsed().as_secs_f64()));
        }
    }
    figures.push(("server's peak memory, MB".into(), server.process.peak_mb().unwrap()));
    figures
}

pub async fn of_a_class(grasp: Grasp) -> Figures {
    of_demo(&filled(grasp, 900)).await
}

/// Of 30 respondents each, at five levels.
pub async fn populations(grasp: &Grasp) -> Figures {
    let row = |index: usize| {
        let (respondent, level) = (index / 5, index % 5 + 1);
        let score = (index * index / 7 + respondent / 100) % 3;
        format!("r{respondent},simulated {},{level},q{level},{score}\n", respondent % 100)
    };
    let table = "respondent,population,level,question,score\n".to_owned()
        + &String::from_iter((0..15_000).map(row));
    std::fs::write(grasp.folder().join("in.csv"), table).unwrap();
    grasp.ok("import many in.csv --create");
    let (seconds, peak) = timed(grasp, "export many --table comparisons").await;
    vec![("seconds".into(), seconds), ("peak memory, MB".into(), peak)]
}
