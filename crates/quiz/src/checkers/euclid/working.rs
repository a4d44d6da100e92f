//! Reads the working of a trace as a list of statements.

use super::expression::{self, Chain, Operator};
use super::phrase::{self, Found};
use super::statements::{self, Statement};
use super::tokens::{Tokens, ends_sentence, ends_value, is_among};

const RESULT_WORDS: &str = "gcd answer result return returns returned output outputs boxed \
                            lastnonzero solution";
const LINKS: &str = "is = : -> , -- - ( be was so as \n";
/// All that may stand between a result word and its value. "The GCD is a multiple of 6" names none.
const BRIDGES: &str = "of these those them both two numbers number integers inputs values value a b \
                       and here then also still must will has to comes out turns which that it its \
                       last final previous current divisor remainder nonzero at in this step \
                       case equal ) ≡";

type Meaning = fn(&Found) -> Option<Statement>;

/// A is the dividend, B the divisor, Q the quotient and R the remainder. The first match wins.
const PHRASES: &[(&str, Meaning)] = &[
    ("remainder of|when|from ~divide A /|by|mod B is|=|: R", division),
    ("remainder when A is / B is|=|: R", division),
    ("A ≡|= R ( mod B )", division),
    ("A ≡ R mod B", division),
    ("A : B = Q remainder R", division),
    ("A mod B ≡|:|leaves R", division),
    ("mod|remainder ( A , B ) =|is|-> R", division),
    ("A / B =|is|gives|-> Q ... R", division),
    (
        "divide ~larger ~number ~( A ~) by ~smaller|previous|new|this|that ~remainder|number ~(|, B ~)",
        division,
    ),
    ("divide ~previous|last divisor ~( A ~) by ~previous|last|new remainder ~( B ~)", division),
    ("divide B into A", division),
    ("A over B", division),
    ("B goes|fits|divides ~evenly|perfectly in|into A ~, Q times", division),
    ("B goes|fits|divides evenly|perfectly in|into A", exact_division),
    ("B goes|fits in|into A evenly|perfectly", exact_division),
    ("B into A ~is|goes|= Q", division),
    ("B goes|fits in|into A", division),
    ("B ~evenly divides A", exact_division),
    ("A is ~evenly divisible by B", exact_division),
    ("A is multiple of B", exact_division),
    ("B is factor|divisor of A", exact_division),
    ("subtract|take B ~away from A ~Q ~times ~,|:|to|and ~gives|get|leaves|=|->|is R", subtraction),
    ("a|m|x|dividend =|: A ~,|;|\n|and ~and b|n|y|divisor =|: B", pair),
    ("b|n|divisor =|: B ~,|;|\n|and ~and a|m|dividend =|: A", pair),
    ("replace|replacing A with|by B", |found| Some(Statement::Unread(found.get(b'B')))),
    ("and A with|by B", |found| Some(Statement::Unread(found.get(b'B')))),
    ("quotient|q ~is|of|=|: Q", |found| found.get(b'Q').map(Statement::Quotient)),
    ("remainder ~here|this ~is|of|=|:|becomes ~= R", remainder),
    ("a mod b =|is R", remainder),
    ("leaves ~remainder ~of R", remainder),
    ("R left|remaining|remains", remainder),
    ("with R remainder", remainder),
    ("( R ) is gcd|answer|result", result),
    ("R ~, is ~our|their|your ~final gcd|answer|result|lastnonzero", result),
    ("s|u|x = - A ,|and t|v|y = B", |found| {
        Some(Statement::Pair(-found.get(b'A')?, found.get(b'B')?))
    }),
    ("s|u|x = A ,|and t|v|y = - B", |found| {
        Some(Statement::Pair(found.get(b'A')?, -found.get(b'B')?))
    }),
];

fn division(found: &Found) -> Option<Statement> {
    Some(Statement::Division {
        dividend: found.get(b'A')?,
        divisor: found.get(b'B')?,
        quotient: found.get(b'Q'),
        remainder: found.get(b'R'),
    })
}

fn exact_division(found: &Found) -> Option<Statement> {
    let (dividend, divisor) = (found.get(b'A')?, found.get(b'B')?);
    Some(Statement::Division { dividend, divisor, quotient: None, remainder: Some(0) })
}

fn subtraction(found: &Found) -> Option<Statement> {
    Some(Statement::Reduction {
        total: found.get(b'A')?,
        factors: (found.get(b'Q').unwrap_or(1), found.get(b'B')?),
        rest: found.get(b'R')?,
        is_subtraction: true,
    })
}

fn pair(found: &Found) -> Option<Statement> {
    Some(Statement::Pair(found.get(b'A')?, found.get(b'B')?))
}

fn remainder(found: &Found) -> Option<Statement> {
    found.get(b'R').map(Statement::Remainder)
}

fn result(found: &Found) -> Option<Statement> {
    found.get(b'R').map(Statement::Result)
}

pub fn read(tokens: &Tokens) -> Vec<Statement> {
    let mut reader = Reader { tokens, statements: Vec::new(), awaits_result: false };
    let mut at = 0;
    while at < tokens.len() {
        at = reader
            .rule(at)
            .or_else(|| reader.phrase(at))
            .or_else(|| reader.row(at))
            .or_else(|| reader.chain(at))
            .unwrap_or_else(|| reader.word(at));
    }
    reader.statements
}

/// Each method reads what starts at a position, if it can, and returns where that ends.
struct Reader<'a> {
    tokens: &'a Tokens,
    statements: Vec<Statement>,
    /// This sentence has named the result without yet giving its value.
    awaits_result: bool,
}

impl Reader<'_> {
    /// "Until the remainder is 0" describes the algorithm, and is no step.
    fn rule(&self, at: usize) -> Option<usize> {
        let rule = "until|when|once|if|while|before ~get|reach ~remainder|b ~is|=|of|becomes|reaches|was|≠|> ~not Z";
        phrase::find(self.tokens, at, rule)
            .filter(|found| found.get(b'Z') == Some(0))
            .map(|found| found.end)
    }

    fn phrase(&mut self, at: usize) -> Option<usize> {
        let (statement, end) = PHRASES.iter().find_map(|(phrase, meaning)| {
            let found = phrase::find(self.tokens, at, phrase)?;
            Some((meaning(&found)?, found.end))
        })?;
        // In "r 22 = ...", or "remainder, 462 = ...", the number starts an equation.
        let starts_equation =
            self.tokens.text(end) == "=" && expression::parse(self.tokens, end + 1).is_some();
        if starts_equation && matches!(statement, Statement::Remainder(_) | Statement::Quotient(_))
        {
            return None;
        }
        if let Statement::Division { .. } = statement
            && self.tokens.before(end) == "#"
            && is_among(self.tokens.text(end), "= is gives")
            && let Some(quotient) = self.lone_number(end + 1)
        {
            self.statements.extend([statement, Statement::Quotient(quotient)]);
            return Some(end + 2);
        }
        match statement {
            Statement::Remainder(value) if self.awaits_result && value != 0 => {
                self.statements.push(Statement::Result(value));
            }
            statement => self.statements.push(statement),
        }
        self.awaits_result = false;
        Some(end)
    }

    fn lone_number(&self, at: usize) -> Option<i64> {
        let (expression, end) = expression::parse(self.tokens, at)?;
        expression.number().filter(|_| end == at + 1 && self.tokens.text(end) != "=")
    }

    /// Bare numbers with one kind of separator, so that `24,15 > 15,9` is two rows.
    fn row(&mut self, start: usize) -> Option<usize> {
        let mut numbers = vec![self.lone_number(start)?];
        let separator = self.tokens.text(start + 1);
        let stride = if separator == "#" { 1 } else { 2 };
        let is_column = separator == "\n" && self.tokens.before(start) == "\n";
        if !(is_column || is_among(separator, "# , | -> > ; and")) {
            return None;
        }
        let mut last = start;
        while self.tokens.text(last + 1) == separator
            && let Some(number) = self.lone_number(last + stride)
            && !is_among(self.tokens.text(last + stride + 1), "goes fits divides is into ≡")
            && (!is_column || self.tokens.text(last + stride + 1) == "\n")
        {
            numbers.push(number);
            last += stride;
        }
        (numbers.len() > 1).then(|| {
            self.awaits_result &=
                numbers.len() == 2 && !is_among(self.tokens.before(start), "is =");
            self.statements.push(Statement::Row(numbers));
            last + 1
        })
    }

    fn chain(&mut self, at: usize) -> Option<usize> {
        // In "answer - 22" the dash is punctuation.
        if self.tokens.text(at) == "-" && is_among(self.tokens.before(at), RESULT_WORDS) {
            return None;
        }
        let chain = Chain::parse(self.tokens, at)?;
        if let [only] = chain.sides.as_slice() {
            if let Some(value) = only.number() {
                self.lone(value, &chain);
                return Some(chain.end);
            }
            self.awaits_result |= only.operands(Operator::Gcd).is_some();
            self.awaits_result &=
                only.values(Operator::Gcd).or(only.values(Operator::Pair)).is_some();
        }
        let statements = statements::from_chain(&chain);
        // Such as "gcd = 2 * 3 = 6".
        let is_computed_result = self.awaits_result
            && is_among(self.tokens.before(at), "= is")
            && !matches!(statements.first(), Some(Statement::Pair(..)));
        self.statements.extend(statements);
        if let [first, .., last] = chain.sides.as_slice() {
            let value = first.number().or(last.number()).filter(|_| is_computed_result);
            self.statements.extend(value.map(Statement::Result));
            self.awaits_result = last.operands(Operator::Gcd).is_some();
        }
        Some(chain.end)
    }

    fn lone(&mut self, value: i64, chain: &Chain) {
        let (before, after) = (self.tokens.before(chain.start), self.tokens.text(chain.end));
        let earlier = self.tokens.text(chain.start.wrapping_sub(2));
        let is_linked = is_among(before, LINKS)
            || is_among(before, RESULT_WORDS)
            || (before == "of" && is_among(earlier, RESULT_WORDS))
            || (earlier, before) == ("equal", "to");
        let is_concluded = is_among(before, "so -> its thats get got . \n")
            || (before == "is" && is_among(earlier, "it which that"))
            || (earlier, before) == ("\n", "=");
        let is_given_with_reason = chain.start == 0 && ends_value(after);
        self.statements.push(if self.awaits_result && is_linked && ends_value(after) {
            Statement::Result(value)
        } else if is_given_with_reason || is_concluded && ends_sentence(after) {
            Statement::Conclusion(value)
        } else if is_among(before, "is be its") && ends_value(after) {
            Statement::Assertion(value)
        } else {
            Statement::Unread(Some(value))
        });
        self.awaits_result = false;
    }

    fn word(&mut self, at: usize) -> usize {
        let (before, text) = (self.tokens.before(at), self.tokens.text(at));
        let is_heading =
            text == "\n" && (is_among(before, "is = :") || is_among(before, RESULT_WORDS));
        let is_formula = text == "gcd"
            && self.tokens.text(at + 1) == "("
            && phrase::find(self.tokens, at + 2, "a , b )").is_none();
        let is_bridge =
            is_heading || (text != "\n" && is_among(text, LINKS)) || is_among(text, BRIDGES);
        self.awaits_result = if is_among(text, RESULT_WORDS) {
            !is_formula
        } else {
            self.awaits_result && is_bridge
        };
        if text == "#" && !is_among(before, "≈ =") {
            self.statements.push(Statement::Unread(None));
        } else if is_among(text, "evenly perfectly") {
            self.statements.push(Statement::Remainder(0));
        }
        at + 1
    }
}
