//! `grasp-bench`: an exam day's work against a release build, over HTTP on loopback. All of it is
//! simulated, and each part ends by checking that what was acknowledged is stored.

mod busy;
mod checkers;
mod large_edits;
mod pages;
mod researchers;
mod students;

use std::cell::Cell;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use harness::{Grasp, Postgres};

/// Measures the `grasp` beside this program, or the one in GRASP_BINARY. It needs Linux
#[derive(Parser)]
#[command(name = "grasp-bench")]
struct Options {
    /// [default: all]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// How often each part is run
    #[arg(long, value_name = "N", default_value_t = 3)]
    rounds: usize,
    /// Start a PostgreSQL on this machine, and use it in place of SQLite
    #[arg(long)]
    postgres: bool,
    /// Measure the checkers instead, on the labelled answers in this folder
    #[arg(long, value_name = "FOLDER")]
    checkers: Option<std::path::PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// 500 students take the whole quiz at once
    Class,
    /// 5,000 students each save every five seconds
    Autosave,
    /// 1,000 model sessions of five turns
    Sessions,
    /// 1,000 students save while each heavy action runs in turn
    Busy,
    /// Each staff page, for 900 respondents
    Pages,
    /// Each staff page, for 100,000 respondents
    Results,
    /// The table of comparisons for 100 populations
    Populations,
    /// 50,000 and 500,000 answers go in and out
    Transfer,
}

/// Each has a name that gives its unit.
type Figures = Vec<(String, f64)>;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let Options { parts, rounds, postgres, checkers } = Options::parse();
    if let Some(folder) = checkers {
        return checkers::measure(&folder);
    }
    assert!(
        rlimit::increase_nofile_limit(16_384).unwrap() > 5100,
        "allow more open files, with ulimit -n"
    );
    let (postgres, databases) = (postgres.then(Postgres::start), Cell::new(0));
    let fresh = || match &postgres {
        Some(postgres) => Grasp::on(
            postgres.database(&format!("bench{}", databases.replace(databases.get() + 1))),
        ),
        None => Grasp::new(),
    };
    println!(
        "Simulated load, on {} cores. Median (lowest to highest) of {rounds}.",
        std::thread::available_parallelism().unwrap()
    );
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        let about = part.to_possible_value().unwrap();
        println!("\n{}: {}", about.get_name(), about.get_help().unwrap());
        let mut measured = Vec::new();
        let mut filled = None;
        for _ in 0..rounds {
            measured.push(match part {
                Part::Class => students::class(&fresh()).await,
                Part::Autosave => students::autosave(&fresh()).await,
                Part::Sessions => researchers::sessions(&fresh()).await,
                Part::Busy => busy::busy(&fresh()).await,
                Part::Pages => pages::of_a_class(fresh()).await,
                Part::Results => {
                    pages::of_demo(
                        filled.get_or_insert_with(|| researchers::filled(fresh(), 100_000)),
                    )
                    .await
                }
                Part::Populations => pages::populations(&fresh()).await,
                Part::Transfer => researchers::transfer(&fresh).await,
            });
        }
        report(&measured);
    }
}

fn report(rounds: &[Figures]) {
    for (index, (name, _)) in rounds.first().into_iter().flatten().enumerate() {
        let mut values: Vec<f64> = rounds.iter().map(|figures| figures[index].1).collect();
        values.sort_by(f64::total_cmp);
        let median = (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0;
        let places = if median.fract() == 0.0 || median >= 100.0 {
            0
        } else if median >= 10.0 {
            1
        } else {
            2
        };
        println!(
            "  {name:<52}{median:>8.places$}  ({:.places$} to {:.places$})",
            values[0],
            values[values.len() - 1]
        );
    }
}

/// In milliseconds.
fn percentile(mut waits: Vec<Duration>, share: f64) -> f64 {
    waits.sort();
    let rank = (share * waits.len() as f64).ceil() as usize;
    waits.get(rank.saturating_sub(1)).map_or(f64::NAN, |wait| wait.as_secs_f64() * 1000.0)
}
