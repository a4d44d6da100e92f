//! A paragraph for a paper, from what was done in this study.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quiz::Level;

use super::wording::{counted, listed};
use super::{Interval, Results};
use crate::access::Permit;
use crate::judging::{self, Judging};
use crate::model::{RespondentKind, RunId};
use crate::providers::Route;
use crate::records::{AttemptRecord, Exclusion};
use crate::runs::{self, Calls, Run};
use crate::time::Millis;
use crate::{Result, time};

impl Results {
    pub async fn methods(self: &Arc<Self>, permit: &Permit) -> Result<String> {
        let mut runs = Vec::new();
        for run in runs::list(permit).await?.into_iter().rev().filter(|run| !run.is_set_aside) {
            runs.push((runs::calls(&permit.engine, &run).await?, run));
        }
        let judgings = judging::list(permit).await?;
        self.compute(move |results| {
            let parts = [
                results.of_respondents(),
                results.of_runs(&runs),
                results.of_scoring(),
                results.of_the_judge(&judgings),
                results.of_analysis(),
            ];
            let caveats = results.caveats().replace("† ", "");
            format!("{} {caveats}", parts.concat().join(" ")).trim().to_owned()
        })
        .await
    }

    fn counted_attempts(&self) -> impl Iterator<Item = &AttemptRecord> {
        self.attempts.iter().filter(|attempt| self.counting.includes(attempt))
    }

    fn of_respondents(&self) -> Vec<String> {
        let size = |member: &super::Member| {
            let count = self
                .headcounts
                .iter()
                .find(|count| count.population.as_ref() == Some(&member.name))?;
            let size =
                self.size_by_wave(&member.name).unwrap_or_else(|| count.analysed.to_string());
            (count.analysed > 0).then(|| format!("{} (n = {size})", member.label))
        };
        let sizes = Vec::from_iter(self.roster.iter().filter_map(size));
        let mut sentences = vec![match sizes.is_empty() {
            true => "No respondent has a score yet.".to_owned(),
            false => format!("We analysed {}.", listed(&sizes)),
        }];
        sentences.extend((self.waves.len() > 1).then(|| {
            "Each wave was analysed apart, and changes between waves on the same people. The counts that follow are of attempts.".to_owned()
        }));
        // Someone who never saw a question falls under a rule too, but was not kept out by it.
        let (started, absent): (Vec<_>, Vec<_>) =
            self.attempts.iter().partition(|one| !one.answers.is_empty());
        let unscored = self.counted_attempts().filter(|attempt| {
            !attempt.answers.is_empty()
                && attempt.answers.iter().all(|answer| self.counting.score(answer).is_none())
        });
        let (waiting, unscored): (Vec<_>, Vec<_>) =
            unscored.partition(|attempt| attempt.answers.iter().any(|answer| answer.is_ungraded()));
        for (count, fate) in [
            (absent.len(), "consented but never reached a question"),
            (waiting.len(), "await grading"),
            (unscored.len(), "had no answer with a score"),
            (self.study.withdrawn as usize, "withdrew, and had their answers erased"),
            (self.study.erased as usize, "had their data erased by the researchers"),
            (self.set_aside, "came in runs or imports that were set aside"),
        ] {
            sentences.extend((count > 0).then(|| format!("Another {count} {fate}.")));
        }
        let mut causes = BTreeMap::<String, BTreeMap<&str, usize>>::new();
        for attempt in started.into_iter().filter(|_| !self.view.with_excluded) {
            let cause = match &attempt.exclusion {
                None => continue,
                Some(Exclusion::Rule(rule)) => {
                    format!("The rule “{}”", self.study.definition.exclusions[*rule].reason)
                }
                Some(_)
                    if attempt.kind == RespondentKind::Imported
                        && attempt.excluded_by.is_none() =>
                {
                    "A mark in the imported table".to_owned()
                }
                Some(Exclusion::ByHand(_)) => "A researcher’s decision".to_owned(),
            };
            let population =
                attempt.shown_as.as_deref().map_or("no population", |name| self.label(name));
            *causes.entry(cause).or_default().entry(population).or_default() += 1;
        }
        for (cause, counts) in causes.into_iter().rev() {
            let parts =
                Vec::from_iter(counts.iter().map(|(name, count)| format!("{count} of {name}")));
            sentences.push(format!("{cause} excluded {}.", listed(&parts)));
        }
        sentences
    }

    fn of_runs(&self, runs: &[(Calls, Run)]) -> Vec<String> {
        let mut sessions = BTreeMap::<RunId, usize>::new();
        for run in self.counted_attempts().filter_map(|attempt| attempt.run_id) {
            *sessions.entry(run).or_default() += 1;
        }
        let of_run = |(calls, Run { id, plan, notice, created_at, .. }): &(Calls, Run)| {
            let sessions = counted(*sessions.get(id)?, "session");
            let named = match &calls.models[..] {
                [] => "did not name its model".to_owned(),
                names => format!(
                    "named it {}",
                    listed(&Vec::from_iter(names.iter().map(|name| format!("“{name}”"))))
                ),
            };
            let dates =
                dates(calls.first.unwrap_or(*created_at), calls.last.unwrap_or(*created_at));
            // The rest of a notice is advice.
            let notice = notice
                .iter()
                .flat_map(|all| all.lines())
                .filter_map(|notice| notice.split_inclusive(". ").next());
            Some(format!(
                "For {}, {sessions} of “{}” took {} {dates}, with {}; {} {named}.{}",
                self.label(&plan.population),
                plan.settings.model,
                self.questions_of(plan),
                settings_of(calls.sent.as_ref().unwrap_or(&plan.settings), plan.samples),
                host_of(&plan.route),
                String::from_iter(notice.map(|sentence| format!(" {}", sentence.trim()))),
            ))
        };
        runs.iter().filter_map(of_run).collect()
    }

    fn questions_of(&self, plan: &runs::Plan) -> String {
        let mut text = match &plan.replay {
            Some(people) => format!("the items of {people}"),
            None => format!("the form set {}", plan.forms),
        };
        let mut terms =
            Vec::from_iter(plan.conditions.iter().map(|(name, value)| format!("{name} = {value}")));
        terms.extend(plan.repeats.map(|times| format!("each question {}", counted(times, "time"))));
        terms.extend(plan.pictures.then(|| "with figures as pictures".to_owned()));
        let definition = &self.study.definition;
        if definition.paired_conditions && plan.conditions.len() < definition.conditions.len() {
            terms.push("the same items in each condition".to_owned());
        }
        if !terms.is_empty() {
            text += &format!(" ({})", terms.join(", "));
        }
        text
    }

    fn of_the_judge(&self, judgings: &[Judging]) -> Vec<String> {
        let is_counted = self.total(|tally| tally.judged) > 0;
        let own =
            judgings.iter().filter(|one| is_counted && one.model == self.judge() && one.graded > 0);
        let own = Vec::from_iter(own);
        let sentence = own.last().zip(own.first()).map(|(first, last)| {
            format!(
                "The judge was “{}”, asked through {} {}. It was given the question, the rubric, the reference answer and the answer.",
                first.model,
                host_of(&last.route),
                dates(first.created_at, last.created_at)
            )
        });
        Vec::from_iter(sentence)
    }

    fn of_scoring(&self) -> Vec<String> {
        let definition = &self.study.definition;
        let (mut levels, mut sources) = (BTreeSet::new(), BTreeMap::<&str, usize>::new());
        for attempt in self.counted_attempts() {
            for answer in &attempt.answers {
                let source = match self.counting.source(answer) {
                    None => continue,
                    Some("checker") => "by an automatic checker",
                    Some("person") if attempt.kind == RespondentKind::Imported => {
                        "by graders, in an imported table or at the desk"
                    }
                    Some("person") => "by graders",
                    Some("adjudication") => "by adjudication",
                    Some("judge") => "by a model judge",
                    Some(_) => "as skipped",
                };
                levels.insert(Level::order(&answer.level));
                *sources.entry(source).or_default() += 1;
            }
        }
        let levels = Vec::from_iter(levels.into_iter().map(|(.., level)| level));
        let sources = sources.into_iter().map(|(source, count)| format!("{count} {source}"));
        let (lowest, highest) = definition.score_range();
        let mut sentences = Vec::from_iter((!levels.is_empty()).then(|| {
            let (noun, sources) =
                (if levels.len() == 1 { "level" } else { "levels" }, Vec::from_iter(sources));
            format!(
                "Answers at {noun} {} were scored from {lowest} to {highest}: {}.",
                listed(&levels),
                listed(&sources)
            )
        }));
        let imported =
            self.counted_attempts().filter(|one| one.kind == RespondentKind::Imported).count();
        if imported > 0 {
            sentences.push(format!(
                "The data of {} were imported, and Grasp cannot say whether grades that came with them were blind.",
                counted(imported, "respondent")
            ));
        }
        let is_by_desk = |attempt: &AttemptRecord| {
            attempt.kind != RespondentKind::Imported
                && attempt.answers.iter().any(|answer| !answer.tags().is_empty())
        };
        if self.counted_attempts().any(is_by_desk) {
            sentences.push("The grading desk did not show who or what wrote an answer.".into());
        }
        sentences.push(self.skips());
        for question in &definition.questions {
            sentences.extend(question.requires.as_ref().map(|earlier| {
                format!(
                    "The question “{}” counted only after a right answer to “{earlier}”.",
                    question.id
                )
            }));
        }
        sentences
    }

    fn of_analysis(&self) -> Vec<String> {
        let mut sentences = vec![format!(
            "Failed and unreached answers were left out. Each {}’s scores were averaged within a level, and then over levels.",
            self.unit()
        )];
        let mut say_if =
            |holds: bool, sentence: &str| sentences.extend(holds.then(|| sentence.to_owned()));
        say_if(
            self.total(|tally| tally.ungraded) > 0,
            "Intervals and tests take the least favourable scores for ungraded answers, and no mean is given where over a tenth are ungraded.",
        );
        say_if(
            self.total(|tally| tally.judged) > 0,
            "The judge’s scores were corrected by regression on a random sample that people graded in each population \
             and level, and count as ungraded where that sample has fewer than ten answers.",
        );
        say_if(true, interval_sentence(self.view.interval));
        say_if(
            self.populations().len() > 1,
            "Two populations were compared on the questions that both met, each weighted by n₁n₂/(n₁ + n₂) within its \
             level.",
        );
        say_if(
            true,
            "For independent means, p is the smallest α at which the combined mid-p interval leaves out 0; paired \
             scores had two-sided sign-flip tests.",
        );
        let has_hypotheses = !self.study.definition.hypotheses.is_empty();
        say_if(
            has_hypotheses,
            "Holm’s correction covers all the tests of each hypothesis in the study file.",
        );
        let others = if has_hypotheses { "Other" } else { "All" };
        say_if(
            true,
            &format!(
                "{others} comparisons are exploratory, with Holm’s correction only within one population or pair."
            ),
        );
        say_if(
            self.versions.len() > 1,
            &format!("The results pool {} versions of the study.", self.versions.len()),
        );
        let reworded = Vec::from_iter(self.reworded());
        say_if(
            !reworded.is_empty(),
            &format!("Each wording of {} counts as a question of its own.", listed(&reworded)),
        );
        sentences
    }
}

fn dates(first: Millis, last: Millis) -> String {
    match [first, last].map(time::date) {
        [first, last] if first == last => format!("on {first} (UTC)"),
        [first, last] => format!("from {first} to {last} (UTC)"),
    }
}

/// What an admin called a provider says nothing of who runs it, and is not for publishing.
fn host_of(route: &Route) -> String {
    let home = route.protocol.home().filter(|home| route.base_url.trim_end_matches('/') == *home);
    home.and_then(|home| home.split('/').nth(2)).unwrap_or("the server").to_owned()
}

fn settings_of(settings: &llm::CallSettings, samples: u32) -> String {
    let chosen = [
        settings.temperature.map(|temperature| format!("temperature {temperature}")),
        settings.max_tokens.map(|tokens| format!("at most {tokens} tokens a reply")),
        settings.reasoning_effort.as_ref().map(|effort| format!("reasoning effort {effort}")),
        (samples > 1).then(|| format!("a vote among {samples} samples")),
    ];
    match &Vec::from_iter(chosen.into_iter().flatten())[..] {
        [] => "the provider’s default settings".to_owned(),
        chosen => format!("{} and otherwise default settings", chosen.join(", ")),
    }
}

fn interval_sentence(interval: Interval) -> &'static str {
    match interval {
        Interval::MidP => {
            "95% intervals come from an even mixture of two Beta distributions, fitted to the scores with one more at \
             the bottom and with one more at the top (the mid-p interval, on right-or-wrong scores), and are combined \
             for differences by Newcombe’s method."
        }
        Interval::Bounded => {
            "95% intervals come from a Beta distribution fitted to the scores with half an observation added at each end \
             of the scale (the Jeffreys interval, on right-or-wrong scores), and are combined for differences by \
             Newcombe’s method."
        }
        Interval::T => "95% intervals are Student’s, and Welch’s for differences.",
        Interval::Bootstrap => {
            "95% intervals are percentile bootstrap intervals from 10,000 resamples, combined for differences by \
             Newcombe’s method."
        }
    }
}
