//! `tests`: any function, tried on the author's cases. The expected values never enter the sandbox.

mod comparing;
mod names;
mod native;

pub use comparing::is_same;
pub(super) use native::program as native_program;

use regex::RegexSet;
use serde::Deserialize;
use serde_json::Value;

use super::blocks::{self, Parts};
use super::functions::{Code, Function};
use super::harness::Target;
use super::trial::{self, Case, Symptom, TrialOutcome};
use super::{Judged, excerpt, mending, programs, remarks};
use crate::checkers::{Checked, Finding, Runner, Setting};
use crate::reading::Needs;
use crate::{Error, Item, Result, ensure};

const MOST_CASES: usize = 500;
const MOST_VERSIONS: usize = 3;

#[derive(Deserialize)]
pub struct TestsParams {
    pub function: String,
    cases: Vec<WrittenCase>,
    /// Names that the code may not use, such as `sorted` or `Arrays.sort`.
    #[serde(default)]
    forbidden: Vec<String>,
    /// Code that matches none of these patterns may use another method, and so goes to a person.
    #[serde(default)]
    telltales: Vec<String>,
    #[serde(default)]
    known_errors: Vec<KnownError>,
    /// The reference answer, whose words count as known in comments.
    #[serde(default)]
    vocabulary: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCase {
    args: Vec<Value>,
    expect: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownError {
    /// A minor one earns the middle score, and any other the lowest.
    #[serde(default)]
    minor: bool,
    reason: String,
    /// A value for each case.
    gives: Vec<Value>,
}

impl TestsParams {
    pub fn cases(&self) -> Result<Vec<Case>> {
        ensure((1..=MOST_CASES).contains(&self.cases.len()), || {
            format!("`cases` needs from 1 to {MOST_CASES} cases")
        })?;
        ensure(self.cases.iter().all(|case| case.args.len() == self.cases[0].args.len()), || {
            "all `cases` need the same number of `args`".into()
        })?;
        ensure(
            self.known_errors.iter().all(|error| error.gives.len() == self.cases.len()),
            || "each of the `known_errors` needs a value in `gives` for each of the `cases`".into(),
        )?;
        let case = |WrittenCase { args, expect }: &WrittenCase| {
            let written = Vec::from_iter(args.iter().map(Value::to_string)).join(", ");
            let label = format!("{}({})", self.function, excerpt(&written));
            Case { arguments: args.clone().into(), expected: expect.clone(), label }
        };
        Ok(self.cases.iter().map(case).collect())
    }

    /// The error that gives just these values.
    fn known_error(&self, values: &[Value]) -> Option<&KnownError> {
        self.known_errors.iter().find(|error| {
            let is_each_same = values
                .iter()
                .zip(&error.gives)
                .all(|(own, other)| is_same(own, other) == Some(true));
            is_each_same && values.len() == error.gives.len()
        })
    }

    /// The function of that name, however it is cased, or else the only one that no other calls.
    fn entries<'a>(&self, code: &'a Code) -> Vec<&'a Function<'a>> {
        let bare = |name: &str| name.replace('_', "").to_lowercase();
        let is_inner = |inner: &Function| {
            code.functions.iter().any(|outer| outer.body.contains(&inner.position))
        };
        let outer = Vec::from_iter(
            code.functions.iter().filter(|function| function.name != "main" && !is_inner(function)),
        );
        let named = Vec::from_iter(
            outer.iter().copied().filter(|function| bare(function.name) == bare(&self.function)),
        );
        let is_called = |callee: &Function| {
            outer.iter().any(|caller| caller.name != callee.name && code.calls(caller, callee.name))
        };
        let mut roots =
            Vec::from_iter(outer.iter().copied().filter(|function| !is_called(function)));
        roots.retain(|function| function.parameters.len() >= self.cases[0].args.len());
        if named.is_empty() && roots.len() == 1 { roots } else { named }
    }
}

pub fn check_tests(params: &TestsParams, answer: &str, setting: Setting<'_>) -> Result<Checked> {
    let (cases, telltales) = (params.cases()?, params.telltales()?);
    let parts = match blocks::split(answer) {
        Ok(parts) => parts,
        Err(reason) => return Ok(Checked::unread_for(reason)),
    };
    if parts.blocks.is_empty() && parts.spans().next().is_none() {
        let reading = crate::reading::Reading::new(crate::reading::lex(answer));
        return Ok(Checked::without_result(
            reading,
            &format!("it should define `{}`", params.function),
        ));
    }
    let finding =
        judge(params, &cases, &telltales, &parts, setting).unwrap_or_else(Finding::undecided);
    let known = format!("{}\n{}", setting.prompt, params.vocabulary);
    Ok(remarks::beside_any_code(finding, answer, &parts, &known))
}

fn judge(
    params: &TestsParams,
    cases: &[Case],
    telltales: &RegexSet,
    parts: &Parts,
    setting: Setting<'_>,
) -> Judged {
    let sources = programs::sources(parts);
    let codes =
        Vec::from_iter(sources.iter().map(|source| Code::read(&source.text, source.language)));
    let versions = codes.iter().filter_map(|code| Some((code, *params.entries(code).first()?)));
    let versions = Vec::from_iter(versions);
    match versions.len() {
        0 => {
            return Err(format!(
                "no function `{}` in Python, JavaScript, C, C++ or Java was found",
                params.function
            ));
        }
        1..=MOST_VERSIONS => {}
        _ => return Err("there are too many versions to check".into()),
    }
    let is_alone = parts.blocks.len() == 1;
    for (code, entry) in versions {
        if let Some(name) = params.offence(code) {
            return Err(format!("it uses `{name}`, which the question may forbid"));
        }
        let lacks_telltales = !telltales.is_empty() && !telltales.is_match(&params.outline(code));
        let failure = match run(code, entry, cases, setting.runner)? {
            TrialOutcome::Untested(reason) => return Err(reason),
            TrialOutcome::Failed(failure) => failure,
            TrialOutcome::Right if lacks_telltales => {
                return Ok(Finding::hint(
                    2,
                    format!("right on all {} tests, but it may use another method", cases.len()),
                ));
            }
            TrialOutcome::Right => continue,
        };
        if let Some(error) = params.known_error(&failure.values) {
            let is_sure = is_alone && !(error.minor && lacks_telltales);
            let finding =
                Finding::proved(Needs::Everything, error.minor.into(), excerpt(&error.reason));
            return Ok(finding.only_if(is_sure));
        }
        // Another type of value, or a guess at how to call it, may be only a misunderstanding.
        let is_proved = failure.symptom == Symptom::WrongValue
            && failure.passed > 0
            && !native::is_guesswork(code, entry);
        return Ok(match setting.is_right_or_wrong {
            true => {
                Finding::proved(Needs::Everything, 0, failure.reason).only_if(is_proved && is_alone)
            }
            false if failure.passed == 0 => Finding::undecided(failure.reason),
            false => Finding::hint(1, failure.reason),
        });
    }
    Ok(Finding::proved(Needs::Everything, 2, format!("right on all {} tests", cases.len())))
}

/// Semicolons that are missing are a slip that the rubric passes over, if the code is then right.
fn run(code: &Code, entry: &Function, cases: &[Case], runner: &dyn Runner) -> Judged<TrialOutcome> {
    let outcome = trial::run(code, Target::Typed(entry), cases, runner)?;
    let Some(source) =
        mending::semicolons(code).filter(|_| matches!(outcome, TrialOutcome::Untested(_)))
    else {
        return Ok(outcome);
    };
    let mended = Code::read(&source, code.language);
    let Some(entry) = mended.functions.iter().find(|function| function.name == entry.name) else {
        return Ok(outcome);
    };
    let again = trial::run(&mended, Target::Typed(entry), cases, runner)?;
    Ok(if again == TrialOutcome::Right { again } else { outcome })
}

/// An error if the reference answer has the function, and that fails a case.
pub fn check_reference(item: &Item, runner: &dyn Runner) -> Result<()> {
    let params =
        TestsParams::deserialize(&item.params).map_err(|error| Error::new(error.to_string()))?;
    params.telltales()?;
    let (cases, parts) = (params.cases()?, blocks::split(&item.reference).unwrap_or_default());
    for source in programs::sources(&parts) {
        let code = Code::read(&source.text, source.language);
        let Some(entry) = code.functions.iter().find(|function| function.name == params.function)
        else {
            continue;
        };
        if let Ok(TrialOutcome::Failed(failure)) = run(&code, entry, &cases, runner) {
            return Err(Error::new(format!(
                "the reference answer must pass the tests, but {}",
                failure.reason
            )));
        }
    }
    Ok(())
}
