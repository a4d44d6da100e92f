//! Finds, when a study is read, every fault that would otherwise surface in front of a class.

use std::collections::BTreeSet;

use crate::checkers::{Checker, Setting};
use crate::locate::Located;
use crate::parameters::{self, Faults};
use crate::{
    BackgroundKind, Conditions, Definition, ExclusionTest, Item, Level, Question, Result,
    ResultKind, Rubric, Score, Slot, ensure, listed,
};

/// How many seeds a question's own parameters are tried with.
const TRIAL_SEEDS: u64 = 40;
const LARGEST_FIXED_SET: u32 = 100_000;

/// Conditions, background questions and axes become export columns beside these.
const RESERVED_COLUMNS: &str = "\
    alpha_interval alpha_ordinal analysed answer answer_id certain ci_high ci_low comment \
    consent_version consented contrast detectable difference exact excluded exclusion_reason failed family \
    feedback finished form form_set grade_id grader hedges_g hypothesis judged kappa kind level \
    mean method n n_a n_b not_asked not_reached note old_rubric p p_holm p_welch paired \
    population population_a population_b problem prompt provisional question replay_of respondent rubric_version \
    run same_questions sample score score_source se seed self_rating shared side_a side_b simulated skipped \
    source started state study_version superseded tags time ungraded unit";

pub fn check(study: &Definition) -> Result<()> {
    check_ids("study name", "name", [&study.name])?;
    check_ids("question", "questions", study.questions.iter().map(|question| &question.id))?;
    check_ids("form", "forms", study.forms.iter().map(|form| &form.id))?;
    check_ids("tag", "tags", study.tags.iter().map(|tag| &tag.id))?;
    check_columns("conditions", study.conditions.keys())?;
    check_columns(
        "background",
        study.conditions.keys().chain(study.background.iter().map(|question| &question.id)),
    )?;
    check_levels(study)?;
    for (name, rubric) in &study.rubrics {
        check_rubric(study, name, rubric).at(&["rubrics", name])?;
    }
    check_background(study)?;
    check_ids("data set", "data", study.data.keys())?;
    crate::data::check(study)?;
    for question in &study.questions {
        check_question(study, question)?;
    }
    ensure((Score::from(0)..=Score::from(1)).contains(&study.audit_share), || {
        "`audit_share` must be from 0 to 1".into()
    })
    .at(&["audit_share"])?;
    check_forms(study)?;
    check_ids(
        "hypothesis",
        "hypotheses",
        study.hypotheses.iter().map(|hypothesis| &hypothesis.id),
    )?;
    check_ids("chart", "charts", study.charts.iter().map(|chart| &chart.id))?;
    crate::charts::check(study)?;
    crate::analysis::check(study)?;
    check_self_rating(study)
}

fn check_ids<'a>(kind: &str, list: &str, ids: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = BTreeSet::new();
    for id in ids {
        let plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        ensure(plain && (1..=64).contains(&id.len()), || {
            format!("the {kind} `{id}` must be 1 to 64 letters, digits, `-` or `_`")
        })
        .at(&[list, id])?;
        ensure(seen.insert(id), || format!("the {kind} `{id}` is defined twice; rename one"))
            .at(&[list, id])?;
    }
    Ok(())
}

fn check_columns<'a>(list: &str, names: impl Iterator<Item = &'a String> + Clone) -> Result<()> {
    check_ids("name", list, names.clone())?;
    for name in names {
        ensure(RESERVED_COLUMNS.split_whitespace().all(|column| column != name), || {
            format!("`{name}` is already a column of the exported tables; choose another name")
        })
        .at(&[list, name])?;
    }
    Ok(())
}

/// Levels may come from someone's table, so their ids are free text.
fn check_levels(study: &Definition) -> Result<()> {
    let mut seen = BTreeSet::new();
    for Level { id, .. } in &study.levels {
        ensure((1..=64).contains(&id.chars().count()) && !id.contains(char::is_control), || {
            format!("the level `{id}` must be 1 to 64 characters, on one line")
        })
        .at(&["levels", id])?;
        ensure(seen.insert(id), || format!("the level `{id}` is defined twice; rename one"))
            .at(&["levels", id])?;
    }
    let pools = study.levels.iter().filter_map(|level| Level::pool_of(&level.id));
    for pool in pools.chain([Level::ALL]) {
        ensure(study.level(pool).is_none(), || {
            format!("the level `{pool}` clashes with the pooled level of that name; rename it")
        })
        .at(&["levels", pool])?;
    }
    Ok(())
}

fn check_rubric(study: &Definition, name: &str, rubric: &Rubric) -> Result<()> {
    let (low, high) = rubric.range();
    ensure(low < high, || format!("the rubric `{name}` needs at least two different scores"))?;
    let (study_low, study_high) = study.score_range();
    ensure((low, high) == (study_low, study_high), || {
        format!(
            "the rubric `{name}` runs from {low} to {high} but another from {study_low} to \
             {study_high}; levels are pooled, so all rubrics need the same range"
        )
    })?;
    if let Rubric::Axes(axes) = rubric {
        check_columns("", axes.iter().map(|axis| &axis.id))
            .map_err(|error| crate::Error::new(error.message))?;
        ensure(axes.iter().all(|axis| axis.weight > Score::from(0)), || {
            format!("every axis of the rubric `{name}` needs a weight above 0")
        })?;
    }
    Ok(())
}

fn check_background(study: &Definition) -> Result<()> {
    for question in &study.background {
        let (id, is_choice) = (&question.id, question.kind == BackgroundKind::Choice);
        ensure(is_choice != question.choices.is_empty(), || {
            format!("background `{id}`: `choices` goes with kind = \"choice\", and only with it")
        })
        .and(ensure(is_choice || !question.sets_population, || {
            format!("background `{id}`: only a choice can set the population")
        }))
        .at(&["background", id])?;
    }
    ensure(study.background.iter().filter(|question| question.sets_population).count() <= 1, || {
        "only one background question can set the population".into()
    })
    .at(&["background"])
}

fn check_scoring(study: &Definition, question: &Question) -> Result<()> {
    let Question { id, level, rubric, .. } = question;
    if !question.scored {
        let is_bare = level.is_empty() && rubric.is_empty() && question.checker.is_none();
        let is_required = study.questions.iter().any(|other| other.requires.as_ref() == Some(id));
        return ensure(is_bare && !question.drawings && question.requires.is_none() && !is_required, || {
            format!("question `{id}` is not scored, so it has no level, rubric, checker, drawings or part in `requires`")
        })
        .at(&["questions", id, "scored"]);
    }
    ensure(!level.is_empty() && !rubric.is_empty(), || {
        format!("question `{id}` needs a `level` and a `rubric`, or else `scored = false`")
    })
    .at(&["questions", id])?;
    ensure(study.level(level).is_some(), || {
        let known = listed(study.levels.iter().map(|level| &level.id));
        format!("question `{id}`: there is no level `{level}`; add it, or use one of: {known}")
    })
    .at(&["questions", id, "level"])?;
    ensure(study.rubrics.contains_key(rubric), || {
        let known = listed(study.rubrics.keys());
        format!("question `{id}`: there is no rubric `{rubric}`; add it, or use one of: {known}")
    })
    .at(&["questions", id, "rubric"])
}

fn check_question(study: &Definition, question: &Question) -> Result<()> {
    let id = &question.id;
    check_scoring(study, question)?;
    ensure(question.fixed.is_none_or(|size| (1..=LARGEST_FIXED_SET).contains(&size)), || {
        format!("question `{id}`: `fixed` is from 1 to {LARGEST_FIXED_SET}")
    })
    .at(&["questions", id, "fixed"])?;
    crate::script::check_question(study, question)?;
    let has_parameters = !question.parameters.trim().is_empty();
    let drawn = (0..if has_parameters { TRIAL_SEEDS } else { 1 }).map(|seed| {
        parameters::draw(&question.parameters, seed, Faults::Report)
            .map_err(|error| error.within(format_args!("question `{id}`: parameters")))
            .at(&["questions", id, "parameters"])?;
        study.example(question, &question.with, seed)
    });
    for item in drawn.chain(study.scripted_items(question)) {
        let item = item?;
        ensure(!item.prompt.is_empty(), || {
            format!("question `{id}`: its prompt is empty; write the question")
        })
        .at(&["questions", id, "prompt"])?;
        check_choices(&item).at(&["questions", id, "result"])?;
        check_checker(study, question, &item)?;
    }
    study.check_rows(question).at(&["questions", id, "data"])?;
    ensure(question.result.is_none() || question.input == crate::Input::Text, || {
        format!("question `{id}`: code has no `result`; remove one of the two")
    })
    .and(match (question.result, &question.checker) {
        (_, Some(checker)) if ["key", "script"].contains(&checker.as_str()) => Ok(()),
        (Some(kind), Some(checker)) => ensure(kind.checkers().contains(&checker.as_str()), || {
            let (word, suited) = (kind.word(), listed(kind.checkers().iter().chain(&["key"])));
            format!("question `{id}`: `{checker}` cannot read a result of the kind `{word}`; that suits: {suited}")
        }),
        _ => Ok(()),
    })
    .at(&["questions", id, "result"])?;
    Ok(())
}

impl Definition {
    /// Whether each row of its data set makes a sound item, where it asks them as they are.
    pub fn check_rows(&self, question: &Question) -> Result<()> {
        let rows = if question.has_plain_rows() { self.rows_of(question)? } else { &[] };
        for (place, row) in (0..).zip(rows) {
            let item = self.problem(question, place);
            let checked = item
                .and_then(|item| check_choices(&item).and(check_checker(self, question, &item)));
            checked
                .map_err(|error| error.within(format_args!("the row “{:.60}”", row.question)))?;
        }
        Ok(())
    }
}

fn check_choices(Item { question, choices, result, .. }: &Item) -> Result<()> {
    let fault =
        |problem: String| Err(crate::Error::new(format!("question `{question}`: {problem}")));
    if !result.is_some_and(ResultKind::is_choice) {
        return match choices.is_empty() {
            true => Ok(()),
            false => fault("`choices` go only with result = \"choice\" or \"choices\"".into()),
        };
    }
    if choices.len() < 2 {
        return fault("a choice needs two or more `choices`".into());
    }
    for (place, choice) in choices.iter().enumerate() {
        if choice.is_empty() || choice.trim() != choice || choice.contains('\n') {
            return fault(format!(
                "the option `{choice:.60}` must be one line, with no space at its ends"
            ));
        }
        if choices[..place].contains(choice) {
            return fault(format!(
                "the option `{choice:.60}` is there twice; they must be all different"
            ));
        }
        if *result == Some(ResultKind::Choices) && choice.contains(';') {
            return fault(format!(
                "semicolons stand between chosen options, so take that out of `{choice:.60}`"
            ));
        }
    }
    Ok(())
}

fn check_checker(study: &Definition, question: &Question, item: &Item) -> Result<()> {
    let Some(checker) = &item.checker else { return Ok(()) };
    ensure(study.rubrics[&item.rubric].is_scale(), || {
        "a checker needs a rubric that is a scale, and not one with axes".into()
    })
    .and(ensure(item.result.is_some() || !["key", "script"].contains(&checker.as_str()), || {
        format!("the checker `{checker}` needs a `result` to read")
    }))
    .and(ensure(checker != "script" || item.params.contains_key("script"), || {
        "the checker `script` needs a script with `check(values, result)`".into()
    }))
    .and_then(|()| {
        Checker::new(checker, &item.params, &question.params)?.check("", Setting::BARE).map(drop)
    })
    .map_err(|error| error.within(format_args!("question `{}`", item.question)))
    .at(&["questions", &item.question, "checker"])
}

fn check_order(study: &Definition, form: &crate::Form) -> Result<()> {
    let count = form.questions.len();
    ensure(form.no_return_after.iter().all(|end| (1..count).contains(&(*end as usize))), || {
        format!("it has {count} questions, so a section can end only after one before the last")
    })?;
    let ids = form.questions.iter().flat_map(Slot::question_ids);
    let mut questions = ids.filter_map(|id| study.question(id).ok());
    ensure(!form.shuffle || questions.all(|question| question.requires.is_none()), || {
        "one of its questions requires an earlier one, so it cannot be shuffled".into()
    })
}

fn check_forms(study: &Definition) -> Result<()> {
    if study.asks_nothing() {
        return Ok(());
    }
    study
        .forms_matching(&study.default_forms, &Conditions::new())
        .map_err(|error| error.within("default_forms"))
        .at(&["default_forms"])?;
    study
        .forms_matching(study.model_forms(), &Conditions::new())
        .map_err(|error| error.within("model_forms"))
        .at(&["model_forms"])?;
    for form in &study.forms {
        let check_form = || {
            ensure(!form.questions.is_empty(), || "it has no questions; add one".into())?;
            check_order(study, form)?;
            study.check_conditions(&form.conditions).at(&[
                "forms",
                &form.written_as,
                "conditions",
            ])?;
            for id in form.questions.iter().chain(&form.worked).flat_map(Slot::question_ids) {
                study.question(id).at(&["forms", &form.written_as, "questions"])?;
            }
            study
                .system_prompt_for(&form.conditions)
                .map_err(|error| error.within("system_prompt"))
                .at(&["system_prompt"])?;
            // The questions are sound by themselves, so what fails now is the form's own setting.
            let drawn =
                study.draw_whole(form, 0).map_err(|error| crate::Error::new(error.message))?;
            let is_scored = |id: &String| study.question(id).is_ok_and(|question| question.scored);
            ensure(
                form.questions.iter().any(|slot| slot.question_ids().iter().all(is_scored)),
                || "it needs a question that is scored".into(),
            )?;
            drawn
                .items
                .iter()
                .try_for_each(|item| check_checker(study, study.question(&item.question)?, item))
        };
        check_form()
            .map_err(|error| error.within(format_args!("form `{}`", form.id)))
            .at(&["forms", &form.written_as])?;
    }
    Ok(())
}

fn check_self_rating(study: &Definition) -> Result<()> {
    for rule in &study.exclusions {
        if let Some(fault) = rule.when.fault_in(study) {
            let error = crate::Error::new(format!("the exclusion “{}”: {fault}", rule.reason));
            return Err(error).at(&["exclusions"]);
        }
    }
    let Some(rating) = &study.self_rating else {
        let uses_rating = study
            .exclusions
            .iter()
            .any(|rule| matches!(rule.when, ExclusionTest::SelfRatingAtMost(_)));
        return ensure(!uses_rating, || {
            "an exclusion uses the self-rating, but there is no [self_rating]".into()
        })
        .at(&["exclusions"]);
    };
    let check_rating = || {
        ensure(rating.steps.len() >= 2, || "it needs at least two steps".into())?;
        let values =
            study.conditions.get(&rating.condition).into_iter().flat_map(|labels| labels.keys());
        ensure(values.clone().next().is_some(), || {
            format!("there is no condition `{}`", rating.condition)
        })?;
        for value in
            values.chain(rating.reroutes.iter().flat_map(|reroute| [&reroute.from, &reroute.to]))
        {
            let conditions = Conditions::from([(rating.condition.clone(), value.clone())]);
            study.forms_matching(&study.default_forms, &conditions)?;
            study.self_rating_prompt(rating, value)?;
        }
        let chained = rating
            .reroutes
            .iter()
            .any(|first| rating.reroutes.iter().any(|next| next.from == first.to));
        ensure(!chained, || "a reroute may not lead to a value that is itself rerouted".into())
    };
    check_rating().map_err(|error| error.within("self_rating")).at(&["self_rating"])
}
