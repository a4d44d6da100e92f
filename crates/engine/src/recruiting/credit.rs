//! Completion codes. None is stored: each carries its own proof, and comes from the attempt's
//! token, of which the database has only a hash. So no code can be traced to its answers.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::access::{Caller, Role, authorize};
use crate::studies::Study;
use crate::{Engine, Result};

/// Crockford's, which has no letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const SERIAL_LENGTH: usize = 7;
const PROOF_LENGTH: usize = 5;
/// For previews. No real code has a U.
pub(crate) const SAMPLE_CODE: &str = "UUUU-UUUU-UUUU";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Validity {
    Valid,
    /// The same code is on this earlier line, counted from 1.
    Repeats(usize),
    Invalid,
}

fn letters(parts: [&str; 2], length: usize) -> String {
    let digest = Sha256::digest(parts.join(" "));
    digest.iter().take(length).map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}

pub(crate) fn code(study: &Study, token: &str) -> String {
    let serial = letters(["completion", token], SERIAL_LENGTH);
    let code = format!("{serial}{}", letters([&study.secret, &serial], PROOF_LENGTH));
    [&code[..4], &code[4..8], &code[8..]].join("-")
}

/// Each line that is not empty, with its number. A line may hold a name too, as when it is pasted
/// from a spreadsheet.
pub async fn check(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    lines: &str,
) -> Result<Vec<(usize, String, Validity)>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let mut first_lines = HashMap::new();
    let lines = (1..).zip(lines.lines()).filter(|(_, line)| !line.trim().is_empty());
    let checked = lines.map(|(number, line)| {
        let validity = match serial_in(&study, line)
            .map(|serial| *first_lines.entry(serial).or_insert(number))
        {
            Some(first) if first == number => Validity::Valid,
            Some(first) => Validity::Repeats(first),
            None => Validity::Invalid,
        };
        (number, line.trim().to_owned(), validity)
    });
    Ok(checked.collect())
}

fn serial_in(study: &Study, line: &str) -> Option<String> {
    let typed: String = line.chars().filter(char::is_ascii_alphanumeric).take(200).collect();
    let typed = typed.to_uppercase().replace('O', "0").replace(['I', 'L'], "1");
    (0..=typed.len().checked_sub(SERIAL_LENGTH + PROOF_LENGTH)?).find_map(|start| {
        let (serial, rest) = typed[start..].split_at(SERIAL_LENGTH);
        rest.starts_with(&letters([&study.secret, serial], PROOF_LENGTH)).then(|| serial.to_owned())
    })
}
