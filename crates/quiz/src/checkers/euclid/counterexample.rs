//! `gcd-counterexample`: tests the numbers that are offered against one of three false claims.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::Pair;
use super::arithmetic::{count_divisions, gcd, is_bezout_pair, steps_in_words};
use crate::checkers::{Checked, Finding};
use crate::numbers::{self, exact};
use crate::reading::{Clause, Expression, Grammar, Needs, Operator, Reading, lex_grouping_if};

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("counterexample.grammar")]));

#[derive(Deserialize)]
pub struct ClaimParams {
    claim: Claim,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Claim {
    UniqueBezout,
    Multiplicative,
    DoublingTakesLonger,
}

/// What an answer has said so far.
#[derive(Default)]
struct Example {
    /// Every value that each letter was given.
    values: BTreeMap<String, Vec<i64>>,
    pairs: Vec<Pair>,
    /// Sides such as `2 * 2 - 1 * 3`.
    sides: Vec<Expression>,
    counts: Vec<usize>,
    rejects: bool,
    accepts: bool,
    falsehood: Option<String>,
}

pub fn check_counterexample(params: &ClaimParams, answer: &str) -> Checked {
    // Examples are small, so a comma between digits separates two of them.
    let mut reading = Reading::new(lex_grouping_if(answer, &|_| false));
    let mut example = Example::default();
    reading
        .read(reading.working(), &GRAMMAR, &(), |clause| example.note(clause).map(|()| vec![()]));
    let tested = match params.claim {
        Claim::UniqueBezout => example.test_bezout(),
        Claim::Multiplicative => example.test_product(),
        Claim::DoublingTakesLonger => example.test_doubling(),
    };
    let finding = match tested {
        Some((true, description)) => Finding::proved(Needs::Everything, 2, description)
            .unless(example.falsehood.as_ref())
            .unless(
                (!example.rejects || example.accepts)
                    .then_some("it does not say that the claim is false"),
            ),
        _ if example.accepts && !example.rejects => {
            Finding::proved(Needs::Everything, 0, "says that the false claim is true")
        }
        Some((false, description)) => {
            Finding::hint(i64::from(example.rejects && example.falsehood.is_some()), description)
        }
        None => return Checked::without_result(reading, "the claim is false"),
    };
    Checked { coverage: reading.coverage(), finding }
}

impl Example {
    fn note(&mut self, clause: &Clause) -> Option<()> {
        match clause.tag {
            "Rejects" => self.rejects = true,
            "Accepts" => self.accepts = true,
            "Pair" => self.pairs.push((clause.whole("a")?, clause.whole("b")?)),
            "Count" => self.counts.push(clause.whole("n")?.try_into().ok()?),
            "Equation" => self.equation(clause.sides("e")?)?,
            "Differs" => {
                let [left, right] =
                    ["left", "right"].map(|side| self.value(clause.sides(side)?.first()?));
                self.rejects |= Some(left? != right?).filter(|differs| *differs)?;
            }
            _ => return None,
        }
        Some(())
    }

    fn value(&self, side: &Expression) -> Option<i64> {
        numbers::small(
            &side.value_with(&|name| self.values.get(name)?.last().map(|value| exact(*value)))?,
        )
    }

    fn equation(&mut self, sides: Vec<Expression>) -> Option<()> {
        if let [names, values] = &sides[..]
            && let (Some(names), Some(values)) = (names.arguments(""), values.arguments(""))
        {
            let mut pairs =
                names.iter().zip(values).map(|(name, value)| vec![name.clone(), value.clone()]);
            return pairs
                .try_for_each(|sides| self.equation(sides))
                .filter(|()| names.len() == values.len());
        }
        let named = sides.iter().take_while(|side| matches!(side, Expression::Name(_))).count();
        let values: Vec<i64> =
            sides[named..].iter().map(|side| self.value(side)).collect::<Option<_>>()?;
        for side in &sides[..named] {
            if let Expression::Name(name) = side {
                let value = *values.last()?;
                self.values.entry(name.clone()).or_default().push(value);
            }
        }
        if let Some(pair) = values.windows(2).find(|pair| pair[0] != pair[1]) {
            self.falsehood
                .get_or_insert(format!("an equation sets {} equal to {}", pair[0], pair[1]));
        }
        self.sides.extend(sides.into_iter().skip(named).take(1));
        Some(())
    }

    /// Each must have been given just one value.
    fn named<const N: usize>(&self, names: [&str; N]) -> Option<[i64; N]> {
        let value = |name: &&str| {
            let (first, others) = self.values.get(*name)?.split_first()?;
            others.iter().all(|other| other == first).then_some(*first)
        };
        names.iter().map(value).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn test_product(&self) -> Option<(bool, String)> {
        let [a, b, x, y] = self.named(["a", "b", "x", "y"])?;
        let example = format!("a = {a}, b = {b}, x = {x}, y = {y}");
        if [a, b, x, y].iter().any(|value| *value <= 0) {
            return Some((false, format!("{example} are not all positive")));
        }
        let (first, second) = (a.checked_mul(x)?, b.checked_mul(y)?);
        let (left, right) = (gcd(first, second), gcd(a, b).checked_mul(gcd(x, y))?);
        Some((
            left != right,
            format!("for {example}, GCD({first}, {second}) is {left} and the product is {right}"),
        ))
    }

    fn test_doubling(&mut self) -> Option<(bool, String)> {
        let [x, y] = self.named(["x", "y"])?;
        if y <= 0 || x <= y {
            return Some((false, format!("x = {x}, y = {y} does not have x > y > 0")));
        }
        let (before, after) = (count_divisions(x, y), count_divisions(2 * x, y));
        // Counting calls, or leaving out the last division, shifts both counts by one.
        let fits = |shift| {
            self.counts
                .iter()
                .all(|count| [before, after].contains(&count.saturating_add_signed(shift)))
        };
        if ![-1, 0, 1].into_iter().any(fits) {
            self.falsehood.get_or_insert("it counts other steps".into());
        }
        let description = format!(
            "GCD({x}, {y}) takes {} and GCD({}, {y}) takes {after}",
            steps_in_words(before),
            2 * x
        );
        Some((after <= before, description))
    }

    fn test_bezout(&mut self) -> Option<(bool, String)> {
        let [a, b] =
            self.named(["a", "b"]).filter(|inputs| inputs.iter().all(|input| *input > 0))?;
        let given = |name: &str| self.values.get(name).cloned().unwrap_or_default();
        let mut pairs: BTreeSet<Pair> = given("s").into_iter().zip(given("t")).collect();
        pairs.extend(self.pairs.iter().filter(|pair| **pair != (a, b)));
        pairs.extend(self.sides.iter().filter_map(|side| coefficients(side, (a, b))));
        let (valid, invalid): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|pair| is_bezout_pair(*pair, (a, b)));
        let (inputs, divisor) = (format!("for a = {a}, b = {b}"), gcd(a, b));
        if let Some(pair) = invalid.first() {
            self.falsehood.get_or_insert(format!("{pair:?} does not give {divisor}"));
        }
        match (&valid[..], invalid.first()) {
            ([first, second, ..], _) => {
                Some((true, format!("{inputs}, both {first:?} and {second:?} give {divisor}")))
            }
            (_, Some(pair)) => Some((false, format!("{inputs}, {pair:?} does not give {divisor}"))),
            _ => None,
        }
    }
}

/// The pair that a side such as `2 * 2 - 1 * 3` shows to work.
fn coefficients(side: &Expression, (a, b): Pair) -> Option<Pair> {
    let difference = || side.operands(Operator::Subtract).map(|terms| (terms, -1));
    let ([first, second], sign) =
        side.operands(Operator::Add).map(|terms| (terms, 1)).or_else(difference)?;
    let multiple = |term: &Expression, input: i64| {
        let [left, right] = term.operands(Operator::Multiply)?;
        let (left, right) = (left.whole()?, right.whole()?);
        [(left, right), (right, left)]
            .into_iter()
            .find(|(_, factor)| factor.abs() == input)
            .map(|(other, factor)| other * factor.signum())
    };
    let straight = || Some((multiple(first, a)?, sign * multiple(second, b)?));
    let crossed = || Some((sign * multiple(second, a)?, multiple(first, b)?));
    straight().or_else(crossed).filter(|pair| is_bezout_pair(*pair, (a, b)))
}
