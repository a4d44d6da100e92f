//! Mistakes after which C and C++ often give right values all the same, from what is left in a
//! register or on the stack.

use super::functions::{Code, Function};
use super::tokens::{TokenKind, closing, text_at, text_before};
use super::{excerpt, is_among};
use crate::checkers::Language;

/// As in "it …".
pub fn flaw(code: &Code, function: &Function) -> Option<String> {
    if !matches!(code.language, Language::C | Language::Cpp) {
        return None;
    }
    let body = code.body(function);
    let drops_result = |index: usize| {
        body[index].text == function.name
            && is_among(text_before(body, index, 1), "; { } ) else")
            && text_at(body, closing(body, index + 1) + 1) == ";"
    };
    let last_return = body.iter().rposition(|token| token.text == "return");
    let may_run_off_the_end = last_return.is_none_or(|index| {
        let is_nested = body[index].depth > body[0].depth;
        let has = |word| body.iter().any(|token| token.text == word);
        let is_endless = body
            .windows(3)
            .any(|run| is_among(run[0].text, "while for") && is_among(run[2].text, "1 true ;"));
        is_nested && !has("else") && !is_endless
    });
    let gives_value = function.name != "main" && !code.is_void(function);
    if gives_value && (may_run_off_the_end || (0..body.len()).any(drops_result)) {
        return Some("lacks a `return`".into());
    }
    let is_read_unset = |&index: &usize| {
        let is_declared_bare = body[index].kind == TokenKind::Word
            && is_among(text_before(body, index, 1), "int long unsigned ,")
            && is_among(text_at(body, index + 1), "; ,")
            && body[index].depth == body[0].depth;
        let next_use = || (index + 1..body.len()).find(|&next| body[next].text == body[index].text);
        is_declared_bare
            && next_use().is_some_and(|next| {
                text_at(body, next + 1) != "=" && !is_among(text_before(body, next, 1), "& >>")
            })
    };
    let unset = (0..body.len()).find(is_read_unset)?;
    Some(format!("reads `{}` before setting it", excerpt(body[unset].text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undefined_behaviour_is_noticed() {
        for (body, is_flawed) in [
            ("if (!b) return a; else f(b, a % b);", true),
            ("while (b) { a %= b; swap(a, b); if (!b) return a; }", true),
            ("int r; while (r) { r = a % b; a = b; b = r; } return a;", true),
            ("int r; while (b) { r = a % b; a = b; b = r; } return a;", false),
            ("if (!b) { return a; } else { return f(b, a % b); }", false),
        ] {
            let source = format!("int f(int a, int b) {{ {body} }}");
            let code = Code::read(&source, Language::C);
            assert_eq!(flaw(&code, &code.functions[0]).is_some(), is_flawed, "{body}");
        }
    }
}
