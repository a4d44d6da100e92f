//! Finds the functions that a program defines.

use std::ops::Range;

use super::is_among;
use super::tokens::{CodeToken, TokenKind, closing, items, text_at, text_before, tokenize};
use crate::checkers::Language;

#[derive(Debug, Clone)]
pub struct Function<'a> {
    pub name: &'a str,
    /// The class that holds it.
    pub owner: Option<&'a str>,
    /// Those without a default value, and without `self`.
    pub parameters: Vec<&'a str>,
    pub takes_self: bool,
    /// The index of its name among the tokens.
    pub position: usize,
    pub body: Range<usize>,
}

pub struct Code<'a> {
    pub language: Language,
    pub source: &'a str,
    pub tokens: Vec<CodeToken<'a>>,
    pub functions: Vec<Function<'a>>,
}

/// No answer needs more, and following their calls takes quadratic time.
const FUNCTION_LIMIT: usize = 40;

impl<'a> Code<'a> {
    pub fn read(source: &'a str, language: Language) -> Self {
        let mut code =
            Self { language, source, tokens: tokenize(source, language), functions: Vec::new() };
        let found = (0..code.tokens.len()).filter_map(|position| code.function_at(position));
        code.functions = found.take(FUNCTION_LIMIT).collect();
        code
    }

    pub fn body(&self, function: &Function) -> &[CodeToken<'a>] {
        self.tokens.get(function.body.clone()).unwrap_or_default()
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.text == word)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.functions.iter().any(|function| function.name == name)
    }

    pub fn is_void(&self, function: &Function) -> bool {
        text_before(&self.tokens, function.position, 1) == "void"
    }

    pub fn calls(&self, caller: &Function, name: &str) -> bool {
        self.body(caller).windows(2).any(|pair| pair[0].text == name && pair[1].text == "(")
    }

    /// The functions that are offered as the answer, as opposed to helpers and examples.
    pub fn entries(&self) -> Vec<&Function<'a>> {
        let mut entries: Vec<_> = (self.functions.iter())
            .filter(|function| function.parameters.len() == 2)
            .filter(|function| function.name != "main" && !self.is_void(function))
            .filter(|inner| {
                !self.functions.iter().any(|outer| outer.body.contains(&inner.position))
            })
            .collect();
        let is_named = |function: &Function, parts: &str| {
            let name = function.name.to_lowercase();
            parts.split(' ').any(|part| name.contains(part))
        };
        let preferences: [&dyn Fn(&Function) -> bool; 2] =
            [&|function| !is_named(function, "lcm test check print swap extended"), &|function| {
                is_named(function, "gcd gcf hcf euclid greatest divisor")
            }];
        for is_preferred in preferences {
            if entries.iter().any(|function| is_preferred(function)) {
                entries.retain(|function| is_preferred(function));
            }
        }
        let is_helper = |function: &Function| {
            let is_caller =
                |other: &&Function| other.name != function.name && self.calls(other, function.name);
            function.name != "gcd" && entries.iter().any(is_caller)
        };
        entries.iter().copied().filter(|function| !is_helper(function)).collect()
    }

    /// The function and all that it calls, directly or not.
    pub fn reached_from<'b>(&'b self, entry: &'b Function<'a>) -> Vec<&'b Function<'a>> {
        let mut reached = vec![entry];
        let mut next = 0;
        while let Some(&caller) = reached.get(next) {
            for function in &self.functions {
                let is_new = reached.iter().all(|known| known.position != function.position);
                if is_new && self.calls(caller, function.name) {
                    reached.push(function);
                }
            }
            next += 1;
        }
        reached
    }

    fn function_at(&self, position: usize) -> Option<Function<'a>> {
        let name = self.tokens[position];
        if name.kind != TokenKind::Word || is_among(name.text, "if while for switch catch function")
        {
            return None;
        }
        let (list, body) = match self.language {
            Language::Python => self.indented_function(position)?,
            _ => self.braced_function(position)?,
        };
        let mut parameters: Vec<_> = items(self.tokens.get(list)?)
            .into_iter()
            .filter(|item| item.iter().all(|token| token.text != "="))
            .filter_map(|item| {
                let declared = item.iter().take_while(|token| token.text != ":");
                Some(declared.filter(|token| token.kind == TokenKind::Word).last()?.text)
            })
            .collect();
        let takes_self = matches!(parameters.first(), Some(&"self" | &"cls"));
        parameters.drain(..usize::from(takes_self));
        let owner = self.owner(position);
        Some(Function { name: name.text, owner, parameters, takes_self, position, body })
    }

    /// The parameter list and the body, of a `def` or a named `lambda`.
    fn indented_function(&self, position: usize) -> Option<(Range<usize>, Range<usize>)> {
        let tokens = &self.tokens;
        let (first, list) = if text_before(tokens, position, 1) == "def" {
            (position - 1, position + 2..closing(tokens, position + 1))
        } else if text_at(tokens, position + 1) == "=" && text_at(tokens, position + 2) == "lambda"
        {
            (position, position + 3..self.find(position, |token| token.text == ":"))
        } else {
            return None;
        };
        let margin = tokens[first].indent?;
        let start = self.find(list.end, |token| token.text == ":") + 1;
        let end = self.find(start, |token| token.indent.is_some_and(|indent| indent <= margin));
        Some((list, start..end))
    }

    /// The same for a declaration, or a function expression or lambda that is given a name.
    fn braced_function(&self, position: usize) -> Option<(Range<usize>, Range<usize>)> {
        let tokens = &self.tokens;
        let open = match [1, 2, 3].map(|ahead| text_at(tokens, position + ahead)) {
            ["(", ..] => position + 1,
            ["=", "(", _] => position + 2,
            ["=", "function", "("] => position + 3,
            ["=", "function", _] => position + 4,
            ["=", "[", _] => closing(tokens, position + 2) + 1,
            _ => return None,
        };
        let is_inner_name = text_before(tokens, position, 1) == "function"
            && text_before(tokens, position, 2) == "=";
        if text_at(tokens, open) != "(" || is_inner_name {
            return None;
        }
        let close = closing(tokens, open);
        let start = match text_at(tokens, close + 1) {
            "{" => close + 1,
            "=>" => close + 2,
            "const" | "noexcept" | "throws" | "->" => {
                self.find(close, |token| matches!(token.text, "{" | ";"))
            }
            _ => return None,
        };
        let first = tokens.get(start)?;
        let body = if first.text == "{" {
            start + 1..closing(tokens, start)
        } else {
            let ends = |token: &CodeToken| {
                let starts_statement = token.indent == Some(0) && token.kind == TokenKind::Word;
                token.text == ";" || token.depth < first.depth || starts_statement
            };
            start..self.find(start + 1, ends)
        };
        Some((open + 1..close, body))
    }

    fn owner(&self, position: usize) -> Option<&'a str> {
        let tokens = &self.tokens;
        let class = if self.language == Language::Python {
            let outer = (0..=position).rfind(|&index| tokens[index].indent == Some(0))?;
            Some(outer).filter(|&index| tokens[index].text == "class")?
        } else {
            let brace =
                (0..position).rfind(|&index| tokens[index].depth < tokens[position].depth)?;
            (0..brace)
                .rev()
                .take_while(|&index| !matches!(tokens[index].text, ";" | "}" | "{"))
                .find(|&index| matches!(tokens[index].text, "class" | "struct"))?
        };
        Some(text_at(tokens, class + 1))
    }

    /// The first match from `start` on, or the length.
    fn find(&self, start: usize, is_wanted: impl Fn(&CodeToken) -> bool) -> usize {
        let length = self.tokens.len();
        (start..length).find(|&index| is_wanted(&self.tokens[index])).unwrap_or(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Language::{Cpp, Java, JavaScript, Python};

    #[test]
    fn the_offered_function_is_told_from_helpers_and_examples() {
        for (language, source, expected) in [
            (Python, "def mod(a, b): return a % b\ndef f(a, b): return mod(a, b)", "f"),
            (Python, "def gcd(a: int, b: int) -> int: pass\ndef lcm(a, b): gcd(a, b)", "gcd"),
            (Python, "class A:\n  def f(self, a, b): pass\ng = lambda a, b: a", "A.f g"),
            (Python, "def f(a, b):\n  def gcd(x, y): pass", "f"),
            (JavaScript, "const f = (a, b) => b\nvar g = function h(a, b) {}", "f g"),
            (Cpp, "void swap(int *a, int *b) {}\nauto f = [](int a, int b) -> int {};", "f"),
            (Cpp, "int f(int, int);\nint main(int count, char **words) { f(1, 2); }", ""),
            (Java, "public class A { int f(int a, int b) throws E { if (a) {} } }", "A.f"),
        ] {
            let code = Code::read(source, language);
            let names: Vec<_> = (code.entries().iter())
                .map(|entry| {
                    entry.owner.into_iter().chain([entry.name]).collect::<Vec<_>>().join(".")
                })
                .collect();
            assert_eq!(names.join(" "), expected, "{source}");
        }
    }
}
