//! The smallest puzzle: A B, A C and D B are given, and D C is asked. Its variants differ in one thing each.

use serde::Deserialize;

use super::symbols::{Symbols, Variables};
use crate::generators::{Generated, object};
use crate::numbers::spell;
use crate::{Figure, Random, Result, ensure};

const ADJECTIVES: [&str; 8] = ["big", "small", "red", "green", "old", "young", "wet", "quiet"];
const NOUNS: [&str; 9] =
    ["bird", "fish", "horse", "stone", "river", "house", "cloud", "tree", "boat"];
const OTHER_BASES: [u32; 6] = [6, 7, 8, 9, 12, 20];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MinimalPairSettings {
    variables: Variables,
    #[serde(default)]
    variant: Variant,
    base: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Variant {
    #[default]
    Digits,
    Words,
    Phrases,
    Reversed,
    Subtractive,
    OtherBase,
}

pub fn generate(
    settings: MinimalPairSettings,
    random: &mut Random,
    disguise: &mut Random,
) -> Result<Generated> {
    let MinimalPairSettings { variables, variant, base } = settings;
    ensure(base.is_none_or(|base| (4..=60).contains(&base)), || "`base` is from 4 to 60".into())?;
    ensure(base.is_none() || variant != Variant::Phrases, || "phrases have no `base`".into())?;
    let (problem, other_base) =
        (random.below(u64::MAX), OTHER_BASES[random.below(OTHER_BASES.len() as u64) as usize]);
    let base = base.unwrap_or(if variant == Variant::OtherBase { other_base } else { 10 });
    // From twenty up, so that a number in words has two of them.
    let [[a, d], [b, c]] = [2, 1].map(|lowest| {
        let mut digits: Vec<u32> = (lowest..base).collect();
        random.shuffle(&mut digits);
        [digits[0], digits[1]]
    });
    let value = |high: u32, low: u32| match variant {
        Variant::Phrases => {
            format!("{} {}", ADJECTIVES[high as usize - 2], NOUNS[low as usize - 1])
        }
        Variant::Words => {
            spell(&(high * base + low).to_string()).unwrap_or_default().to_lowercase()
        }
        Variant::Subtractive => (high * base - low).to_string(),
        _ => (high * base + low).to_string(),
    };
    let symbols = Symbols::draw(disguise);
    let symbols = symbols.variables(variables);
    let line = |high: usize, low: usize, value: String| {
        let (first, second) = if variant == Variant::Reversed { (low, high) } else { (high, low) };
        format!("{} {} = {value}", symbols[first], symbols[second])
    };
    let lines = [
        line(0, 1, value(a, b)),
        line(0, 2, value(a, c)),
        line(3, 1, value(d, b)),
        line(3, 2, "?".into()),
    ];
    let key = if variant == Variant::Words { (d * base + c).to_string() } else { value(d, c) };
    Ok(Generated {
        values: object([("answer", value(d, c).into())]),
        figure: Some(Figure::Passage(lines.join("\n"))),
        key: key.into(),
        pairing: Some(format!("pair:{problem:x}")),
        ..Generated::default()
    })
}
