//! Tables about the graders.

use stats::Measure;

use super::codebook::OwnColumns;
use super::{OutputTable, column};
use crate::agreement::{Agreement, Leniency, LevelAgreement, Measures};

type Pick = fn(&Measures) -> Option<Measure>;

pub fn agreement(own: &OwnColumns, agreement: &Agreement) -> OutputTable {
    let mut columns = vec![
        column("level", |row: &&LevelAgreement| row.level.clone()),
        column("n", |row: &&LevelAgreement| row.score.n),
        column("exact", |row: &&LevelAgreement| row.score.exact.ok()),
        column("alpha_ordinal", |row: &&LevelAgreement| row.score.alpha_ordinal.ok()),
        column("alpha_interval", |row: &&LevelAgreement| row.score.alpha_interval.ok()),
        column("kappa", |row: &&LevelAgreement| row.score.kappa.and_then(Measure::ok)),
        column("note", |row: &&LevelAgreement| row.score.note()),
    ];
    let picks: [(&str, Pick); 3] = [
        ("exact", |measures| Some(measures.exact)),
        ("alpha", |measures| Some(measures.alpha_interval)),
        ("kappa", |measures| measures.kappa),
    ];
    for axis in own.axes.iter().map(|axis| &axis.id) {
        for (name, pick) in picks {
            let value = move |row: &&LevelAgreement| pick(row.axes.get(axis)?)?.ok();
            columns.push(column(format!("{axis}_{name}"), value));
        }
    }
    for (index, name) in agreement.by.iter().enumerate() {
        columns.push(column(name, move |row: &&LevelAgreement| row.split[index].clone()));
    }
    columns.extend([
        column("alpha_within", |row: &&LevelAgreement| Some(row.within.ok()?.value)),
        column("alpha_within_low", |row: &&LevelAgreement| Some(row.within.ok()?.low)),
        column("alpha_within_high", |row: &&LevelAgreement| Some(row.within.ok()?.high)),
    ]);
    OutputTable::new(&columns, &agreement.levels)
}

pub fn graders(agreement: &Agreement) -> OutputTable {
    let columns = [
        column("grader", |row: &&Leniency| row.grader.clone()),
        column("graded", |row: &&Leniency| row.graded),
        column("n", |row: &&Leniency| row.compared),
        column("leniency", |row: &&Leniency| row.estimate.map(|estimate| estimate.value)),
        column("ci_low", |row: &&Leniency| row.estimate.map(|estimate| estimate.low)),
        column("ci_high", |row: &&Leniency| row.estimate.map(|estimate| estimate.high)),
    ];
    OutputTable::new(&columns, &agreement.graders)
}
