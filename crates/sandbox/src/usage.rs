//! What a process and all its descendants are using, read from `/proc`. The kernel's own limits
//! apply to each process apart, so only the sum shows a program that spreads itself out.

use std::collections::HashMap;
use std::fs;
use std::time::Duration;

/// Linux reports times to programs in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Usage {
    pub processor_time: Duration,
    pub memory: u64,
    pub threads: u64,
    /// There are processes, and none is running or waiting for the processor or the disk.
    pub is_asleep: bool,
}

struct Process {
    id: u32,
    ticks: u32,
    threads: u64,
}

pub fn of_tree(root: u32) -> Usage {
    let mut children = HashMap::<u32, Vec<Process>>::new();
    let ids = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    for (parent, process) in ids.filter_map(read_process) {
        children.entry(parent).or_default().push(process);
    }
    let mut waiting = children.remove(&root).unwrap_or_default();
    let mut usage = Usage { is_asleep: !waiting.is_empty(), ..Usage::default() };
    while let Some(process) = waiting.pop() {
        usage.processor_time += TICK * process.ticks;
        usage.is_asleep = usage.is_asleep && !statuses(process.id).any(|status| is_awake(&status));
        usage.threads += process.threads;
        usage.memory += memory(process.id);
        waiting.extend(children.remove(&process.id).unwrap_or_default());
    }
    usage
}

/// The process, after its parent's id.
fn read_process(id: u32) -> Option<(u32, Process)> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    // A program chooses its own name, which comes first and may hold any byte.
    let stat = String::from_utf8_lossy(&stat);
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let ticks = fields
        .get(11..15)?
        .iter()
        .filter_map(|ticks| ticks.parse::<u32>().ok())
        .fold(0, u32::saturating_add);
    Some((
        fields.get(1)?.parse().ok()?,
        Process { id, ticks, threads: fields.get(17)?.parse().ok()? },
    ))
}

/// Leaves out mapped libraries, which are the system's. Once a main thread has ended only the
/// other threads report memory, and they all report the same.
fn memory(id: u32) -> u64 {
    let mut reports = statuses(id).map(|status| {
        let own = status.lines().filter(|line| {
            ["RssAnon:", "RssShmem:", "VmSwap:", "VmPTE:"].iter().any(|name| line.starts_with(name))
        });
        own.filter_map(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok()).sum::<u64>()
            * 1024
    });
    reports.find(|bytes| *bytes > 0).unwrap_or(0)
}

fn is_awake(status: &str) -> bool {
    status.lines().any(|line| line.starts_with("State:\tR") || line.starts_with("State:\tD"))
}

/// One for each thread.
fn statuses(id: u32) -> impl Iterator<Item = String> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    threads
        .filter_map(|thread| fs::read(thread.path().join("status")).ok())
        .map(|status| String::from_utf8_lossy(&status).into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sandbox_that_is_starting_or_ending_is_not_asleep() {
        assert!(!super::of_tree(u32::MAX).is_asleep);
    }
}
