//! Some numerals with their values, and one more whose value they settle.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::grammars::NumeralLanguage;
use super::numeral::{self, Morpheme, NumeralOperator, NumeralToken};
use super::solver::solve;
use super::symbols::{Symbols, Variables};
use crate::generators::{Generated, object};
use crate::{Error, Figure, Random, Result};

const FEWEST_LINES: u32 = 4;
const MOST_LINES: u32 = 13;
const TRIES: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PuzzleSettings {
    language: NumeralLanguage,
    variables: Variables,
    operators: Operators,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operators {
    Implicit,
    Familiar,
    Greek,
    Nonsense,
}

struct Puzzle {
    language: NumeralLanguage,
    given: Vec<u32>,
    asked: u32,
}

pub fn generate(
    settings: PuzzleSettings,
    random: &mut Random,
    disguise: &mut Random,
) -> Result<Generated> {
    let PuzzleSettings { language, variables, operators } = settings;
    let symbols = Symbols::draw(disguise);
    // Sound in every notation, so that all conditions can pose the same puzzle.
    let is_sound = |puzzle: &Puzzle| {
        [Operators::Implicit, Operators::Familiar, Operators::Greek].into_iter().all(|operators| {
            solve(&puzzle.text(&symbols, Variables::Letters, operators))
                == BTreeSet::from([puzzle.asked])
        })
    };
    let puzzle = (0..TRIES).filter_map(|_| Puzzle::draw(language, random)).find(is_sound);
    let puzzle = puzzle.ok_or_else(|| Error::new("no puzzle with just one solution was found"))?;
    Ok(Generated {
        values: object([
            ("answer", puzzle.asked.into()),
            ("language", language.name().into()),
            ("base", language.base().into()),
            ("formula", language.gloss(puzzle.asked, true).into()),
        ]),
        figure: Some(Figure::Passage(puzzle.text(&symbols, variables, operators))),
        key: puzzle.asked.to_string().into(),
        pairing: Some(format!("{}:{:?}:{}", language.name(), puzzle.given, puzzle.asked)),
        ..Generated::default()
    })
}

impl Puzzle {
    /// Lines that share a morpheme with the question are added until they are enough.
    fn draw(language: NumeralLanguage, random: &mut Random) -> Option<Self> {
        let mut numbers: Vec<u32> = (1..=language.largest()).collect();
        random.shuffle(&mut numbers);
        let asked =
            numbers.pop().filter(|&number| language.numeral(number).tokens(true).len() > 1)?;
        let (mut puzzle, wanted) = (
            Self { language, given: Vec::new(), asked },
            random.between([FEWEST_LINES, MOST_LINES - 3]) as usize,
        );
        let own = puzzle.morphemes([asked]);
        for number in numbers {
            if !puzzle.morphemes([number]).is_disjoint(&own) {
                puzzle.given.push(number);
            }
            if puzzle.given.len() > MOST_LINES as usize {
                break;
            }
            if puzzle.given.len() >= wanted && puzzle.shows_every_part() && puzzle.fixes_the_value()
            {
                puzzle.given.sort_unstable();
                return Some(puzzle);
            }
        }
        None
    }

    fn tokens(&self, numbers: impl IntoIterator<Item = u32>) -> BTreeSet<NumeralToken> {
        let numerals = numbers.into_iter().map(|number| self.language.numeral(number));
        numerals
            .flat_map(|numeral| [numeral.tokens(false), numeral.tokens(true)].concat())
            .collect()
    }

    fn morphemes(&self, numbers: impl IntoIterator<Item = u32>) -> BTreeSet<Morpheme> {
        let morpheme = |token| {
            if let NumeralToken::Morpheme(morpheme) = token { Some(morpheme) } else { None }
        };
        self.tokens(numbers).into_iter().filter_map(morpheme).collect()
    }

    fn shows_every_part(&self) -> bool {
        self.tokens([self.asked]).is_subset(&self.tokens(self.given.iter().copied()))
    }

    /// The solver knows each grammar's values, but a respondent has only equations. They are enough if no
    /// small change of the morphemes' values keeps every line and changes the answer.
    fn fixes_the_value(&self) -> bool {
        let morphemes = self.morphemes(self.given.iter().copied());
        let slopes = |&number: &u32| -> Vec<num_rational::Ratio<i128>> {
            let numeral = self.language.numeral(number);
            morphemes
                .iter()
                .map(|&morpheme| i128::from(numeral.value_and_slope(Some(morpheme)).1).into())
                .collect()
        };
        let mut rows: Vec<Vec<num_rational::Ratio<i128>>> =
            self.given.iter().chain([&self.asked]).map(slopes).collect();
        for index in 0..self.given.len() {
            let row = rows[index].clone();
            let Some(pivot) = row.iter().position(|slope| *slope.numer() != 0) else { continue };
            for later in &mut rows[index + 1..] {
                let factor = later[pivot] / row[pivot];
                later.iter_mut().zip(&row).for_each(|(slope, own)| *slope -= factor * own);
            }
        }
        rows[self.given.len()].iter().all(|slope| *slope.numer() == 0)
    }

    fn text(&self, symbols: &Symbols, variables: Variables, operators: Operators) -> String {
        let morphemes = self.morphemes(self.given.iter().copied());
        let name = |token| match (token, operators) {
            (NumeralToken::Operator(operator), Operators::Greek) => {
                symbols.greek[operator as usize].clone()
            }
            (NumeralToken::Operator(operator), Operators::Nonsense) => {
                symbols.words[operator as usize].clone()
            }
            (NumeralToken::Operator(operator), _) => operator.sign().to_owned(),
            _ => {
                let place = morphemes
                    .iter()
                    .take_while(|&&morpheme| NumeralToken::Morpheme(morpheme) != token)
                    .count();
                symbols.variables(variables)[NumeralOperator::ALL.len() + place].clone()
            }
        };
        let line = |number: u32, value: &str| {
            let tokens = self.language.numeral(number).tokens(operators != Operators::Implicit);
            format!("{} = {value}", numeral::write(&tokens, name))
        };
        let given = self.given.iter().map(|&number| line(number, &number.to_string()));
        given.chain([line(self.asked, "?")]).collect::<Vec<_>>().join("\n")
    }
}
