//! The program, run as its users run it.

mod files;
mod serving;
mod training;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const SMALL: &str = "--embedding 6 --encoder 12 --decoder 10 --longest-answer 3 --batch 32";

fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_grasp-seq2seq"));
    command.current_dir(folder).args(["--threads", "2"]).args(words.split_whitespace());
    command
}

/// All that it wrote, as an error if it failed.
fn run(folder: &TempDir, words: &str) -> Result<String, String> {
    let output = command(folder.path(), words).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!text.contains("panicked"), "{text}");
    if output.status.success() { Ok(text) } else { Err(text) }
}

fn eval(folder: &TempDir, words: &str) -> Value {
    serde_json::from_str(&run(folder, &format!("eval --json {words}")).unwrap()).unwrap()
}

/// With `train.txt` and `check.txt`, whose answer is the last digit: a toy task.
fn folder_with_pairs() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, numbers) in [("train.txt", 0..128), ("check.txt", 128..148)] {
        let pairs = numbers.map(|number| format!("0*{number} + {0}\n{0}\n", number % 4));
        std::fs::write(folder.path().join(name), pairs.collect::<String>()).unwrap();
    }
    folder
}

fn train(folder: &TempDir, words: &str) -> Result<String, String> {
    run(folder, &format!("train train.txt --validation check.txt {SMALL} {words}"))
}
