//! Numbers to put in order: short ones, or long ones that are joined from the same short ones.

use serde::Deserialize;

use super::{Generated, check_range, object};
use crate::{Figure, Random, Result, ensure};

/// All the orders of three pieces.
const LONG_NUMBERS: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlaceValueSettings {
    count: u32,
    range: [u32; 2],
    #[serde(default)]
    joined: bool,
}

pub fn generate(
    PlaceValueSettings { count, range, joined }: PlaceValueSettings,
    random: &mut Random,
) -> Result<Generated> {
    check_range(range)?;
    ensure((3..=9).contains(&count) && count <= range[1] - range[0] + 1, || {
        "`count` is from 3 to 9, and the range needs that many numbers".into()
    })?;
    // With pieces such as 1 and 11, two orders could give one number.
    ensure(range[0].ilog10() == range[1].ilog10(), || {
        "both ends of `range` need the same number of digits".into()
    })?;
    let mut numbers = different(count as usize, || random.between(range).to_string());
    if joined {
        let mut pieces = numbers;
        numbers = different(LONG_NUMBERS, || {
            random.shuffle(&mut pieces);
            pieces.concat()
        });
    }
    // They have the same length, so text sorts as numbers do.
    let mut sorted = numbers.clone();
    sorted.sort();
    while numbers == sorted {
        random.shuffle(&mut numbers);
    }
    Ok(Generated {
        figure: Some(Figure::Passage(numbers.join(", "))),
        values: object([("numbers", numbers.into()), ("sorted", sorted.clone().into())]),
        key: sorted.into(),
        ..Generated::default()
    })
}

fn different(count: usize, mut draw: impl FnMut() -> String) -> Vec<String> {
    let mut drawn = Vec::new();
    while drawn.len() < count {
        drawn.extend(Some(draw()).filter(|next| !drawn.contains(next)));
    }
    drawn
}
