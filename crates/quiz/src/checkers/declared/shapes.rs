//! Lists, tables and edges. A result whose shape is not the key's is left unread, since it may mean something else.

use serde_json::{Value, json};

use super::pieces::{Labels, Piece};
use crate::checkers::prose::Vocabulary;

const WEIGHT_WORDS: [&str; 7] = ["with", "of", "weight", "capacity", "length", "cost", "w"];
const HEADING_WORDS: [&str; 8] = ["step", "no", "order", "node", "vertex", "dist", "final", "at"];

fn is_number(value: &Value) -> bool {
    value.is_number() || ["∞", "-∞"].iter().any(|infinity| value == infinity)
}

fn parts(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Whether it has no number where the key has only words, and no word where it has only numbers.
fn is_of_kind<'a>(value: &Value, key: impl Iterator<Item = &'a Value> + Clone) -> bool {
    key.clone().next().is_none()
        || key.into_iter().any(|known| is_number(known) == is_number(value))
}

/// Whether some of it may be a label, as in `0: 4` and `1) 4`, or a second list.
fn may_have_labels(pieces: &[Piece]) -> bool {
    let count = |kind: Piece| pieces.iter().filter(|piece| **piece == kind).count();
    let opens_late = pieces.iter().skip(1).any(|piece| *piece == Piece::Open);
    count(Piece::Colon) > 0 || count(Piece::Open) != count(Piece::Close) || opens_late
}

pub fn list(mut pieces: Vec<Piece>, labels: &Labels, key: &Value) -> Option<Value> {
    pieces.drain(..pieces.iter().take_while(|piece| **piece == Piece::Break).count());
    if may_have_labels(&pieces) {
        return None;
    }
    let mut values = Vec::new();
    for piece in &pieces {
        match piece {
            Piece::Number(value) => values.push(value.clone()),
            Piece::Word(word, _) if ["and", "then"].contains(&&**word) => {}
            Piece::Word(word, _) => values.push(labels.spelling(word)?.into()),
            // Between numbers it could be a sign or a range.
            Piece::Dash if values.last().is_some_and(is_number) => return None,
            _ => {}
        }
    }
    // With a number before each line, there are more than were meant.
    let lines = pieces.split(|piece| *piece == Piece::Break).filter(|line| !line.is_empty());
    let is_numbered = lines.clone().count() > 1
        && lines
            .zip(1..)
            .all(|(line, place)| line[0] == Piece::Number(place.into()) && line.len() > 2);
    let is_empty_list = values.is_empty() && pieces == [Piece::Open, Piece::Close];
    let fits = values.iter().all(|value| is_of_kind(value, parts(key).iter()));
    (fits && !is_numbered && (!values.is_empty() || is_empty_list)).then(|| values.into())
}

pub fn table(
    pieces: Vec<Piece>,
    labels: &Labels,
    key: &Value,
    vocabulary: &Vocabulary,
) -> Option<Value> {
    let key = parts(key);
    let width = key.first().map(|first| parts(first).len());
    let width = width.filter(|width| key.iter().all(|row| parts(row).len() == *width));
    let mut rows = Vec::<Vec<Value>>::new();
    for line in pieces.split(|piece| *piece == Piece::Break) {
        // The rule under a Markdown table's heading.
        if line.contains(&Piece::Dash)
            && line.iter().all(|piece| matches!(piece, Piece::Dash | Piece::Gap | Piece::Colon))
        {
            continue;
        }
        // Only rows of one length show that a label is no value.
        if width.is_none() && may_have_labels(line) {
            return None;
        }
        let mut row = Vec::new();
        for piece in line {
            match piece {
                Piece::Number(value) => row.push(value.clone()),
                Piece::Word(word, token) => match labels.spelling(word) {
                    Some(label) => row.push(label.into()),
                    // Such as a heading. If it stood for a value, the row is now too short.
                    None if width.is_some()
                        && (vocabulary.is_content(token)
                            || HEADING_WORDS.contains(&&*token.text)) => {}
                    None => return None,
                },
                _ => {}
            }
        }
        rows.extend((!row.is_empty()).then_some(row));
    }
    if let Some(width) = width.filter(|width| *width > 0) {
        if let [only] = &rows[..] {
            rows = only.chunks(width).map(<[Value]>::to_vec).collect();
        }
        let is_numbered = |first: usize| {
            rows.iter().zip(first..).all(|(row, place)| row.len() == width + 1 && row[0] == place)
        };
        if is_numbered(0) || is_numbered(1) {
            rows.iter_mut().for_each(|row| drop(row.remove(0)));
        }
        let column = |place: usize| key.iter().map(move |row| &row[place]);
        let fits = |row: &Vec<Value>| {
            row.len() == width
                && row.iter().enumerate().all(|(place, value)| is_of_kind(value, column(place)))
        };
        rows.iter().all(fits).then_some(())?;
    }
    (!rows.is_empty()).then(|| rows.into())
}

/// Each is its two ends, then its number if all of them have one.
pub fn edges(mut pieces: Vec<Piece>) -> Option<Value> {
    let is_name = |pieces: &[Piece], at: usize| {
        [at.wrapping_sub(1), at + 1]
            .iter()
            .any(|&next| matches!(pieces.get(next), Some(Piece::Arrow | Piece::Dash)))
    };
    for at in 0..pieces.len() {
        match &pieces[at] {
            Piece::Word(word, _) if word == "to" => pieces[at] = Piece::Arrow,
            Piece::Word(word, _)
                if (word == "and" || WEIGHT_WORDS.contains(&&**word)) && !is_name(&pieces, at) =>
            {
                pieces[at] = Piece::Gap;
            }
            _ => {}
        }
    }
    let are_bracketed = pieces.contains(&Piece::Open);
    pieces.retain(|piece| {
        matches!(piece, Piece::Word(..) | Piece::Number(_) | Piece::Arrow | Piece::Dash)
    });
    let end = |piece: &Piece| match piece {
        Piece::Word(word, _) => Some(json!(word)),
        Piece::Number(number) => number.is_u64().then(|| number.clone()),
        _ => None,
    };
    let read = |width: usize| {
        let edge = |edge: &[Piece]| match edge {
            [from @ Piece::Word(..), to @ Piece::Word(..)] if width == 2 && are_bracketed => {
                Some(json!([end(from)?, end(to)?]))
            }
            [from, Piece::Arrow | Piece::Dash, to] if width == 3 => {
                Some(json!([end(from)?, end(to)?]))
            }
            [from @ Piece::Word(..), to @ Piece::Word(..), Piece::Number(weight)]
            | [from, Piece::Arrow | Piece::Dash, to, Piece::Number(weight)] => {
                Some(json!([end(from)?, end(to)?, weight]))
            }
            _ => None,
        };
        pieces.chunks(width).map(edge).collect::<Option<Vec<Value>>>()
    };
    let is_even = |edges: &Vec<Value>| {
        !edges.is_empty() && edges.iter().all(|edge| parts(edge).len() == parts(&edges[0]).len())
    };
    let edges = read(4).or_else(|| read(3)).or_else(|| read(2)).filter(is_even)?;
    // Whether `a` and `A` are one vertex is for a person to say.
    let names = Labels::of(&edges);
    let mut ends = edges.iter().flat_map(parts).filter_map(Value::as_str);
    ends.all(|name| names.spelling(&name.to_lowercase()) == names.spelling(&name.to_uppercase()))
        .then(|| edges.clone().into())
}
