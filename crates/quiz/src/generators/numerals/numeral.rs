//! A numeral's structure, and the two ways to write it.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Morpheme {
    Word(u32),
    /// A form that only occurs with another, such as a suffix. The name tells those of one value apart.
    Bound(u32, &'static str),
    /// Says that two parts are added or subtracted.
    Link(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NumeralOperator {
    Plus,
    Times,
    Minus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NumeralToken {
    Morpheme(Morpheme),
    Operator(NumeralOperator),
    Open,
    Close,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Numeral {
    Simple(Morpheme),
    Compound(Box<Compound>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Compound {
    left: Numeral,
    operator: NumeralOperator,
    right: Numeral,
    link: Option<&'static str>,
}

pub fn word(value: u32) -> Numeral {
    Numeral::Simple(Morpheme::Word(value))
}

pub fn bound(value: u32, name: &'static str) -> Numeral {
    Numeral::Simple(Morpheme::Bound(value, name))
}

impl NumeralOperator {
    pub const ALL: [Self; 3] = [Self::Plus, Self::Times, Self::Minus];

    pub fn sign(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Times => "×",
            Self::Minus => "−",
        }
    }
}

impl Morpheme {
    pub fn value(self) -> Option<u32> {
        match self {
            Self::Word(value) | Self::Bound(value, _) => Some(value),
            Self::Link(_) => None,
        }
    }
}

impl Numeral {
    pub fn with(self, operator: NumeralOperator, link: Option<&'static str>, right: Self) -> Self {
        Self::Compound(Box::new(Compound { left: self, operator, right, link }))
    }

    pub fn times(self, right: Self) -> Self {
        self.with(NumeralOperator::Times, None, right)
    }

    /// Without `right`, it stays as it is.
    pub fn plus(self, link: Option<&'static str>, right: impl Into<Option<Self>>) -> Self {
        match right.into() {
            Some(right) => self.with(NumeralOperator::Plus, link, right),
            None => self,
        }
    }

    /// Its value, and how fast that changes with the value of `morpheme`.
    pub fn value_and_slope(&self, morpheme: Option<Morpheme>) -> (i64, i64) {
        match self {
            Self::Simple(own) => (own.value().unwrap_or(0).into(), (Some(*own) == morpheme).into()),
            Self::Compound(parts) => {
                let [(a, slope_a), (b, slope_b)] =
                    [&parts.left, &parts.right].map(|part| part.value_and_slope(morpheme));
                match parts.operator {
                    NumeralOperator::Plus => (a + b, slope_a + slope_b),
                    NumeralOperator::Times => (a * b, slope_a * b + a * slope_b),
                    NumeralOperator::Minus => (a - b, slope_a - slope_b),
                }
            }
        }
    }

    /// As the language says it, or as a formula in which operators take the place of links.
    pub fn tokens(&self, is_formula: bool) -> Vec<NumeralToken> {
        let parts = match self {
            Self::Simple(morpheme) => return vec![NumeralToken::Morpheme(*morpheme)],
            Self::Compound(parts) => parts,
        };
        let side = |side: &Self| match side {
            Self::Compound(inner)
                if is_formula
                    && (inner.operator, parts.operator)
                        != (NumeralOperator::Plus, NumeralOperator::Plus) =>
            {
                [vec![NumeralToken::Open], side.tokens(true), vec![NumeralToken::Close]].concat()
            }
            _ => side.tokens(is_formula),
        };
        let link =
            Vec::from_iter(parts.link.map(|name| NumeralToken::Morpheme(Morpheme::Link(name))));
        match (is_formula, parts.operator, parts.link) {
            (true, operator, _) => {
                [side(&parts.left), vec![NumeralToken::Operator(operator)], side(&parts.right)]
            }
            // As in "four from twenty".
            (false, NumeralOperator::Minus, Some(_)) => {
                [side(&parts.right), link, side(&parts.left)]
            }
            (false, ..) => [side(&parts.left), link, side(&parts.right)],
        }
        .concat()
    }
}

/// The tokens with spaces between them, but none inside brackets.
pub fn write(tokens: &[NumeralToken], name: impl Fn(NumeralToken) -> String) -> String {
    let words: Vec<String> = tokens
        .iter()
        .map(|&token| match token {
            NumeralToken::Open => "(".into(),
            NumeralToken::Close => ")".into(),
            token => name(token),
        })
        .collect();
    words.join(" ").replace("( ", "(").replace(" )", ")")
}
