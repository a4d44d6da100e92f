//! A child process, and what Linux says of it.

use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

/// Killed without warning when dropped.
pub struct Process(pub Child);

impl Process {
    /// Such as `TERM`.
    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    /// The most that it has held in memory. `None` once it has ended.
    pub fn peak_mb(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).ok()?;
        let kilobytes: f64 =
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
        Some(kilobytes * 1024.0 / 1e6)
    }

    /// Waits for its end, and gives the last peak that was seen before it.
    pub async fn ended(&mut self) -> (ExitStatus, f64) {
        let mut peak = 0.0;
        loop {
            peak = self.peak_mb().unwrap_or(peak);
            if let Some(status) = self.0.try_wait().unwrap() {
                return (status, peak);
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
