//! Drives the built program as its users do: by command line and over HTTP, on loopback only.
//! Whatever a test or the benchmark does not expect is a panic.

mod browser;
mod grasp;
mod model;
mod process;
mod researcher;
mod services;
mod student;

pub use browser::{Browser, Method, Page};
pub use grasp::{Grasp, PASSWORD, Server};
pub use model::Model;
pub use process::Process;
pub use services::{Nginx, Postgres};
pub use student::Student;

pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    for _ in 0..1200 {
        if holds().await {
            return;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    panic!("it never happened");
}

/// A table of five scored answers for each simulated respondent, as `grasp import --create` takes it.
pub fn long_table(answers: usize) -> String {
    let row = |index: usize| {
        let (respondent, level) = (index / 5, index % 5 + 1);
        let text = "Divide and keep the remainder; then repeat. ".repeat(3);
        format!(
            "r{respondent},simulated {},{level},q{level},{index} {text},{}\n",
            respondent % 4,
            index * 7 % 3
        )
    };
    ["respondent,population,level,question,answer,score\n".to_owned()]
        .into_iter()
        .chain((0..answers).map(row))
        .collect()
}
