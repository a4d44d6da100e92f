//! Sums, differences, products and quotients, with brackets.

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub};

use super::{Exact, decimal};

const DEEPEST: usize = 100;

/// `None` if it is no expression, divides by zero, or passes 128 bits.
pub fn evaluate(expression: &str) -> Option<Exact> {
    let plain = expression.replace('×', "*").replace('÷', "/").replace('−', "-");
    let mut reader = Reader { rest: &plain };
    reader.sum(0).filter(|_| reader.rest.trim().is_empty())
}

/// The expression in a question such as `What is 2*(3 - 5)?`, if it has nothing else but words round it.
pub fn expression_in(question: &str) -> Option<&str> {
    let is_wording = |letter: char| letter.is_ascii_alphabetic() || " .?:".contains(letter);
    Some(question.trim_matches(is_wording)).filter(|found| {
        found.contains(['+', '-', '*', '/', '×', '÷', '−']) && evaluate(found).is_some()
    })
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn take(&mut self, signs: &[char]) -> Option<char> {
        let text = self.rest.trim_start();
        self.rest = text.strip_prefix(signs)?;
        text.chars().next()
    }

    fn sum(&mut self, depth: usize) -> Option<Exact> {
        let mut value = self.product(depth)?;
        while let Some(sign) = self.take(&['+', '-']) {
            let next = self.product(depth)?;
            value = if sign == '+' { value.checked_add(&next) } else { value.checked_sub(&next) }?;
        }
        Some(value)
    }

    fn product(&mut self, depth: usize) -> Option<Exact> {
        let mut value = self.factor(depth)?;
        while let Some(sign) = self.take(&['*', '/']) {
            let next = self.factor(depth)?;
            value = if sign == '*' { value.checked_mul(&next) } else { value.checked_div(&next) }?;
        }
        Some(value)
    }

    fn factor(&mut self, depth: usize) -> Option<Exact> {
        match self.take(&['-', '(']) {
            _ if depth > DEEPEST => None,
            Some('-') => Exact::default().checked_sub(&self.factor(depth + 1)?),
            Some(_) => self.sum(depth + 1).filter(|_| self.take(&[')']).is_some()),
            None => {
                let text = self.rest.trim_start();
                self.rest = text
                    .trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
                decimal(&text[..text.len() - self.rest.len()])
            }
        }
    }
}
