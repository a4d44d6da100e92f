//! Runs the `grasp` binary on a data folder of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::Process;

pub const PASSWORD: &str = "correct horse";

pub struct Grasp {
    folder: tempfile::TempDir,
    /// In place of SQLite.
    pub database_url: Option<String>,
    /// A line of shell to run before each command, such as `ulimit -d 500000`.
    pub preamble: Option<String>,
}

pub struct Server {
    pub url: String,
    /// All that it has printed.
    pub log: Arc<Mutex<String>>,
    pub process: Process,
}

/// `GRASP_BINARY`, or else the one that was built with this test or benchmark.
fn binary() -> PathBuf {
    let built = || {
        let own = std::env::current_exe().unwrap();
        let folder = own.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).unwrap();
        folder.join("grasp").with_extension(std::env::consts::EXE_EXTENSION)
    };
    let path = std::env::var_os("GRASP_BINARY").map_or_else(built, PathBuf::from);
    path.canonicalize().unwrap_or_else(|_| panic!("{} is missing; build it first", path.display()))
}

impl Default for Grasp {
    fn default() -> Self {
        Self::new()
    }
}

impl Grasp {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), database_url: None, preamble: None }
    }

    pub fn on(database_url: String) -> Self {
        Self { database_url: Some(database_url), ..Self::new() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// `line` is split at spaces. The developer's own keys and databases stay out of reach.
    pub fn command(&self, line: &str) -> Command {
        let mut command =
            Command::new(if self.preamble.is_some() { "sh".into() } else { binary() });
        if let Some(preamble) = &self.preamble {
            command.args(["-c", &format!("{preamble} && exec \"$0\" \"$@\"")]).arg(binary());
        }
        let is_own = |name: &str| {
            ["GRASP_", "OPENAI_", "ANTHROPIC_", "AZURE_", "OPENROUTER_"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_own)) {
            command.env_remove(name);
        }
        command.envs(self.database_url.iter().map(|url| ("GRASP_DATABASE_URL", url)));
        command.args(line.split_whitespace()).current_dir(self.folder());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn output(&self, line: &str) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        // Only the `user` commands read this, so the others may have closed the pipe.
        let _ = writeln!(child.stdin.take().unwrap(), "{PASSWORD}");
        child.wait_with_output().unwrap()
    }

    /// Standard output of a command that must succeed.
    pub fn ok(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Standard error of a command that must fail.
    pub fn fails(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(!output.status.success() && output.stdout.is_empty(), "{line}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Every byte in the data folder.
    pub fn stored(&self) -> String {
        let files = std::fs::read_dir(self.folder().join("grasp-data")).unwrap();
        files
            .map(|file| {
                String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned()
            })
            .collect()
    }

    pub fn table(&self, table: &str) -> Vec<Value> {
        self.table_of("algorithms", table)
    }

    pub fn table_of(&self, study: &str, table: &str) -> Vec<Value> {
        serde_json::from_str(&self.ok(&format!("export {study} --table {table} --format json")))
            .unwrap()
    }

    pub fn serve(&self) -> Server {
        self.serve_with("")
    }

    pub fn serve_with(&self, options: &str) -> Server {
        let mut process =
            Process(self.command(&format!("serve --addr 127.0.0.1:0 {options}")).spawn().unwrap());
        let mut lines =
            BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = lines.next().unwrap();
        let log = Arc::new(Mutex::new(format!("{first}\n")));
        let written = log.clone();
        std::thread::spawn(move || {
            for line in lines {
                if line.contains("panicked") {
                    eprintln!("{line}");
                }
                *written.lock().unwrap() += &(line + "\n");
            }
        });
        let url =
            first.split([' ', ',', '"']).find(|word| word.starts_with("http://")).expect(&first);
        Server { url: url.to_owned(), log, process }
    }
}
