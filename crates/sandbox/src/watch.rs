//! Feeds a confined program, collects what it writes, and ends it at the first limit that it passes.

use std::io::{self, Read, Write};
use std::process::Child;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use quiz::checkers::Ending;

use crate::usage::{self, Usage};

pub const MEMORY: u64 = 512 * 1024 * 1024;
pub const PROCESSES: u64 = 64;
pub const RUNNING: Limits = Limits { time: Duration::from_secs(5), output: 1024 * 1024 };
pub const COMPILING: Limits = Limits { time: Duration::from_secs(20), output: 16 * 1024 * 1024 };

const POLL: Duration = Duration::from_millis(4);
const POLLS_PER_MEASUREMENT: u32 = 10;
/// By the clock. A run that has not had its time by then is given up, with no verdict.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Limits {
    time: Duration,
    output: usize,
}

pub struct Outcome {
    pub ending: Ending,
    pub output: Vec<u8>,
    pub errors: String,
}

pub fn watch(mut child: Child, input: &[u8], limits: &Limits) -> io::Result<Outcome> {
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::Error::other("the sandbox has no pipes"));
    };
    let written = AtomicUsize::new(0);
    thread::scope(|scope| {
        // A program need not read its input, so a broken pipe is no fault.
        scope.spawn(move || stdin.write_all(input).ok());
        let output = scope.spawn(|| collect(stdout, &written, limits.output));
        let errors = scope.spawn(|| collect(stderr, &written, limits.output));
        let ending = wait(&mut child, &written, limits);
        // Ending bubblewrap ends everything inside it, which closes the pipes.
        child.kill()?;
        child.wait()?;
        let (output, errors) =
            (output.join().unwrap_or_default(), errors.join().unwrap_or_default());
        let ending = if written.load(Ordering::Relaxed) > limits.output {
            Ending::TooMuchOutput
        } else {
            ending?
        };
        Ok(Outcome { ending, output, errors: String::from_utf8_lossy(&errors).into_owned() })
    })
}

fn collect(mut pipe: impl Read, written: &AtomicUsize, limit: usize) -> Vec<u8> {
    let (mut bytes, mut buffer) = (Vec::new(), [0; 8192]);
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        if written.fetch_add(length, Ordering::Relaxed) + length > limit {
            break;
        }
        bytes.extend_from_slice(&buffer[..length]);
    }
    bytes
}

fn wait(child: &mut Child, written: &AtomicUsize, limits: &Limits) -> io::Result<Ending> {
    let started = Instant::now();
    let mut slept = Duration::ZERO;
    loop {
        for _ in 0..POLLS_PER_MEASUREMENT {
            if let Some(status) = child.try_wait()? {
                return Ok(if status.success() { Ending::Succeeded } else { Ending::Crashed });
            }
            thread::sleep(POLL);
        }
        if written.load(Ordering::Relaxed) > limits.output {
            return Ok(Ending::TooMuchOutput);
        }
        let usage = usage::of_tree(child.id());
        if usage.is_asleep {
            // Not the clock's time, which would charge the program for this thread's delays.
            slept += POLL * POLLS_PER_MEASUREMENT;
        }
        if let Some(ending) = limit_passed(&usage, slept, limits.time) {
            return Ok(ending);
        }
        if started.elapsed() >= PATIENCE {
            return Err(io::Error::other("the server was too busy to give the program its time"));
        }
    }
}

/// Waiting for a turn is not counted, so that a busy server does not make a right answer look slow.
fn limit_passed(usage: &Usage, slept: Duration, time: Duration) -> Option<Ending> {
    if usage.threads >= PROCESSES {
        Some(Ending::TooManyProcesses)
    } else if usage.memory > MEMORY {
        Some(Ending::OutOfMemory)
    } else {
        (usage.processor_time + slept >= time).then_some(Ending::OutOfTime)
    }
}
