//! Runs respondents' programs under bubblewrap. Where that is missing, nothing runs at all.

#[cfg_attr(not(target_os = "linux"), path = "no_jail.rs")]
mod jail;
mod places;
mod toolchain;
mod usage;
mod watch;

use std::path::PathBuf;
use std::sync::OnceLock;

use quiz::checkers::{Ending, Execution, Language, Program, Runner};

use toolchain::{TOOLCHAINS, Toolchain};
use watch::{COMPILING, Limits, Outcome, RUNNING};

pub struct Sandbox {
    hidden: Vec<PathBuf>,
    /// Set once the toolchain at that position has run a program properly.
    proven: [OnceLock<()>; TOOLCHAINS.len()],
}

/// Whether one part of the sandbox works, and if not what to install.
pub struct Finding {
    pub part: &'static str,
    pub problem: Option<String>,
}

impl Sandbox {
    /// Each toolchain is probed when it is first needed, or by `findings`.
    pub fn probe() -> Self {
        Self::hiding(Vec::new())
    }

    /// Programs see only the system's own folders. Should one of `hidden` lie within those, it is
    /// covered over.
    pub fn hiding(mut hidden: Vec<PathBuf>) -> Self {
        hidden.extend(std::env::home_dir());
        Self { hidden, proven: Default::default() }
    }

    /// Tries bubblewrap and then each toolchain. What has worked once is not tried again.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = vec![Finding { part: "Sandbox", problem: self.prove_jail().err() }];
        if findings[0].problem.is_none() {
            let finding = |toolchain: &Toolchain| Finding {
                part: toolchain.name,
                problem: self.proven(toolchain.language).err(),
            };
            findings.extend(TOOLCHAINS.iter().map(finding));
        }
        findings
    }

    /// Quick, where the toolchains take seconds.
    pub fn prove_jail(&self) -> Result<(), String> {
        let cause = match self.confined("true", b"", b"", &RUNNING) {
            Ok(Outcome { ending: Ending::Succeeded, .. }) => return Ok(()),
            Ok(outcome) => outcome.errors,
            Err(cause) => cause,
        };
        Err(format!(
            "code is not run, because the sandbox does not work here ({}); install bubblewrap 0.8 \
             or later on Linux, and allow user namespaces; on Ubuntu 24.04 or later, load deploy/apparmor-bwrap",
            cause.trim()
        ))
    }

    /// A broken toolchain would make every answer look wrong, so each must first pass a test.
    fn proven(&self, language: Language) -> Result<&'static Toolchain, String> {
        let (toolchain, proof) = TOOLCHAINS
            .iter()
            .zip(&self.proven)
            .find(|(toolchain, _)| toolchain.language == language)
            .ok_or("unknown language")?;
        if proof.get().is_none() {
            self.prove_jail()?;
            if self.execute(toolchain, toolchain.prints_42, "")?.output.trim() != "42" {
                return Err(format!(
                    "{} does not run on this server; install {} under /usr",
                    toolchain.name, toolchain.package
                ));
            }
            proof.get_or_init(|| ());
        }
        Ok(toolchain)
    }

    fn execute(
        &self,
        toolchain: &Toolchain,
        source: &str,
        input: &str,
    ) -> Result<Execution, String> {
        let mut program = source.as_bytes().to_vec();
        if let Some(compile) = toolchain.compile {
            let Outcome { ending, output, errors } =
                self.confined(compile, &program, b"", &COMPILING)?;
            if ending != Ending::Succeeded {
                let errors = match ending {
                    Ending::Crashed => errors,
                    _ => "error: the compiler passed the limit on time, memory or output".into(),
                };
                return Ok(Execution {
                    ending: Ending::DidNotCompile,
                    output: String::new(),
                    errors,
                });
            }
            program = output;
        }
        let Outcome { ending, output, errors } =
            self.confined(toolchain.run, &program, input.as_bytes(), &RUNNING)?;
        let ending =
            if ending == Ending::Crashed { toolchain::cause_of_crash(&errors) } else { ending };
        Ok(Execution { ending, output: String::from_utf8_lossy(&output).into_owned(), errors })
    }

    /// Runs `script` with `file` at `./main`. The file arrives ahead of the input, through the
    /// same pipe, so nothing of an answer touches the host's disk.
    fn confined(
        &self,
        script: &str,
        file: &[u8],
        input: &[u8],
        limits: &Limits,
    ) -> Result<Outcome, String> {
        let script = format!("head -c {} > main && {script}", file.len());
        let _place = places::take();
        let child =
            jail::spawn(&script, &self.hidden).map_err(|cause| format!("bwrap: {cause}"))?;
        let outcome = watch::watch(child, &[file, input].concat(), limits)
            .map_err(|cause| cause.to_string())?;
        if outcome.ending == Ending::Crashed && outcome.errors.starts_with("bwrap:") {
            return Err(outcome
                .errors
                .lines()
                .next()
                .unwrap_or_default()
                .chars()
                .take(200)
                .collect());
        }
        Ok(outcome)
    }
}

impl Runner for Sandbox {
    fn run(&self, program: &Program) -> Result<Execution, String> {
        self.execute(self.proven(program.language)?, &program.source, &program.input)
    }
}
