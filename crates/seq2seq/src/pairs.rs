//! Questions with their answers: from files, or generated.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use quiz::Random;
use sha2::{Digest, Sha256};

use crate::codec::{Codec, Limits, letters};
use crate::grouped;

const MOST_SET_ASIDE: usize = 5000;

#[derive(Debug, Clone, PartialEq)]
pub struct Pair {
    pub question: String,
    pub answer: String,
}

pub struct Split {
    pub training: Vec<Pair>,
    pub validation: Vec<Pair>,
    /// What was left out, to tell the user.
    pub remarks: Vec<String>,
}

/// A file of DeepMind's mathematics_dataset, gzipped or not.
pub fn read(path: &Path) -> Result<Vec<Pair>> {
    let read = || -> Result<Vec<Pair>> {
        let text = tables::decode(&tables::unpack(&std::fs::read(path)?)?)?.0.into_owned();
        let rows = quiz::alternate_lines(&plain(&text))?.into_iter();
        Ok(rows.map(|(_, row)| Pair { question: row.question, answer: row.answer }).collect())
    };
    read().with_context(|| path.display().to_string())
}

/// With the signs of a keyboard, for those that a word processor puts in.
pub(crate) fn plain(text: &str) -> String {
    text.replace(['−', '–'], "-").replace('×', "*").replace('÷', "/")
}

/// Different questions of the arithmetic study's generator, within the limits.
pub fn generate(count: usize, limits: Limits, seed: u64) -> Result<Vec<Pair>> {
    const MOST_MISSES: usize = 2000;
    ensure!(
        (5..=200).contains(&limits.question),
        "Generated questions need a --longest-question from 5 to 200."
    );
    let mut random = Random::new(Random::derive(seed, "questions", 0));
    let (mut pairs, mut seen, mut misses) = (Vec::new(), HashSet::new(), 0);
    while pairs.len() < count {
        let row = quiz::draw_arithmetic([3, limits.question], Some(limits.question), &mut random)?;
        let pair = Pair { question: row.question, answer: row.answer };
        if limits.admit(&pair).is_ok() && seen.insert(pair.problem()) {
            pairs.push(pair);
            misses = 0;
        } else {
            misses += 1;
            ensure!(
                misses < MOST_MISSES,
                "Only {} different questions were found within the limits. Ask for fewer, or raise the limits.",
                grouped(pairs.len())
            );
        }
    }
    Ok(pairs)
}

/// How many more than `count` pairs it takes to have `count` left, once a tenth is set aside.
pub fn spare_for(count: usize) -> usize {
    count.div_ceil(9).min(MOST_SET_ASIDE)
}

impl Pair {
    /// The same for one expression in any wording.
    fn problem(&self) -> String {
        let question = self.question.replace('=', "");
        letters(quiz::numbers::expression_in(&question).unwrap_or(&question)).collect()
    }
}

impl Split {
    /// Takes a seeded sample of `count` training pairs, or all of them.
    pub fn new(
        training: Vec<Pair>,
        validation: Option<Vec<Pair>>,
        count: Option<usize>,
        limits: Limits,
        seed: u64,
    ) -> Result<Self> {
        let mut remarks = Vec::new();
        let mut within_limits = |mut pairs: Vec<Pair>, kind: &str| {
            let before = pairs.len();
            pairs.retain(|pair| limits.admit(pair).is_ok());
            let told = format!(
                "{} of {} {kind} pairs are over the length limits ({} characters for a question, {} for an answer)",
                grouped(before - pairs.len()),
                grouped(before),
                limits.question,
                limits.answer
            );
            ensure!(!pairs.is_empty(), "{told}. Raise --longest-question or --longest-answer.");
            remarks.extend((pairs.len() < before).then(|| format!("{told}, and are left out.")));
            Ok(pairs)
        };
        let mut training = within_limits(training, "training")?;
        Random::new(Random::derive(seed, "sample", 0)).shuffle(&mut training);
        let mut validation = match validation {
            Some(pairs) => within_limits(pairs, "validation")?,
            None => {
                training.split_off(training.len() - training.len().div_ceil(10).min(MOST_SET_ASIDE))
            }
        };

        let (tested, before): (HashSet<String>, _) =
            (validation.iter().map(Pair::problem).collect(), training.len());
        training.retain(|pair| !tested.contains(&pair.problem()));
        if training.len() < before {
            let leaked = grouped(before - training.len());
            remarks.push(format!(
                "{leaked} training pairs repeat a validation question, and are left out."
            ));
        }
        ensure!(
            !training.is_empty(),
            "No pairs are left for training, once those for validation are set aside."
        );
        let count = count.unwrap_or(training.len());
        ensure!(
            count <= training.len(),
            "There are only {} pairs to train on, beside those for validation. Lower --pairs, or \
             leave it out to use them all.",
            grouped(training.len())
        );
        training.truncate(count);

        let (codec, before) = (Codec::new(&training, limits), validation.len());
        validation.retain(|pair| codec.question(&pair.question).is_ok());
        if validation.len() < before {
            let unread = grouped(before - validation.len());
            remarks.push(format!(
                "{unread} validation questions have a character that no training \
                question has, and are left out."
            ));
        }
        Ok(Self { training, validation, remarks })
    }

    /// Tells whether a resumed run has the same pairs in the same order.
    pub(crate) fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for pairs in [&self.training, &self.validation] {
            for Pair { question, answer } in pairs {
                hash.update(format!(
                    "{}\n{}\n",
                    String::from_iter(letters(question)),
                    String::from_iter(letters(answer))
                ));
            }
            hash.update("\n");
        }
        hex::encode(hash.finalize())
    }
}
