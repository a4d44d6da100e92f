//! What the names in a program say of the means that it uses.

use regex::{RegexSet, RegexSetBuilder};

use super::TestsParams;
use crate::checkers::code::functions::Code;
use crate::checkers::code::is_among;
use crate::checkers::code::tokens::{CodeToken, TokenKind, text_at, text_before};
use crate::{Error, Result};

/// With these a name can be put together as the program runs.
const INDIRECTIONS: &str = "eval exec getattr __import__ importlib globals vars __builtins__ Function forName getMethod dlsym";

impl TestsParams {
    /// The forbidden name that the code uses, or a way round the ban.
    pub fn offence(&self, code: &Code) -> Option<String> {
        let is_used = |forbidden: &&String| {
            let name = names_in(forbidden).last().unwrap_or_default();
            (0..code.tokens.len()).any(|at| self.uses(code, at, name))
        };
        let is_indirect = |token: &&CodeToken| {
            token.kind == TokenKind::Word && is_among(token.text, INDIRECTIONS)
        };
        let indirection =
            code.tokens.iter().find(is_indirect).filter(|_| !self.forbidden.is_empty());
        self.forbidden.iter().find(is_used).cloned().or(indirection.map(|token| token.text.into()))
    }

    fn uses(&self, code: &Code, at: usize, name: &str) -> bool {
        let CodeToken { kind, text, .. } = code.tokens[at];
        if kind != TokenKind::Word {
            // Such as `items["sort"]` or an include, but no message.
            let is_message = !text.starts_with('#') && text.contains([' ', ':']);
            return !is_message && names_in(text).any(|part| part == name);
        }
        let is_qualified = is_among(text_before(&code.tokens, at, 1), ". :: import");
        let is_own = code.defines(text) && !is_qualified;
        if text == name {
            // The function that was asked for may have the name, and so may C++'s overload for iterators.
            return !is_own || name != self.function || code.mentions("begin");
        }
        let is_call = text_at(&code.tokens, at + 1) == "(";
        is_call && !code.defines(text) && words_of(text).contains(&name.to_lowercase())
    }

    pub(super) fn telltales(&self) -> Result<RegexSet> {
        RegexSetBuilder::new(&self.telltales).case_insensitive(true).build().map_err(|cause| {
            Error::new(format!("each of the `telltales` must be a regular expression: {cause}"))
        })
    }

    /// The code as telltales are sought in it: with no comments or strings, and spaces only between names. The question
    /// chooses the parameters' names, so those tell nothing.
    pub(super) fn outline(&self, code: &Code) -> String {
        let given =
            Vec::from_iter(self.entries(code).into_iter().flat_map(|entry| &entry.parameters));
        let mut outline = String::new();
        for (at, token) in code.tokens.iter().enumerate() {
            // So that no name seems to run on into the next.
            let is_name = |token: &CodeToken| token.kind == TokenKind::Word;
            if at > 0 && is_name(token) && is_name(&code.tokens[at - 1]) {
                outline.push(' ');
            }
            let is_silent = token.kind == TokenKind::Quoted || given.contains(&&token.text);
            outline += if is_silent { "_" } else { token.text };
        }
        outline
    }
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|name| !name.is_empty())
}

/// Both `stable_sort` and `parallelSort` have the word `sort`.
fn words_of(name: &str) -> Vec<String> {
    let spaced = name.chars().flat_map(|letter| {
        letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase())
    });
    String::from_iter(spaced).split('_').map(str::to_owned).collect()
}
