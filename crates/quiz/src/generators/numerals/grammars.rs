//! How ten languages build their numerals. `docs/numerals.md` says how far each is attested.

use serde::Deserialize;

use super::numeral::{self, Morpheme, Numeral, NumeralOperator, NumeralToken, bound, word};

const AND: Option<&str> = Some("and");
const FROM: Option<&str> = Some("from");

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NumeralLanguage {
    Drehu,
    Georgian,
    Gumatj,
    Ndom,
    Ngkolmpu,
    NorthernPame,
    UmbuUngu,
    Waorani,
    Yoruba,
    Yupik,
}

struct NumeralGrammar {
    name: &'static str,
    base: u32,
    largest: u32,
    build: fn(u32) -> Numeral,
}

impl NumeralLanguage {
    pub const ALL: [Self; 10] = [
        Self::Drehu,
        Self::Georgian,
        Self::Gumatj,
        Self::Ndom,
        Self::Ngkolmpu,
        Self::NorthernPame,
        Self::UmbuUngu,
        Self::Waorani,
        Self::Yoruba,
        Self::Yupik,
    ];

    fn grammar(self) -> NumeralGrammar {
        let (name, base, largest, build): (_, _, _, fn(u32) -> Numeral) = match self {
            Self::Drehu => ("Drehu", 20, 99, drehu),
            Self::Georgian => ("Georgian", 20, 99, georgian),
            Self::Gumatj => ("Gumatj", 5, 24, gumatj),
            Self::Ndom => ("Ndom", 6, 107, ndom),
            Self::Ngkolmpu => ("Ngkolmpu", 6, 500, ngkolmpu),
            Self::NorthernPame => ("Northern Pame", 8, 39, northern_pame),
            Self::UmbuUngu => ("Umbu-Ungu", 24, 104, umbu_ungu),
            Self::Waorani => ("Waorani", 5, 20, waorani),
            Self::Yoruba => ("Yoruba", 20, 100, yoruba),
            Self::Yupik => ("Yup’ik", 20, 100, yupik),
        };
        NumeralGrammar { name, base, largest, build }
    }

    pub fn name(self) -> &'static str {
        self.grammar().name
    }

    pub fn base(self) -> u32 {
        self.grammar().base
    }

    /// It has a numeral for each number from 1 to this.
    pub fn largest(self) -> u32 {
        self.grammar().largest
    }

    pub(super) fn numeral(self, number: u32) -> Numeral {
        (self.grammar().build)(number)
    }

    /// The numeral with each morpheme's meaning in its place, such as `4 from 20`; or as a formula, `20 − 4`.
    pub fn gloss(self, number: u32, is_formula: bool) -> Option<String> {
        let meaning = |token| match token {
            NumeralToken::Morpheme(Morpheme::Bound(_, name) | Morpheme::Link(name))
                if !is_formula =>
            {
                name.to_owned()
            }
            NumeralToken::Morpheme(morpheme) => morpheme.value().unwrap_or_default().to_string(),
            NumeralToken::Operator(operator) => operator.sign().to_owned(),
            NumeralToken::Open | NumeralToken::Close => String::new(),
        };
        (1..=self.largest())
            .contains(&number)
            .then(|| numeral::write(&self.numeral(number).tokens(is_formula), meaning))
    }
}

/// What is left over, unless that is nothing.
fn rest(number: u32, base: u32, build: fn(u32) -> Numeral) -> Option<Numeral> {
    Some(number % base).filter(|&rest| rest > 0).map(build)
}

fn drehu(number: u32) -> Numeral {
    match (number, number % 5) {
        (..5, _) => word(number),
        (..20, 0) => word(number / 5).times(word(5)),
        (..20, unit) => word(unit)
            .plus(None, bound(number - unit, ["+5", "+10", "+15"][number as usize / 5 - 1])),
        _ => word(number / 20).times(word(20)).plus(AND, rest(number, 20, drehu)),
    }
}

fn georgian(number: u32) -> Numeral {
    match number {
        ..=10 => word(number),
        11..20 => word(number - 10).plus(None, bound(10, "more")),
        20..40 => word(20).plus(AND, rest(number, 20, georgian)),
        _ => word(number / 20).times(word(20)).plus(AND, rest(number, 20, georgian)),
    }
}

fn gumatj(number: u32) -> Numeral {
    match number {
        ..5 => word(number),
        _ => word(number / 5).times(word(5)).plus(AND, rest(number, 5, word)),
    }
}

fn ndom(number: u32) -> Numeral {
    match [36, 18, 6].into_iter().find(|&base| number >= base) {
        None => word(number),
        Some(base) if number < 2 * base => word(base).plus(AND, rest(number, base, ndom)),
        Some(base) => word(base).times(word(number / base)).plus(AND, rest(number, base, ndom)),
    }
}

fn ngkolmpu(number: u32) -> Numeral {
    match [216, 36, 6].into_iter().find(|&base| number >= base) {
        None => word(number),
        Some(base) if number < 2 * base => word(base).plus(None, rest(number, base, ngkolmpu)),
        Some(base) => {
            word(number / base).times(word(base)).plus(None, rest(number, base, ngkolmpu))
        }
    }
}

fn northern_pame(number: u32) -> Numeral {
    match number {
        ..=8 => word(number),
        _ => word(number / 8).times(word(8)).plus(None, rest(number, 8, word)),
    }
}

fn umbu_ungu(number: u32) -> Numeral {
    let twenty_fours = |count: u32| if count == 1 { word(24) } else { word(24).times(word(count)) };
    match (number, number % 4) {
        (..=4, _) | (8..=32, 0) => word(number),
        (5..8, unit) => word(unit).plus(None, bound(4, "+4")),
        (9..32, unit) => word(number - unit + 4)
            .with(NumeralOperator::Minus, None, bound(4, "towards"))
            .plus(None, word(unit)),
        _ if number.is_multiple_of(24) => twenty_fours(number / 24),
        // The remainder is from 9 to 32, so that it cannot be taken for a multiplier.
        _ => twenty_fours((number - 9) / 24).plus(None, umbu_ungu((number - 9) % 24 + 9)),
    }
}

fn waorani(number: u32) -> Numeral {
    let largest = [10, 5, 2].into_iter().find(|&part| number >= part).unwrap_or(1);
    word(largest).plus(AND, (number > largest).then(|| waorani(number - largest)))
}

fn yoruba(number: u32) -> Numeral {
    match (number, number % 10) {
        (..=10 | 20 | 30, _) => word(number),
        (_, 0) if number.is_multiple_of(20) => word(20).times(word(number / 20)),
        (_, 0) => yoruba(number + 10).with(NumeralOperator::Minus, FROM, word(10)),
        (_, unit @ ..=4) => word(unit).plus(AND, yoruba(number - unit)),
        (_, unit) => yoruba(number + 10 - unit).with(NumeralOperator::Minus, FROM, word(10 - unit)),
    }
}

fn yupik(number: u32) -> Numeral {
    match number {
        ..=10 => word(number),
        11..15 => word(10).plus(None, word(number - 10)),
        15..20 => word(15).plus(None, rest(number, 15, word)),
        20..40 => word(20).plus(None, rest(number, 20, yupik)),
        // Only the plural tells 40 from 22.
        _ => bound(20, "20s").times(word(number / 20)).plus(None, rest(number, 20, yupik)),
    }
}
