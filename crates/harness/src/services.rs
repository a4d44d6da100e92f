//! A PostgreSQL and an nginx of one's own, on loopback, from Debian's packages.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::{Process, Server};

/// With its default settings, so its commits are durable.
pub struct Postgres {
    folder: TempDir,
    port: u16,
}

pub struct Nginx {
    pub url: String,
    _process: Process,
    _folder: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let postgres = Self { folder: TempDir::new().unwrap(), port: free_port() };
        if is_root() {
            succeed(Command::new("chown").arg("postgres").arg(postgres.folder.path()));
        }
        succeed(postgres.tool("initdb").args([
            "-D",
            "data",
            "-U",
            "grasp",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]));
        postgres.resume();
        postgres
    }

    /// Creates an empty one, and gives its URL.
    pub fn database(&self, name: &str) -> String {
        succeed(self.tool("createdb").args([
            "-h",
            "127.0.0.1",
            "-U",
            "grasp",
            "-p",
            &self.port.to_string(),
            name,
        ]));
        format!("postgres://grasp@127.0.0.1:{}/{name}", self.port)
    }

    /// Creates a role that owns nothing, and gives its name.
    pub fn guest(&self) -> &'static str {
        succeed(self.tool("createuser").args([
            "-h",
            "127.0.0.1",
            "-U",
            "grasp",
            "-p",
            &self.port.to_string(),
            "guest",
        ]));
        "guest"
    }

    /// To each of its processes, such as `STOP`.
    pub fn signal(&self, name: &str) {
        let line = format!(
            "p=$(head -n 1 data/postmaster.pid); kill -{name} $p; kill -{name} $(cat /proc/$p/task/$p/children); true"
        );
        succeed(Command::new("sh").args(["-c", &line]).current_dir(self.folder.path()));
    }

    /// As if it had crashed.
    pub fn halt(&self) {
        succeed(&mut self.halting());
    }

    pub fn resume(&self) {
        let options = format!("-h 127.0.0.1 -p {} -k ''", self.port);
        succeed(
            self.tool("pg_ctl").args(["start", "-w", "-D", "data", "-l", "log", "-o", &options]),
        );
    }

    fn halting(&self) -> Command {
        let mut command = self.tool("pg_ctl");
        command.args(["stop", "-w", "-D", "data", "-m", "immediate"]);
        command
    }

    fn tool(&self, name: &str) -> Command {
        let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let installed = versions
            .map(|version| version.path().join("bin"))
            .filter(|folder| folder.join("initdb").exists())
            .max();
        let program: PathBuf = installed.unwrap_or_default().join(name);
        // PostgreSQL refuses to run as root.
        let mut command = Command::new(if is_root() { "runuser".into() } else { program.clone() });
        if is_root() {
            command.args(["-u", "postgres", "--"]).arg(program);
        }
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.halting().output();
    }
}

impl Nginx {
    /// Each request goes to the next server in turn.
    pub fn before(servers: &[&Server]) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        const ADDRESS: &str = "127.0.0.1:3000";
        let mut shipped = include_str!("../../../deploy/nginx.conf").lines();
        let line = shipped.find(|line| line.contains(ADDRESS)).unwrap();
        let upstream = servers
            .iter()
            .map(|server| line.replace(ADDRESS, server.url.trim_start_matches("http://")));
        let paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"));
        let settings = format!(
            "daemon off; master_process off; pid pid; events {{ worker_connections 4096; }}
             http {{ access_log off; client_max_body_size 201m; proxy_request_buffering off; proxy_http_version 1.1; {} upstream grasp {{ {} }}
                     server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://grasp; proxy_set_header Host $http_host; }} }} }}",
            paths.concat(),
            upstream.collect::<String>()
        );
        std::fs::write(folder.path().join("nginx.conf"), settings).unwrap();
        let program =
            Some("/usr/sbin/nginx").filter(|path| PathBuf::from(path).exists()).unwrap_or("nginx");
        let started = Command::new(program)
            .args(["-e", "log", "-c", "nginx.conf", "-p"])
            .arg(folder.path())
            .spawn();
        let mut process = Process(started.expect("nginx is installed"));
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(process.0.try_wait().unwrap().is_none(), "nginx stopped");
            std::thread::sleep(Duration::from_millis(20));
        }
        Self { url: format!("http://127.0.0.1:{port}"), _process: process, _folder: folder }
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().unwrap().stdout == b"0\n"
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
