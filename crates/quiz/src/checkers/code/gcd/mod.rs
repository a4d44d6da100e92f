//! `gcd-code`: a whole program, in any of five languages.

mod repairs;

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Parts;
use super::functions::{Code, Function};
use super::harness::Target;
use super::method::{Method, method};
use super::trial::{self, Case, Failure, Symptom, TrialOutcome};
use super::{Judged, blocks, mending, pairs, pattern, programs, remarks};
use crate::checkers::{Checked, Finding, Language, Runner, Setting};
use crate::reading::Needs;

/// With one of these, the code may refuse a zero on purpose, which a grader may accept.
const GUARDS: [&str; 3] = ["assert", "raise", "throw"];
const VERSION_LIMIT: usize = 3;
const REPAIR_LIMIT: usize = 2;

pub fn check_gcd(answer: &str, setting: Setting<'_>) -> Checked {
    match blocks::split(answer) {
        Ok(parts) => {
            let finding = judge(&parts, setting.runner).unwrap_or_else(Finding::undecided);
            remarks::beside(finding, answer, &parts, "", &[])
        }
        Err(reason) => Checked::unread_for(reason),
    }
}

fn judge(parts: &Parts, runner: &dyn Runner) -> Judged {
    static READS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b(input|stdin|scanf|cin|System\.in|readFileSync|readline|prompt)\b")
    });
    let sources = programs::sources(parts);
    let codes: Vec<_> =
        sources.iter().map(|source| Code::read(&source.text, source.language)).collect();
    let mut versions: Vec<_> = (codes.iter())
        .flat_map(|code| code.entries().into_iter().map(move |entry| (code, Some(entry))))
        .collect();
    if versions.is_empty() {
        let scripts = codes.iter().filter(|code| READS.is_match(code.source));
        versions = scripts.map(|code| (code, None)).collect();
    }
    let is_alone = parts.blocks.len() <= 1
        && matches!(versions[..], [(code, entry)] if entry.is_none_or(|entry| uses_all(code, entry)));
    let judge = GcdExaminer { runner, is_alone };
    match (&versions[..], codes.first()) {
        ([], None) => Err("no code in Python, JavaScript, C, C++ or Java was found".into()),
        ([], Some(code)) => judge.without_inputs(code),
        (&[(code, entry)], _) => judge.version(code, entry),
        _ if versions.len() > VERSION_LIMIT => Err("there are too many versions to check".into()),
        _ => {
            let findings = versions.iter().map(|&(code, entry)| judge.version(code, entry));
            Ok(combine(findings.collect::<Judged<_>>()?))
        }
    }
}

/// Another function could be the one that was meant, with this one as its helper.
fn uses_all(code: &Code, entry: &Function) -> bool {
    let reached = code.reached_from(entry);
    let is_reached = |name| reached.iter().any(|function| function.name == name);
    code.functions.iter().all(|function| function.name == "main" || is_reached(function.name))
}

fn combine(findings: Vec<Finding>) -> Finding {
    let count = findings.len();
    match findings.into_iter().enumerate().find(|(_, finding)| finding.proof.is_none()) {
        None => Finding::proved(
            Needs::Everything,
            2,
            format!("all {count} versions are Euclid's algorithm, and right"),
        ),
        Some((index, finding)) => Finding {
            reason: format!("version {} of {count}: {}", index + 1, finding.reason),
            ..finding
        },
    }
}

struct GcdExaminer<'a> {
    runner: &'a dyn Runner,
    /// Nothing else in the answer could make up for this code's faults.
    is_alone: bool,
}

impl GcdExaminer<'_> {
    fn version(&self, code: &Code, entry: Option<&Function>) -> Judged {
        let method = method(code, entry);
        let mut cases = pairs::small();
        let small = cases.len();
        if method != Method::TrialDivision {
            cases.extend(pairs::large());
        }
        let positive = cases.len();
        cases.extend(pairs::with_zero());
        let outcome = match entry {
            Some(entry) => trial::run(code, Target::Function(entry), &cases, self.runner)?,
            None => self.run_script(code, &cases)?,
        };
        let failure = match outcome {
            TrialOutcome::Untested(reason) => {
                return Ok(self
                    .with_semicolons(code, entry)?
                    .unwrap_or(Finding::undecided(reason)));
            }
            TrialOutcome::Right => return Ok(self.right(method, cases.len())),
            TrialOutcome::Failed(failure) => failure,
        };
        let reason = &failure.reason;
        let is_at_zero = (positive..cases.len()).contains(&failure.passed);
        Ok(match (method, entry) {
            (Method::TrialDivision, _) => Finding::hint(0, format!("trial division, and {reason}")),
            (Method::Formula, Some(_)) if failure.symptom == Symptom::WrongValue => {
                let reason = format!("one expression with no loop or recursion: {reason}");
                self.below_full(0, reason)
            }
            _ if failure.passed == cases.len() => {
                Finding::hint(2, format!("the function is right, but {reason}"))
            }
            (method, _) if is_at_zero => {
                let is_proved = method == Method::Euclid
                    && entry.is_some()
                    && failure.symptom.proves_error()
                    && !GUARDS.iter().any(|guard| code.source.contains(guard));
                self.below_full(1, format!("right on positive inputs, but {reason}"))
                    .only_if(is_proved)
            }
            // This may be an overflow, or trial division in disguise.
            _ if failure.passed >= small => {
                Finding::undecided(format!("right on small inputs, but {reason}"))
            }
            (Method::Euclid, Some(entry)) => self.repair(code, entry, &cases, &failure)?,
            (_, None) if failure.symptom == Symptom::WrongValue => {
                Finding::undecided(format!("going by the last number printed, {reason}"))
            }
            (Method::Euclid, None) => Finding::hint(1, reason),
            _ => Finding::undecided(reason),
        })
    }

    /// Where the semicolons go is a guess, so only a right program is certain.
    fn with_semicolons(&self, code: &Code, entry: Option<&Function>) -> Judged<Option<Finding>> {
        let Some(source) = mending::semicolons(code) else { return Ok(None) };
        let mended = Code::read(&source, code.language);
        if mending::semicolons(&mended).is_some() {
            return Ok(None);
        }
        let mut namesakes = code.functions.iter().zip(&mended.functions);
        let entry =
            entry.and_then(|entry| namesakes.find(|(old, _)| old.position == entry.position));
        let finding = self.version(&mended, entry.map(|(_, new)| new))?;
        Ok(finding.score.map(|score| Finding {
            proof: finding.proof.filter(|_| score == 2),
            reason: format!("with its missing semicolons supplied: {}", finding.reason),
            ..finding
        }))
    }

    fn right(&self, method: Method, count: usize) -> Finding {
        let right = format!("right on all {count} inputs");
        match method {
            Method::Euclid => Finding::proved(
                Needs::Everything,
                2,
                format!("Euclid's algorithm, {right}, zero and large ones too"),
            ),
            Method::Library(name) => {
                let reason =
                    format!("it relies on the library (`{name}`), with no steps of its own");
                self.below_full(0, reason)
            }
            Method::TrialDivision => Finding::hint(0, format!("{right}, but by trial division")),
            Method::Formula => {
                Finding::undecided(format!("{right}, but with no loop or recursion"))
            }
            Method::Unclear(obstacle) => {
                Finding::undecided(format!("{right}, but look at how: it {obstacle}"))
            }
        }
    }

    fn repair(&self, code: &Code, entry: &Function, cases: &[Case], failure: &Failure) -> Judged {
        let repairs = match failure.symptom {
            _ if !self.is_alone => Vec::new(),
            Symptom::WrongValue => repairs::of_returns(code, entry),
            Symptom::Fault => repairs::of_calls(code, entry),
            Symptom::OtherType | Symptom::UnknownName | Symptom::Stopped => Vec::new(),
        };
        for repair in repairs.iter().take(REPAIR_LIMIT) {
            // The repair keeps the function's name and class, which are all that the harness needs.
            let repaired = Code::read(&repair.source, code.language);
            if trial::run(&repaired, Target::Function(entry), cases, self.runner)?
                == TrialOutcome::Right
            {
                let reason = format!("{}; it is right with {}", failure.reason, repair.description);
                return Ok(self.below_full(1, reason));
            }
        }
        Ok(Finding::hint(1, &failure.reason))
    }

    /// A script may want its two numbers on one line or on two.
    fn run_script(&self, code: &Code, cases: &[Case]) -> Judged<TrialOutcome> {
        let run = |separator| trial::run(code, Target::Script(separator), cases, self.runner);
        let on_one_line = run(" ")?;
        let reads_lines = !matches!(code.language, Language::C | Language::Cpp);
        if reads_lines && matches!(on_one_line, TrialOutcome::Failed(Failure { passed: 0, .. })) {
            let on_two_lines = run("\n")?;
            let misread = |outcome: &TrialOutcome| match outcome {
                TrialOutcome::Failed(failure) => failure.reason.contains("ValueError"),
                _ => false,
            };
            if !misread(&on_two_lines) {
                return Ok(on_two_lines);
            }
        }
        Ok(on_one_line)
    }

    /// Code that takes no two numbers cannot be tested, but one run shows whether it ends.
    fn without_inputs(&self, code: &Code) -> Judged {
        const PROBLEM: &str = "there is no function of two numbers, and no input is read";
        let case = Case { label: "the code".into(), ..pairs::small().swap_remove(0) };
        Err(match trial::run(code, Target::Script(" "), &[case], self.runner)? {
            TrialOutcome::Untested(reason) => reason,
            TrialOutcome::Failed(Failure {
                symptom: Symptom::Fault | Symptom::UnknownName | Symptom::Stopped,
                reason,
                ..
            }) => {
                format!("{reason}; {PROBLEM}")
            }
            _ => PROBLEM.into(),
        })
    }

    fn below_full(&self, score: i64, reason: String) -> Finding {
        Finding::proved(Needs::Everything, score, reason).only_if(self.is_alone)
    }
}
