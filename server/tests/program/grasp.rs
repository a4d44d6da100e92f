//! Runs the `grasp` binary on a data folder of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Respond, ResponseTemplate};

pub const PASSWORD: &str = "correct horse";

pub struct Grasp(tempfile::TempDir);

/// Killed without warning when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub url: String,
    /// All that it has printed.
    pub log: Arc<Mutex<String>>,
    _process: Process,
}

impl Grasp {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// `line` is split at spaces. The developer's own keys and databases stay out of reach.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_grasp"));
        let is_own = |name: &str| {
            ["GRASP_", "OPENAI_", "ANTHROPIC_", "AZURE_", "OPENROUTER_"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_own)) {
            command.env_remove(name);
        }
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
        serde_json::from_str(&self.ok(&format!("export algorithms --table {table} --format json")))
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
        let log = Arc::new(Mutex::new(String::new()));
        let written = log.clone();
        std::thread::spawn(move || {
            for line in lines {
                eprintln!("{line}");
                *written.lock().unwrap() += &line;
            }
        });
        let url = first.split([' ', ',']).find(|word| word.starts_with("http://")).expect(&first);
        Server { url: url.to_owned(), log, _process: process }
    }
}

pub fn reply(content: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(
        json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}),
    )
}

pub async fn model(responder: impl Respond + 'static) -> MockServer {
    let server = MockServer::start().await;
    Mock::given(any()).respond_with(responder).mount(&server).await;
    server
}

pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    for _ in 0..1200 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("it never happened");
}
