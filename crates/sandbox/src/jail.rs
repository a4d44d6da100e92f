//! What a confined program can see and do.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use command_fds::{CommandFdExt, FdMapping};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::watch::{MEMORY, PROCESSES};

const NOBODY: u32 = 65_534;
const SCRATCH_BYTES: u64 = 32 * 1024 * 1024;
const FILTER_FD: i32 = 3;
const SYSTEM: [&str; 7] =
    ["/usr", "/bin", "/lib", "/lib64", "/lib32", "/etc/alternatives", "/etc/ld.so.cache"];

pub fn spawn(script: &str, hidden: &[PathBuf]) -> io::Result<Child> {
    let mut command = Command::new(find_bubblewrap()?);
    command.env_clear().current_dir("/");
    command.args([
        "--unshare-all",
        "--unshare-user",
        "--disable-userns",
        "--die-with-parent",
        "--new-session",
    ]);
    command.args([
        "--cap-drop",
        "ALL",
        "--hostname",
        "sandbox",
        "--seccomp",
        &FILTER_FD.to_string(),
    ]);
    // Debian keeps Java's settings apart from the rest of it.
    let java = fs::read_dir("/etc")?
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("java"));
    for path in SYSTEM.iter().map(PathBuf::from).chain(java.map(|entry| entry.path())) {
        match fs::read_link(&path) {
            Ok(target) => command.arg("--symlink").args([&target, &path]),
            Err(_) => command.arg("--ro-bind-try").args([&path, &path]),
        };
    }
    for path in hidden.iter().filter_map(|path| path.canonicalize().ok()) {
        if SYSTEM.iter().any(|visible| path.starts_with(visible)) {
            command.arg("--tmpfs").arg(&path).arg("--remount-ro").arg(&path);
        }
    }
    command.args(["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]);
    command.args([
        "--size",
        &SCRATCH_BYTES.to_string(),
        "--tmpfs",
        "/tmp",
        "--chdir",
        "/tmp",
        "--remount-ro",
        "/",
    ]);
    command.args([
        "--setenv",
        "PATH",
        "/usr/local/bin:/usr/bin:/bin",
        "--setenv",
        "LC_ALL",
        "C.UTF-8",
    ]);
    // Set inside, the limit on processes counts this sandbox's alone.
    command.args([
        "prlimit",
        &format!("--nproc={PROCESSES}"),
        &format!("--data={MEMORY}"),
        "--nofile=128",
        "--core=0",
    ]);
    command.args(["nice", "-n", "10", "sh", "-c", script]);
    // The kernel exempts root from that limit.
    if Path::new("/proc/self").metadata()?.uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }

    let (filter, mut writer) = io::pipe()?;
    writer.write_all(&system_call_filter().map_err(io::Error::other)?)?;
    drop(writer);
    command
        .fd_mappings(vec![FdMapping { parent_fd: filter.into(), child_fd: FILTER_FD }])
        .map_err(io::Error::other)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

/// The child gets no environment, so it cannot search the path itself.
fn find_bubblewrap() -> io::Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_else(|| "/usr/bin".into());
    env::split_paths(&folders)
        .map(|folder| folder.join("bwrap"))
        .find(|path| path.is_file())
        .ok_or_else(|| io::Error::other("not found"))
}

/// Refuses sockets, the calls that hold memory where no limit counts it, and parts of the kernel
/// that no answer needs.
fn system_call_filter() -> Result<Vec<u8>, seccompiler::BackendError> {
    let refused = [
        libc::SYS_socket,
        libc::SYS_memfd_create,
        libc::SYS_memfd_secret,
        libc::SYS_shmget,
        libc::SYS_msgget,
        libc::SYS_semget,
        libc::SYS_mq_open,
        libc::SYS_io_uring_setup,
        libc::SYS_add_key,
        libc::SYS_keyctl,
        libc::SYS_request_key,
        libc::SYS_ptrace,
        libc::SYS_bpf,
        libc::SYS_perf_event_open,
        libc::SYS_userfaultfd,
    ];
    // x86-64 can also take each call under a second number, with this bit set.
    let numbers = refused.into_iter().flat_map(|call| [call, call | 0x4000_0000]);
    let rules: BTreeMap<i64, _> = numbers.map(|call| (call as _, Vec::new())).collect();
    let refuse = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    let program = BpfProgram::try_from(SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        refuse,
        env::consts::ARCH.try_into()?,
    )?)?;
    Ok(program
        .iter()
        .flat_map(|step| {
            [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
        })
        .collect())
}
