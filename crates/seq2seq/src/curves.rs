//! A run's history, as a figure and as a table.

use figures::{Axis, Chart, Figure, Lines, LinesPanel};

use crate::checkpoint::Checkpoint;
use crate::grouped;
use crate::training::Epoch;

pub fn figure(Checkpoint { model, setup, history, .. }: &Checkpoint) -> Figure {
    let line = |name: &str, value: fn(&Epoch) -> f64| {
        (name.to_owned(), history.iter().map(value).collect())
    };
    let highest = history
        .iter()
        .map(|epoch| epoch.training_loss.max(epoch.validation_loss))
        .fold(0.01, f64::max);
    let accuracy = LinesPanel {
        title: "Accuracy on the validation pairs".into(),
        axis: Axis { label: "Share right".into(), low: 0.0, high: 1.0, is_share: true },
        lines: vec![
            line("Exact answers", |epoch| epoch.validation.exact_share()),
            line("Characters, with padding", |epoch| epoch.validation.character_share()),
        ],
    };
    let loss = LinesPanel {
        title: "Loss".into(),
        axis: Axis {
            label: "Cross-entropy".into(),
            low: 0.0,
            high: highest * 1.05,
            is_share: false,
        },
        lines: vec![
            line("Validation", |epoch| epoch.validation_loss),
            line("Training", |epoch| epoch.training_loss),
        ],
    };
    let (sizes, validated) =
        (model.design.sizes, history.last().map_or(0, |epoch| epoch.validation.questions));
    Figure {
        title: "Learning curves".into(),
        caption: format!(
            "{} training and {} validation pairs. Encoder of {} units, decoder of {}, seed {}. \
             The loss is for each output position, {} padding.",
            grouped(setup.pairs),
            grouped(validated),
            sizes.encoder,
            sizes.decoder,
            setup.seed,
            if setup.recipe.learns_padding { "with" } else { "without" }
        ),
        chart: Chart::Lines(Lines { step_name: "Epoch".into(), panels: vec![accuracy, loss] }),
    }
}

pub fn table(history: &[Epoch]) -> String {
    let row = |(number, Epoch { training_loss, validation_loss, validation, seconds }): (
        usize,
        &Epoch,
    )| {
        let shares =
            [validation.exact_share(), validation.character_share(), validation.malformed_share()];
        let shares = shares.map(|share| format!("{share:.5}")).join(",");
        format!("{number},{shares},{training_loss:.6},{validation_loss:.6},{seconds:.3}\n")
    };
    let header = "epoch,exact,per_character,malformed,training_loss,validation_loss,seconds\n";
    [header.to_owned()].into_iter().chain((1..).zip(history).map(row)).collect()
}
