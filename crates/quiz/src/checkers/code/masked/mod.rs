//! `masked-code`: the missing part of a given Python program.

mod candidates;
mod networks;
mod slips;
mod template;

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::functions::Code;
use super::harness::Target;
use super::indentation::Line;
use super::method::{Method, method};
use super::trial::{self, Case, Failure, TrialOutcome};
use super::{Judged, TestsParams, blocks, is_among, pairs, remarks};
use crate::checkers::{Checked, Finding, Language, Runner, Setting};
use crate::reading::Needs;
use crate::{Error, Result, ensure};
use candidates::Candidate;
use template::{Filled, Template};

const CANDIDATE_LIMIT: usize = 5;

#[derive(Deserialize)]
pub struct MaskedParams {
    program: String,
    /// The reference answer, by which most minor errors are recognised.
    missing: Option<String>,
    /// One of the built-in sets of cases, in place of the author's own.
    task: Option<Task>,
    function: Option<String>,
    cases: Option<Value>,
    forbidden: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Task {
    Gcd,
    MaxFlow,
}

impl Task {
    fn function(self) -> &'static str {
        match self {
            Self::Gcd => "gcd",
            Self::MaxFlow => "max_flow",
        }
    }

    fn cases(self) -> &'static [Case] {
        static PAIRS: LazyLock<Vec<Case>> =
            LazyLock::new(|| pairs::small().into_iter().chain(pairs::large()).collect());
        static NETWORKS: LazyLock<Vec<Case>> = LazyLock::new(networks::cases);
        match self {
            Self::Gcd => &PAIRS,
            Self::MaxFlow => &NETWORKS,
        }
    }
}

impl MaskedParams {
    fn tests(&self) -> Result<TestsParams> {
        let forbidden = self.forbidden.clone().unwrap_or(json!([]));
        let tests =
            json!({ "function": self.function, "cases": self.cases, "forbidden": forbidden });
        TestsParams::deserialize(tests).map_err(|error| {
            Error::new(format!("`masked-code` needs `function` and `cases`, or a `task` ({error})"))
        })
    }
}

pub fn check_masked(params: &MaskedParams, answer: &str, setting: Setting<'_>) -> Result<Checked> {
    let template = Template::new(&params.program)?;
    let tests = params.task.is_none().then(|| params.tests()).transpose()?;
    let own_cases = tests.as_ref().map(TestsParams::cases).transpose()?.unwrap_or_default();
    let name = params.task.map(Task::function).or(params.function.as_deref()).unwrap_or_default();
    ensure(Code::read(&params.program, Language::Python).defines(name), || {
        format!("`program` must define `{name}`")
    })?;
    let reference = params.missing.as_ref().and_then(|missing| template.fill(missing));
    let judge = MaskedExaminer {
        task: params.task,
        cases: params.task.map_or(&own_cases, |task| task.cases()),
        function: name,
        tests: tests.as_ref(),
        template,
        reference,
        runner: setting.runner,
    };
    let parts = match blocks::split(answer) {
        Ok(parts) => parts,
        Err(reason) => return Ok(Checked::unread_for(reason)),
    };
    let candidates = candidates::candidates(&parts, &judge.template);
    let finding = judge.answer(&parts, &candidates).unwrap_or_else(Finding::undecided);
    let quoted =
        candidates.iter().filter(|found| found.is_in_prose).map(|found| found.code.as_str());
    // A candidate is mended, so it may not stand in the answer letter for letter.
    let is_candidate =
        |line: &&str| quoted.clone().any(|code| code.trim() == super::mending::python(line).trim());
    let quoted = parts.prose.lines().filter(is_candidate).chain(quoted.clone());
    Ok(remarks::beside(finding, answer, &parts, &params.program, &quoted.collect::<Vec<_>>()))
}

struct MaskedExaminer<'a> {
    task: Option<Task>,
    tests: Option<&'a TestsParams>,
    function: &'a str,
    cases: &'a [Case],
    template: Template,
    reference: Option<Filled>,
    runner: &'a dyn Runner,
}

struct Tried {
    filled: Filled,
    is_in_prose: bool,
    outcome: TrialOutcome,
}

impl MaskedExaminer<'_> {
    fn answer(&self, parts: &blocks::Parts, candidates: &[Candidate]) -> Judged {
        let mut offered: Vec<(Filled, bool)> = Vec::new();
        for candidate in candidates {
            let Some(filled) = self.template.fill(&candidate.code) else { continue };
            match offered.iter_mut().find(|(known, _)| self.is_same(known, &filled)) {
                Some((known, _)) => known.is_altered |= filled.is_altered,
                None => offered.push((filled, candidate.is_in_prose)),
            }
            if offered.len() > CANDIDATE_LIMIT {
                return Err("there are too many pieces of code to tell which is meant".into());
            }
        }
        let mut tried = Vec::new();
        for (filled, is_in_prose) in offered {
            let outcome = self.run(&filled)?;
            tried.push(Tried { filled, is_in_prose, outcome });
        }
        let (right, mut others): (Vec<_>, Vec<_>) =
            tried.iter().partition(|tried| tried.outcome == TrialOutcome::Right);
        others.retain(|other| !right.iter().any(|whole| self.is_remark(other, whole)));
        others.sort_by_key(|other| matches!(other.outcome, TrialOutcome::Untested(_)));
        if right.is_empty() && self.is_right_when_joined(parts)? {
            return Ok(Finding::hint(2, "right on all tests, if its pieces are joined in order"));
        }
        let is_alone =
            others.len() == 1 && parts.spans().count() <= usize::from(parts.blocks.is_empty());
        Ok(match (right.is_empty(), others.first().map(|other| (other, &other.outcome))) {
            (true, Some((other, TrialOutcome::Failed(failure)))) => {
                self.failed(other, failure, is_alone)?
            }
            (true, Some((_, TrialOutcome::Untested(reason)))) => Finding::undecided(reason),
            (true, _) => Finding::undecided("no code for the gap was found"),
            (
                false,
                Some((
                    _,
                    TrialOutcome::Failed(Failure { reason, .. }) | TrialOutcome::Untested(reason),
                )),
            ) => Finding::hint(1, format!("one piece of code is right, but not another: {reason}")),
            (false, _) => {
                let passes = format!("right on all {} tests", self.cases.len());
                match right.iter().find_map(|tried| self.doubt(tried)) {
                    Some(doubt) => Finding::hint(2, format!("{passes}, but {doubt}")),
                    None => Finding::proved(
                        Needs::Everything,
                        2,
                        format!("the completed program is {passes}"),
                    ),
                }
            }
        })
    }

    fn is_right_when_joined(&self, parts: &blocks::Parts) -> Judged<bool> {
        match candidates::joined(parts).and_then(|code| self.template.fill(&code)) {
            Some(filled) => Ok(self.run(&filled)? == TrialOutcome::Right),
            None => Ok(false),
        }
    }

    fn is_same(&self, first: &Filled, second: &Filled) -> bool {
        let outline = |line: &Line| (line.level, line.key.clone());
        first.lines.iter().map(outline).eq(second.lines.iter().map(outline))
    }

    fn run(&self, filled: &Filled) -> Judged<TrialOutcome> {
        let code = Code::read(&filled.source, Language::Python);
        let name = self.function;
        match code.functions.iter().find(|function| function.name == name) {
            Some(entry) if self.task.is_none() => {
                trial::run(&code, Target::Typed(entry), self.cases, self.runner)
            }
            Some(entry) => trial::run(&code, Target::Function(entry), self.cases, self.runner),
            None => Ok(TrialOutcome::Untested(format!("the code leaves no function `{name}`"))),
        }
    }

    /// An explanation states identities and quotes parts of the answer, which do not work alone.
    fn is_remark(&self, piece: &Tried, whole: &Tried) -> bool {
        if piece.is_in_prose && matches!(piece.outcome, TrialOutcome::Untested(_)) {
            return true;
        }
        let lead = self.template.lead();
        let is_within = |line: &Line| {
            let key = line.key.strip_prefix(lead).unwrap_or(&line.key);
            let mut known = whole.filled.lines.iter().chain(self.template.lines());
            known.any(|other| other.key.contains(key))
        };
        let is_fragment = piece.is_in_prose || piece.filled.lines.len() < whole.filled.lines.len();
        is_fragment && piece.filled.lines.iter().all(is_within)
    }

    /// Why a grader might not give 2 for code that passes.
    fn doubt(&self, tried: &Tried) -> Option<String> {
        let uses = |list: &str| {
            let mut words = tried.filled.lines.iter().flat_map(|line| line.key.split(' '));
            words.find(|word| is_among(word, list)).map(|word| format!("it uses `{word}`"))
        };
        if tried.filled.is_altered {
            return Some("the program was changed outside the gap".into());
        }
        if self.task != Some(Task::Gcd) {
            let gap =
                Vec::from_iter(tried.filled.lines.iter().map(|line| line.key.as_str())).join("\n");
            let offence =
                self.tests.and_then(|tests| tests.offence(&Code::read(&gap, Language::Python)));
            let offence = offence.map(|name| format!("it uses `{name}`"));
            return offence.or_else(|| uses("import __import__ exec eval globals open"));
        }
        let code = Code::read(&tried.filled.source, Language::Python);
        match method(&code, code.functions.iter().find(|function| function.name == "gcd")) {
            // In `this or that`, Python never tries the second.
            Method::Euclid => uses("or"),
            Method::Unclear(obstacle) => Some(format!("it {obstacle}")),
            _ => Some("it is not Euclid's algorithm".into()),
        }
    }

    fn failed(&self, tried: &Tried, failure: &Failure, is_alone: bool) -> Judged {
        let reason = &failure.reason;
        Ok(match self.slip(&tried.filled.lines)? {
            Some(slip) => {
                let is_proved =
                    is_alone && !tried.filled.is_altered && failure.symptom.proves_error();
                Finding::proved(Needs::Everything, 1, format!("{slip}: {reason}"))
                    .only_if(is_proved)
            }
            // Code that fails the simplest case may be a slip away from right, or nowhere near.
            None if failure.passed == 0 => Finding::undecided(reason),
            // The last case is a large one, on which a right program may only be slow.
            None if failure.passed + 1 == self.cases.len() => {
                Finding::undecided(format!("right on every other test, but {reason}"))
            }
            None => Finding::hint(1, reason),
        })
    }

    fn slip(&self, lines: &[Line]) -> Judged<Option<&'static str>> {
        let Some(task) = self.task else { return Ok(None) };
        let repaired = slips::with_reverse_edge(lines).and_then(|code| self.template.fill(&code));
        if let Some(repaired) = repaired
            && self.run(&repaired)? == TrialOutcome::Right
        {
            return Ok(Some("the reverse edge is not updated"));
        }
        let reference = self.reference.as_ref();
        Ok(reference.and_then(|reference| slips::slip(task, &reference.lines, lines)))
    }
}
