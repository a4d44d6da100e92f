//! What the names in a program say of the means that it uses.

use super::TestsParams;
use crate::checkers::code::functions::Code;
use crate::checkers::code::is_among;
use crate::checkers::code::tokens::{CodeToken, TokenKind, text_at, text_before};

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

    /// The question chooses the parameters' names, so those tell nothing.
    pub(super) fn lacks_telltales(&self, code: &Code) -> bool {
        let given =
            Vec::from_iter(self.entries(code).into_iter().flat_map(|entry| &entry.parameters));
        let is_chosen = |pair: &&[CodeToken]| {
            pair[0].kind == TokenKind::Word && !given.contains(&&pair[0].text)
        };
        // With the sign that follows, so that `done[` means an array and no flag.
        let names = code.tokens.windows(2).filter(is_chosen);
        let names =
            Vec::from_iter(names.map(|pair| [pair[0].text, pair[1].text].concat().to_lowercase()));
        let is_there = |sign: &String| names.iter().any(|name| name.contains(&sign.to_lowercase()));
        !self.telltales.is_empty() && !self.telltales.iter().any(is_there)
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
