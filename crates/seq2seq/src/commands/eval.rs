//! `grasp-seq2seq eval`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use seq2seq::evaluation::{Evaluation, Prediction, Tally, evaluate};
use seq2seq::{Limits, grouped, pairs};
use serde_json::{Value, json};

use super::{Choice, percent, within};

#[derive(clap::Args)]
pub struct EvalOptions {
    /// Files with a question and its answer on alternate lines, gzipped or not. Each is reported apart
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    choice: Choice,
    /// Ask questions of up to this many characters [default: the limit that the model was trained with]
    #[arg(long, value_name = "N", value_parser = within(1..=1000))]
    longest_question: Option<usize>,
    /// How many predictions to show, evenly spaced through the file
    #[arg(long, value_name = "N", default_value_t = 10)]
    samples: usize,
    /// Write a line of JSON for each file
    #[arg(long)]
    json: bool,
}

pub fn run(options: EvalOptions) -> Result<()> {
    let model = options.choice.load()?.model;
    let length = options.longest_question.unwrap_or(model.limits().question);
    let model = model.reading_up_to(length);
    let files = options.files.iter().map(|file| pairs::read(file)).collect::<Result<Vec<_>>>()?;
    for (index, (file, pairs)) in options.files.iter().zip(files).enumerate() {
        let evaluation = evaluate(&model, &pairs)?;
        let (all, shown) =
            (&evaluation.predictions, options.samples.min(evaluation.predictions.len()));
        let samples: Vec<&Prediction> =
            (0..shown).map(|sample| &all[sample * all.len() / shown]).collect();
        let report = match options.json {
            true => as_json(file, &evaluation, &samples).to_string(),
            false => {
                let gap = if index == 0 { "" } else { "\n" };
                format!(
                    "{gap}{}\n{}",
                    file.display(),
                    as_text(&evaluation, &samples, model.limits())
                )
            }
        };
        writeln!(std::io::stdout(), "{report}")?;
    }
    Ok(())
}

fn as_text(evaluation: &Evaluation, samples: &[&Prediction], limits: Limits) -> String {
    let (tally, mut lines) = (evaluation.tally(), Vec::new());
    let row = |name: &str, value: String| format!("  {name:<19}{value}");
    if tally.questions == 0 {
        lines.push("  No question could be asked.".into());
    } else {
        lines.push(row("Exact answers", exact(&tally)));
        lines.push(row(
            "Per character",
            format!("{:>6}  with marks and padding", percent(tally.character_share())),
        ));
        lines.push(row(
            "Malformed",
            format!("{:>6}  {}", percent(tally.malformed_share()), grouped(tally.malformed)),
        ));
    }
    let over = format!(
        "over the length limits ({} for a question, {} for an answer)",
        limits.question, limits.answer
    );
    for (count, reason) in [
        (evaluation.over_limits, &*over),
        (evaluation.unknown_characters, "with a character that the model has never seen"),
    ] {
        lines.extend(
            (count > 0).then(|| row("Not asked", format!("{:>6}  {reason}", grouped(count)))),
        );
    }
    if tally.questions > 0 {
        lines.push("\nExact answers, by the largest number in the right answer".into());
        lines.extend(
            evaluation.by_answer_size().iter().map(|(size, tally)| row(size, exact(tally))),
        );
    }
    lines.extend((!samples.is_empty()).then(|| "\nSamples".into()));
    let width =
        samples.iter().map(|sample| sample.pair.question.chars().count()).max().unwrap_or(0);
    for Prediction { pair, output, tally } in samples {
        let verdict = match (tally.exact, output.is_well_formed) {
            (1, _) => "right".into(),
            (_, true) => format!("wrong: it is {}", pair.answer),
            (_, false) => format!("malformed: it is {}", pair.answer),
        };
        lines.push(format!("  {:<width$}  {:<8} {verdict}", pair.question, output.text));
    }
    lines.join("\n")
}

fn exact(tally: &Tally) -> String {
    let interval = tally
        .exact_interval()
        .map(|(low, high)| format!(", 95% interval {} to {}", percent(low), percent(high)));
    let (share, right, all) =
        (percent(tally.exact_share()), grouped(tally.exact), grouped(tally.questions));
    format!("{share:>6}  {right} of {all}{}", interval.unwrap_or_default())
}

fn as_json(file: &Path, evaluation: &Evaluation, samples: &[&Prediction]) -> Value {
    let shares = |tally: &Tally| {
        let (ci_low, ci_high) = tally.exact_interval().unzip();
        json!({
            "n": tally.questions, "exact": tally.exact_share(), "ci_low": ci_low, "ci_high": ci_high,
            "per_character": tally.character_share(), "malformed": tally.malformed_share(),
        })
    };
    let size = |(size, tally): &(&str, Tally)| {
        let mut row = shares(tally);
        row["size"] = json!(size);
        row
    };
    let sample = |Prediction { pair, output, tally }: &&Prediction| json!({ "question": pair.question, "answer": pair.answer, "output": output.text, "exact": tally.exact == 1 });
    let mut report = shares(&evaluation.tally());
    report["file"] = json!(file.to_string_lossy());
    report["over_limits"] = json!(evaluation.over_limits);
    report["unknown_characters"] = json!(evaluation.unknown_characters);
    report["by_answer_size"] = evaluation.by_answer_size().iter().map(size).collect();
    report["samples"] = samples.iter().map(sample).collect();
    report
}
