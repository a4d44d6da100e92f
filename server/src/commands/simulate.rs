use std::io::{Write, stdout};

use anyhow::Result;
use engine::figures::percentage;
use engine::simulation::{SCENARIOS, false_verdicts};

/// As a Markdown table, a row at a time.
pub fn print(studies: u64) -> Result<()> {
    let mut output = stdout();
    for (index, scenario) in SCENARIOS.iter().enumerate() {
        let (ids, counts): (Vec<String>, Vec<u64>) =
            false_verdicts(scenario, studies)?.into_iter().unzip();
        if index == 0 {
            writeln!(
                output,
                "False verdicts in {studies} simulated studies of each kind, with no true differences.\n"
            )?;
            writeln!(
                output,
                "| Scenario | {} |\n|---|{}",
                ids.join(" | "),
                "---|".repeat(ids.len())
            )?;
        }
        let rates = counts.iter().map(|&count| percentage(count as f64 / studies as f64));
        writeln!(output, "| {} | {} |", scenario.name, Vec::from_iter(rates).join(" | "))?;
    }
    Ok(())
}
