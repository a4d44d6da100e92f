//! Nested sums, differences, products and quotients, built down from their value so that it stays small.

use std::collections::BTreeMap;

use num_traits::{Signed, Zero};
use serde::Deserialize;

use super::{Generated, object};
use crate::{DataRow, Error, Figure, Random, Result, ensure};

type WorkedValue = num_rational::Ratio<i128>;

const FORMS: [(&str, &str); 4] =
    [("What is ", "?"), ("Calculate ", "."), ("Evaluate ", "."), ("What is the value of ", "?")];
const TRIES: usize = 5000;
/// For the parts of every value on the way.
const LARGEST_NUMERATOR: i128 = 400;
const LARGEST_DENOMINATOR: i128 = 30;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArithmeticSettings {
    /// In characters, without spaces.
    length: Option<[usize; 2]>,
    /// The same for the whole question. Wording that would pass it is left out.
    longest_question: Option<usize>,
    /// Each level's shortest length, for a data set's rows.
    #[serde(default)]
    levels: BTreeMap<String, usize>,
}

pub fn generate(
    settings: ArithmeticSettings,
    row: Option<&DataRow>,
    random: &mut Random,
) -> Result<Generated> {
    let row = match (row, settings.length) {
        (Some(row), None) => row.clone(),
        (None, Some(length)) => draw(length, settings.longest_question, random)?,
        _ => return Err(Error::new("the arithmetic generator needs either `length` or `data`")),
    };
    let length = length_of(crate::numbers::expression_in(&row.question).unwrap_or(&row.question));
    let reached = settings.levels.into_iter().filter(|(_, shortest)| length >= *shortest);
    Ok(Generated {
        values: object([("answer", row.answer.clone().into())]),
        level: reached.max_by_key(|(_, shortest)| *shortest).map(|(level, _)| level),
        pairing: Some(row.pairing_key()),
        figure: Some(Figure::Passage(row.question)),
        key: row.answer.into(),
        ..Generated::default()
    })
}

fn length_of(expression: &str) -> usize {
    expression.chars().filter(|letter| !letter.is_whitespace()).count()
}

/// A question whose expression has a length in this range.
pub fn draw(
    [shortest, longest]: [usize; 2],
    longest_question: Option<usize>,
    random: &mut Random,
) -> Result<DataRow> {
    ensure(shortest + 2 <= longest && (5..=200).contains(&longest), || {
        "`length` is [shortest, longest], at least 2 apart, with the longest from 5 to 200".into()
    })?;
    let room = longest_question.unwrap_or(usize::MAX);
    ensure(longest <= room, || "`longest_question` must be at least the longest `length`".into())?;
    for _ in 0..TRIES {
        let denominator = if random.below(2) == 0 { 1 } else { random.between([2, 12]) };
        let value = WorkedValue::new(i128::from(random.below(61)) - 30, denominator.into());
        let operations =
            random.between([(shortest as u32 / 5).max(1), (longest as u32).div_ceil(3)]);
        let (text, _) = build(value, operations, random);
        if (shortest..=longest).contains(&length_of(&text)) {
            let worded = FORMS.map(|(opening, closing)| format!("{opening}{text}{closing}"));
            let worded: Vec<String> =
                worded.into_iter().filter(|question| length_of(question) <= room).collect();
            return Ok(DataRow {
                question: random.choose(&worded).cloned().unwrap_or(text),
                answer: value.to_string(),
                more: Default::default(),
            });
        }
    }
    Err(Error::new("no expression of that `length` was found; widen the range"))
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Number,
}

fn build(value: WorkedValue, operations: u64, random: &mut Random) -> (String, Binding) {
    if operations == 0 {
        return (
            value.to_string(),
            if value.is_integer() && !value.is_negative() {
                Binding::Number
            } else {
                Binding::Product
            },
        );
    }
    let (left, sign, right) = split(value, random);
    let on_the_left = random.below(operations);
    let (left, right) =
        (build(left, on_the_left, random), build(right, operations - 1 - on_the_left, random));
    let binding = if sign.starts_with(' ') { Binding::Sum } else { Binding::Product };
    let bracketed =
        |text: String, is_needed: bool| if is_needed { format!("({text})") } else { text };
    (
        format!(
            "{}{sign}{}",
            bracketed(left.0, left.1 < binding),
            bracketed(right.0, right.1 <= binding)
        ),
        binding,
    )
}

/// Two values and the operation that makes `value` of them.
fn split(value: WorkedValue, random: &mut Random) -> (WorkedValue, &'static str, WorkedValue) {
    loop {
        let size = i128::from(random.between([1, 12])) * if random.below(3) == 0 { -1 } else { 1 };
        let right = WorkedValue::new(
            size,
            if random.below(5) == 0 { random.between([2, 6]).into() } else { 1 },
        );
        let (left, sign) = match random.below(4) {
            0 => (value - right, " + "),
            1 => (value + right, " - "),
            2 => (value / right, "*"),
            _ => (value * right, "/"),
        };
        let is_small =
            left.numer().abs() <= LARGEST_NUMERATOR && *left.denom() <= LARGEST_DENOMINATOR;
        // Mostly whole numbers, so that a question is not all fractions.
        if is_small && !left.is_zero() && (left.denom() <= value.denom() || random.below(4) == 0) {
            return (left, sign, right);
        }
    }
}
