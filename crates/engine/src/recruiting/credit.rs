//! Completion codes. None is stored: each carries its own proof, and comes from the attempt's
//! token, of which the database has only a hash.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::access::Permit;
use crate::model::Study;
use crate::{Error, Result, off_thread};

/// Crockford's, which has no letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const SERIAL_LENGTH: usize = 7;
const PROOF_LENGTH: usize = 5;
const CODE_LENGTH: usize = SERIAL_LENGTH + PROOF_LENGTH;
/// Every letter is tried as the start of a code, so a far longer text would hold one by chance.
const LONGEST_LIST: usize = 256 * 1024;
/// For previews. No real code has a U.
pub(crate) const SAMPLE_CODE: &str = "UUUU-UUUU-UUUU";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Validity {
    Valid,
    /// The same code is on this earlier line, counted from 1.
    Repeats(usize),
    Invalid,
}

/// One code that was handed in, or a line that has none.
#[derive(Debug, Clone, PartialEq)]
pub struct CheckedCode {
    /// Counted from 1.
    pub line: usize,
    pub handed_in: String,
    pub code: Option<String>,
    pub validity: Validity,
}

fn letters(parts: [&str; 2], length: usize) -> String {
    let digest = Sha256::digest(parts.join(" "));
    digest.iter().take(length).map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}

pub(crate) fn code(study: &Study, token: &str) -> String {
    let serial = letters(["completion", token], SERIAL_LENGTH);
    grouped(&format!("{serial}{}", letters([&study.secret, &serial], PROOF_LENGTH)))
}

fn grouped(code: &str) -> String {
    [&code[..4], &code[4..8], &code[8..]].join("-")
}

/// A line may hold several codes, and names too, as when it is pasted from a spreadsheet.
pub async fn check(permit: &Permit, lines: &str) -> Result<Vec<CheckedCode>> {
    if lines.len() > LONGEST_LIST {
        return Err(Error::TooLarge(
            "At most 256 KB can be checked at once. Paste only the names and the codes.".into(),
        ));
    }
    let (study, lines) = (permit.study.clone(), lines.to_owned());
    off_thread(move || check_lines(&study, &lines)).await
}

fn check_lines(study: &Study, lines: &str) -> Vec<CheckedCode> {
    let (mut first_lines, mut checked) = (HashMap::new(), Vec::new());
    for (line, text) in (1..).zip(lines.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let (valid, mut found) = (codes_in(study, text), Vec::new());
        for code in &valid {
            let validity =
                first_lines.get(code).copied().map_or(Validity::Valid, Validity::Repeats);
            first_lines.entry(code.clone()).or_insert(line);
            found.push((Some(code.clone()), validity));
        }
        let forged = lookalikes(text).filter(|code| !valid.contains(code));
        found.extend(forged.map(|code| (Some(code), Validity::Invalid)));
        if found.is_empty() {
            found.push((None, Validity::Invalid));
        }
        let handed_in = abridged(text.trim());
        for (code, validity) in found {
            checked.push(CheckedCode { line, handed_in: handed_in.clone(), code, validity });
        }
    }
    checked
}

/// The line stands beside each of its codes, and may hold a whole class's.
fn abridged(line: &str) -> String {
    match line.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// As the alphabet spells it.
fn spelt(text: &str) -> String {
    let typed: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
    typed.to_uppercase().replace('O', "0").replace(['I', 'L'], "1")
}

fn codes_in(study: &Study, line: &str) -> Vec<String> {
    let typed = spelt(line);
    let candidates = (CODE_LENGTH..=typed.len()).map(|end| &typed[end - CODE_LENGTH..end]);
    let is_valid = |code: &&str| {
        let (serial, proof) = code.split_at(SERIAL_LENGTH);
        proof == letters([&study.secret, serial], PROOF_LENGTH)
    };
    candidates.filter(is_valid).map(grouped).collect()
}

/// Words of a code's shape, so that a false code is not hidden by a true one beside it.
fn lookalikes(line: &str) -> impl Iterator<Item = String> {
    let words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
    words.filter(|word| word.split('-').map(str::len).eq([4; 3])).map(|word| grouped(&spelt(word)))
}
