//! Follows a trace from the inputs, taking each slip at face value to see what comes of it.

use std::collections::{HashMap, HashSet};

use super::Pair;
use super::arithmetic::{gcd, is_bezout_pair, ordered};
use super::statements::GcdStatement;

pub struct Slip {
    pub description: String,
    /// It could as well be a misunderstanding, such as taking the quotient for the remainder.
    pub is_doubtful: bool,
}

#[derive(Default)]
pub struct GcdReplay {
    inputs: Pair,
    /// The larger number first.
    pub pair: Pair,
    pub steps: usize,
    pub slips: Vec<Slip>,
    /// The first statement that is false or out of place, other than a slip in a step.
    pub problem: Option<String>,
    /// Some working is unfinished or on other numbers, as after a copying slip.
    pub has_stray_step: bool,
    /// Numbers that the steps account for.
    known: HashSet<i64>,
    /// What each earlier pair's larger number was reduced to.
    history: HashMap<Pair, i64>,
    /// A division that still lacks its remainder: dividend, divisor and any quotient.
    announced: Option<(i64, i64, Option<i64>)>,
}

impl GcdReplay {
    pub fn new(a: i64, b: i64) -> Self {
        let known = [0, a, b, a / gcd(a, b), b / gcd(a, b)].into();
        Self { inputs: (a, b), pair: ordered(a, b), known, ..Self::default() }
    }

    /// The result that the trace has reached, if it has ended.
    pub fn end(&self) -> Option<i64> {
        match self.pair {
            (larger, 0) => Some(larger),
            (larger, smaller) => (smaller == larger || smaller == 1).then_some(smaller),
        }
    }

    pub fn follow(&mut self, statement: &GcdStatement) {
        match *statement {
            GcdStatement::Division { dividend, divisor, quotient, remainder } => {
                let earlier = self.announced.take_if(|(a, b, _)| (*a, *b) == (dividend, divisor));
                let quotient = quotient.or(earlier.and_then(|(_, _, quotient)| quotient));
                self.finish();
                match remainder {
                    Some(remainder) => self.divide(dividend, divisor, quotient, remainder),
                    None => self.announced = Some((dividend, divisor, quotient)),
                }
            }
            GcdStatement::Quotient(quotient) => {
                let (larger, smaller) = self.pair;
                let is_repeated =
                    self.known.contains(&quotient) && larger.checked_div(smaller) != Some(quotient);
                match &mut self.announced {
                    Some(announced) => announced.2 = Some(quotient),
                    None if is_repeated => {}
                    None => self.announced = Some((larger, smaller, Some(quotient))),
                }
            }
            GcdStatement::Remainder(remainder) => self.remainder(remainder),
            GcdStatement::Reduction { total, factors, rest, is_subtraction } => {
                self.reduction(total, factors, rest, is_subtraction);
            }
            GcdStatement::Pair(left, right) => self.visit(left, right),
            GcdStatement::Row(ref numbers) => self.row(numbers),
            GcdStatement::Falsehood(ref problem) => self.object(problem.clone()),
            GcdStatement::Aside => self.has_stray_step = true,
            GcdStatement::Result(Some((left, right)), _) => self.visit(left, right),
            GcdStatement::Result(None, _) | GcdStatement::Instruction => {}
        }
    }

    /// Such as showing that the inputs, divided by the result, are coprime.
    pub fn is_side_check(&self, (left, right): Pair, result: i64) -> bool {
        let (a, b) = self.inputs;
        let is_reduced = |end: i64| end > 1 && ordered(left, right) == ordered(a / end, b / end);
        result == 1 && self.end().is_some_and(is_reduced)
    }

    fn has_visited(&self, pair: Pair) -> bool {
        pair == self.pair || self.history.contains_key(&pair)
    }

    /// Settles a division that was given a quotient and no remainder.
    pub fn finish(&mut self) {
        self.has_stray_step |= matches!(self.announced, Some((_, _, None)));
        if let Some((dividend, divisor, Some(quotient))) = self.announced.take() {
            if quotient.checked_mul(divisor) == Some(dividend) {
                self.divide(dividend, divisor, Some(quotient), 0);
            } else if dividend.checked_div(divisor) != Some(quotient) {
                self.object(format!("{dividend} / {divisor} is not {quotient}"));
            } else {
                // It may be meant as exact.
                self.has_stray_step = true;
            }
        }
    }

    fn object(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }

    fn remainder(&mut self, remainder: i64) {
        let (larger, smaller) = self.pair;
        if let Some((dividend, divisor, quotient)) = self.announced.take() {
            self.divide(dividend, divisor, quotient, remainder);
        } else if larger.checked_rem(smaller) == Some(remainder)
            && (remainder, self.steps) != (0, 0)
        {
            self.advance(remainder);
        } else if remainder == 0 {
            self.has_stray_step |= smaller != 0;
        } else if !self.known.contains(&remainder) {
            self.divide(larger, smaller, None, remainder);
        } else if remainder != smaller && remainder != larger {
            self.object(format!("the remainder {remainder} is out of place"));
        }
    }

    fn advance(&mut self, rest: i64) {
        let (larger, smaller) = self.pair;
        let quotient = larger.checked_div(smaller).unwrap_or(0);
        self.steps += 1;
        self.known.extend([rest, quotient, quotient * smaller]);
        self.history.insert(self.pair, rest);
        self.pair = ordered(smaller, rest);
    }

    fn slip(&mut self, rest: i64, correction: String, is_doubtful: bool) {
        let description = format!("step {}: {correction}", self.steps + 1);
        let is_doubtful = is_doubtful || rest <= 0 || rest >= self.pair.0;
        self.slips.push(Slip { description, is_doubtful });
        self.advance(rest.max(0));
    }

    fn divide(&mut self, dividend: i64, divisor: i64, quotient: Option<i64>, remainder: i64) {
        let Some(right) = dividend.checked_rem_euclid(divisor) else {
            return self.object(format!("it divides {dividend} by {divisor}"));
        };
        let adds_up = |quotient: i64| {
            quotient.checked_mul(divisor).and_then(|product| product.checked_add(remainder))
                == Some(dividend)
        };
        let holds = quotient.map_or(remainder == right, adds_up);
        let is_next = (dividend, divisor) == self.pair;
        let correction = || format!("{dividend} mod {divisor} is {right}, not {remainder}");
        if holds {
            if is_next && (0..dividend).contains(&remainder) {
                self.advance(remainder);
            } else {
                self.has_stray_step |= !self.history.contains_key(&(dividend, divisor));
            }
        } else if remainder == right {
            self.object(format!("{dividend} / {divisor} has the wrong quotient"));
            if is_next {
                self.advance(remainder);
            }
        } else if is_next {
            let may_be_quotient = quotient.is_none() && remainder == dividend / divisor;
            self.slip(remainder, correction(), may_be_quotient || remainder >= divisor);
        } else if self.history.get(&(dividend, divisor)) != Some(&remainder) {
            self.object(correction());
        }
    }

    fn reduction(&mut self, total: i64, (left, right): Pair, rest: i64, is_subtraction: bool) {
        let (larger, smaller) = self.pair;
        let Some(product) = left.checked_mul(right) else {
            return self.object(format!("{left} * {right} is out of place"));
        };
        let difference = total.saturating_sub(product);
        let is_multiple = product > 0 && product.checked_rem(smaller) == Some(0);
        let is_on_pair = total == larger && is_multiple;
        let is_repeated = [left, right, product]
            .iter()
            .any(|divisor| self.history.get(&(total, *divisor)) == Some(&rest));
        if is_on_pair && (is_subtraction || left == smaller || right == smaller) {
            self.announced = None;
            if difference == rest && rest >= 0 {
                self.advance(rest);
            } else if is_subtraction {
                let correction = format!("{total} - {product} is {difference}, not {rest}");
                self.slip(rest, correction, difference < 0);
            } else {
                self.divide(total, smaller, Some(product / smaller), rest);
            }
        } else if difference == rest {
            let factors_input =
                rest == 0 && (total == self.inputs.0 || total == self.inputs.1) && self.steps == 0;
            self.has_stray_step |= !is_repeated && !factors_input;
        } else if !is_repeated {
            self.object(match rest {
                0 if !is_subtraction => format!("{left} * {right} is {product}, not {total}"),
                _ => format!("{total} - {product} is {difference}, not {rest}"),
            });
        }
    }

    /// A pair is the present one, an earlier one, or the outcome of a step.
    fn visit(&mut self, left: i64, right: i64) {
        let visited = ordered(left, right);
        if self.has_visited(visited) {
            return;
        }
        self.finish();
        let ((larger, smaller), (a, b)) = (self.pair, self.inputs);
        let rest = if left == smaller { right } else { left };
        let is_check = self.end().is_some_and(|end| {
            visited == (end, 0)
                || visited == ordered(a / end, b / end)
                || is_bezout_pair((left, right), (a, b))
                || is_bezout_pair((right, left), (a, b))
        });
        let is_step = smaller > 0 && (left == smaller || right == smaller);
        if is_step && (0..larger).contains(&rest) && (larger - rest) % smaller == 0 {
            self.advance(rest);
        } else if is_check || visited == self.pair {
            // Nothing new is claimed.
        } else if is_step && (0..smaller).contains(&rest) {
            self.divide(larger, smaller, None, rest);
        } else if is_step && (0..larger).contains(&rest) {
            let correction = format!("{larger} - {smaller} is {}, not {rest}", larger - smaller);
            // Only a near miss is plainly a subtraction.
            self.slip(rest, correction, (larger - smaller - rest).abs() * 2 > smaller);
        } else {
            self.object(format!("({left}, {right}) does not follow from ({larger}, {smaller})"));
        }
    }

    fn row(&mut self, numbers: &[i64]) {
        // A run of pairs, as in `9,6 > 6,3 > 3,0`.
        let mut pairs = numbers.chunks(2).zip(numbers.chunks(2).skip(1));
        if numbers.len() >= 4
            && numbers.len().is_multiple_of(2)
            && pairs.all(|(one, next)| one[1] == next[0])
            && numbers[1] > numbers[3]
            && numbers[0] / numbers[1].max(1) != numbers[2]
        {
            return numbers.chunks(2).for_each(|pair| self.visit(pair[0], pair[1]));
        }
        let numbers = match *numbers {
            [index, a, b, ..]
                if index <= self.steps as i64 + 2 && self.has_visited(ordered(a, b)) =>
            {
                &numbers[1..]
            }
            _ => numbers,
        };
        let (larger, smaller) = self.pair;
        let (quotient, remainder) = (larger.checked_div(smaller), larger.checked_rem(smaller));
        let is_sequence = numbers.windows(3).all(|run| run[0].checked_rem(run[1]) == Some(run[2]));
        let division = match *numbers {
            [a, b, q, r] | [a, q, b, r] | [q, a, b, r] | [a, b, r, q]
                if !is_sequence && (a, b) == self.pair && Some(q) == quotient =>
            {
                Some((q, r))
            }
            [q, r]
                if self.announced == Some((larger, smaller, None))
                    && Some(q) == quotient
                    && q != smaller
                    && r < smaller =>
            {
                Some((q, r))
            }
            _ => None,
        };
        if let Some((quotient, remainder)) = division {
            self.announced = None;
            return self.divide(larger, smaller, Some(quotient), remainder);
        }
        match *numbers {
            [left, right] if right == smaller || Some(left) != remainder => {
                self.visit(left, right);
            }
            // The first row of a table that starts with the smaller input only swaps them.
            [a, b, 0, r] | [a, b, r] if a < b && a == r && (b, a) == self.pair => {}
            // A list of divisors.
            [1, ..] if numbers.is_sorted() => self.has_stray_step = true,
            [first, ..] if Some(first) == remainder => {
                numbers.iter().for_each(|number| self.visit(self.pair.1, *number));
            }
            [a, b, ref rest @ ..] => {
                self.visit(a, b);
                let mut previous = a.min(b);
                // From the smaller input, the first step gives it back.
                for &number in rest.iter().skip(usize::from(a < b && rest.first() == Some(&a))) {
                    self.visit(previous, number);
                    previous = previous.min(number);
                }
            }
            _ => {}
        }
    }
}
