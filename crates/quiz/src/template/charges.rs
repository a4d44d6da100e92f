//! Writes a filter after each value that a template reads or makes, by which `metering` charges for
//! it. What is left, such as `+` or a list, makes no more than the sum of values that were charged.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub const CHARGE: &str = "_charge";
/// It refuses all but numbers, because `*` would repeat a text or a list.
pub const FACTOR: &str = "_factor";
/// It takes a number of bytes.
pub const SPEND: &str = "_spend";

/// A shorter text costs less than the steps that it takes to repeat it.
const FREE_TEXT: usize = 64;
/// They are keywords only after a value. Anywhere else MiniJinja takes them for names.
const KEYWORDS: [&str; 7] = ["and", "or", "in", "is", "if", "else", "recursive"];
/// After these, so is `not`.
const OPERATORS: [&str; 14] =
    [".", "~", "+", "-", "*", "/", "%", "**", "<", ">", "==", "!=", "<=", ">="];

/// A comment, a raw block, or the opening of a tag.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let raw = r"\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}";
    Regex::new(&format!(r"(?s)\{{#.*?#\}}|{raw}|(?<tag>\{{[{{%][-+]?)")).expect("it is valid")
});
/// A text, a number, a name, the closing of a block tag, or a sign.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let texts = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#;
    let others = r"[0-9_]+[eE][-+][0-9_]+|[0-9A-Za-z_]+|[-+]?%\}|\*\*|[=!<>]=|[^ ]";
    Regex::new(&format!("(?s){texts}|{others}")).expect("it is valid")
});

/// Lines keep their numbers.
pub fn with_charges(template: &str) -> String {
    let (mut insertions, mut blocks, mut read) = (Vec::new(), Vec::new(), 0);
    while let Some(found) = OPENING.captures_at(template, read) {
        read = found.get_match().end();
        let Some(opening) = found.name("tag") else { continue };
        let is_block = opening.as_str().starts_with("{%");
        let (pieces, closing) = pieces_of_tag(template, read, is_block);
        insertions.extend(charges(&pieces, is_block));
        blocks.extend(is_block.then_some((opening.start(), closing.clone())));
        read = closing.end;
    }
    // Text is written once each time that the block tag before it is passed.
    let next_starts = blocks.iter().skip(1).map(|(start, _)| *start).chain([template.len()]);
    for ((_, closing), next) in blocks.iter().zip(next_starts) {
        let length = next - closing.end;
        if length > FREE_TEXT {
            insertions.push((closing.start, format!(" %}}{{% set {SPEND} = {length}|{SPEND} ")));
        }
    }
    insertions.sort_by_key(|(place, _)| *place);
    let (mut text, mut copied) = (String::new(), 0);
    for (place, insertion) in insertions {
        text.extend([&template[copied..place], &insertion]);
        copied = place;
    }
    text + &template[copied..]
}

/// What its author wrote at this range of a template with charges.
pub fn without_charges(text: &str, range: Range<usize>) -> String {
    let plain =
        |text: &str| text.replace(&format!("|{CHARGE}"), "").replace(&format!("|{FACTOR}"), "");
    match text.get(range.clone()).unwrap_or_default() {
        // The fault is with the value before it.
        CHARGE | FACTOR => {
            let before = plain(&text[..range.end]);
            let is_apart = |letter: char| letter.is_whitespace() || "{(,".contains(letter);
            before.rsplit(is_apart).next().unwrap_or_default().to_owned()
        }
        part => plain(part),
    }
}

/// Each with where it ends, and then the tag's closing.
fn pieces_of_tag(
    template: &str,
    start: usize,
    is_block: bool,
) -> (Vec<(&str, usize)>, Range<usize>) {
    let (mut pieces, mut depth) = (Vec::new(), 0_usize);
    for piece in PIECE.find_iter(&template[start..]) {
        let range = start + piece.start()..start + piece.end();
        match piece.as_str() {
            "%}" | "-%}" | "+%}" if is_block && depth == 0 => return (pieces, range),
            "}" if !is_block && depth == 0 => return (pieces, range),
            space if space.trim().is_empty() => continue,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        pieces.push((piece.as_str(), range.end));
    }
    (pieces, template.len()..template.len())
}

/// What has been seen within one pair of brackets.
#[derive(Default)]
struct Bracket {
    /// It holds arguments or an index, so its value is made by something other than its parts.
    follows_a_value: bool,
    is_slice: bool,
    awaits_factor: bool,
    /// Where the latest value began.
    value_start: usize,
    earlier_charges: usize,
}

fn charges(pieces: &[(&str, usize)], is_block: bool) -> Vec<(usize, String)> {
    let word = |index: usize| pieces.get(index).map_or("", |(piece, _)| *piece);
    let after = |last: &str| pieces.iter().position(|(piece, _)| *piece == last).map(|at| at + 1);
    // The names that a tag sets are no values.
    let first = match word(0) {
        _ if !is_block => 0,
        "for" => after("in").unwrap_or(pieces.len()),
        "set" => after("=").into_iter().chain(after("|")).min().unwrap_or(pieces.len()),
        _ => 1,
    };
    let (mut found, mut outer, mut bracket) = (Vec::new(), Vec::new(), Bracket::default());
    let (mut follows_a_value, mut awaits_test) = (false, false);
    for (index, &(piece, end)) in pieces.iter().enumerate().skip(first) {
        let (before, next) = (index.checked_sub(1).map_or("", word), word(index + 1));
        let is_keyword = match piece {
            "not" => !OPERATORS.contains(&before),
            "in" if before == "not" && !awaits_test => true,
            _ => follows_a_value && KEYWORDS.contains(&piece),
        };
        let is_test = awaits_test;
        awaits_test = is_keyword && (piece == "is" || awaits_test);
        if !follows_a_value && before != "." {
            bracket.value_start = end - piece.len();
        }
        bracket.is_slice |= piece == ":";
        let is_text = |piece: &str| piece.starts_with(['"', '\'']);
        // `None` if it ends no value, and else whether that value may be large.
        let is_charged = match piece {
            "(" | "[" | "{" => {
                let inner =
                    Bracket { follows_a_value, earlier_charges: found.len(), ..Bracket::default() };
                outer.push(std::mem::replace(&mut bracket, inner));
                None
            }
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut bracket, outer.pop().unwrap_or_default());
                if next == "=" {
                    found.truncate(inner.earlier_charges);
                } else if inner.is_slice && piece == "]" && matches!(next, "." | "[") {
                    found.extend([(bracket.value_start, "(".into()), (end, format!("|{CHARGE})"))]);
                }
                Some(inner.follows_a_value)
            }
            _ if is_keyword || piece == "*" => {
                // With no value before it, a star spreads a list.
                bracket.awaits_factor = piece == "*" && follows_a_value;
                None
            }
            _ if piece.starts_with(|digit: char| digit.is_ascii_digit()) => Some(before == "."),
            _ => (is_text(piece)
                || piece.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_'))
            .then_some(true),
        };
        follows_a_value = is_charged.is_some();
        let goes_on = matches!(next, "." | "(" | "[" | "=") || is_text(piece) && is_text(next);
        let Some(is_charged) = is_charged.filter(|_| !goes_on && !is_test) else { continue };
        if next == "*" || next != "|" && std::mem::take(&mut bracket.awaits_factor) {
            found.push((end, format!("|{FACTOR}")));
        } else if is_charged {
            found.push((end, format!("|{CHARGE}")));
        }
    }
    found
}
