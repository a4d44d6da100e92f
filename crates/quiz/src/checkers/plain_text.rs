//! Takes the Markdown, LaTeX and HTML off an answer, so that one parser reads every notation.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Lines stay lines. Arrows become `->`, products `*`, quotients `/`, and dashes `-`; a labelled
/// arrow becomes `-7->`. Emphasis, code marks, maths delimiters and braces go.
pub fn plain_text(answer: &str) -> String {
    let mut text = answer.replace("\r\n", "\n");
    for (pattern, replacement) in STRUCTURES.iter() {
        text = pattern.replace_all(&text, *replacement).into_owned();
    }
    let text = COMMAND.replace_all(&text, |found: &Captures| command(&found[1]).to_owned());
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '→' | '⟶' | '➔' | '➝' | '➜' | '↦' => plain += "->",
            '←' | '⟵' => plain += "<-",
            '⇒' | '⟹' => plain += "=>",
            '×' | '·' | '⋅' | '∗' | '✕' => plain.push('*'),
            '÷' | '∕' => plain.push('/'),
            '−' | '–' | '‑' => plain.push('-'),
            '—' => plain += " -- ",
            '‘' | '’' => plain.push('\''),
            '“' | '”' => plain.push('"'),
            '\r' => plain.push('\n'),
            // Full-width digits and signs, from East Asian keyboards.
            '\u{ff01}'..='\u{ff5e}' => plain.extend(char::from_u32(u32::from(letter) - 0xfee0)),
            '{' | '}' | '$' | '`' | '\u{200b}' | '\u{feff}' => {}
            _ if letter != '\n' && letter.is_whitespace() => plain.push(' '),
            _ => plain.push(letter),
        }
    }
    plain
}

static STRUCTURES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    [
        (r"\\(?:text|textbf|textit|mathrm|mathbf|mathit|operatorname)\s*\{([^{}]*)\}", "$1"),
        (r"\\(?:begin|end)\{[a-z*]+\}(?:\{[lcr|]+\})?", "\n"),
        (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", "$1 / $2"),
        (r"\\x(?:long)?rightarrow\{([^{}]*)\}", " -$1-> "),
        (r"\\(?:overset|stackrel)\{([^{}]*)\}\{\\(?:to|rightarrow|longrightarrow)\}", " -$1-> "),
        (r"\\pmod\s*\{([^{}]*)\}", " (mod $1)"),
        (r"\{,\}", ","),
        (r"</?(?:p|br|li|ul|ol|div) ?/?>", "\n"),
        (r"</?(?:b|i|em|strong|code)>", ""),
        (r"<del>|</(?:del|s)>", "~~"),
        // Edge labels in Mermaid and Graphviz.
        (r"-+> ?\|(\d+)\|", " -$1-> "),
        (r#"\[label ?= ?"?(\d+)"?\]"#, "[capacity $1]"),
        (r"&\s*(=|\\to|\\rightarrow|\\equiv)", " $1"),
        // Between digits, two stars are a power.
        (r"(\d)\*\*(\d)", "$1^$2"),
        (r"\*\*|__", ""),
        (r"(?m)(^|[\s(])\*([^\s*](?:[^*\n]*[^\s*])?)\*($|[\s).,:;!?])", "$1$2$3"),
        (r"(?m)^([ \t]*)[*•][ \t]", "$1- "),
        (r"(?m)^[ \t]*#{1,6}[ \t]", ""),
    ]
    .map(|(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement))
    .into()
});

static COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\([a-zA-Z]+|.)").expect("a valid pattern"));

fn command(name: &str) -> &str {
    match name {
        "times" | "cdot" | "ast" | "*" => " * ",
        "div" => " / ",
        "mod" | "bmod" | "pmod" => " mod ",
        "to" | "rightarrow" | "longrightarrow" | "mapsto" => " -> ",
        "leftarrow" | "longleftarrow" | "gets" => " <- ",
        "Rightarrow" | "Longrightarrow" | "implies" => " => ",
        "equiv" => " ≡ ",
        "ne" | "neq" => " ≠ ",
        "le" | "leq" => " ≤ ",
        "ge" | "geq" => " ≥ ",
        "approx" => " ≈ ",
        "infty" => "∞",
        "dots" | "ldots" | "cdots" => " ... ",
        "boxed" => " boxed ",
        "\\" | "[" | "]" => "\n",
        "quad" | "qquad" => "  ",
        "," | ";" | ":" | " " => " ",
        "(" | ")" | "!" | "left" | "right" | "displaystyle" | "hline" => "",
        // Such as `\gcd`, `\min` and `\%`.
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::plain_text;

    #[test]
    fn markup_goes_and_the_mathematics_stays() {
        for (written, plain) in [
            (r"\( 946 = 2 \times 462 + 22 \)", "946 = 2 * 462 + 22"),
            (r"**GCD** is $\boxed{22}$", "GCD is boxed 22"),
            (r"s \xrightarrow{7} u → t", "s -7-> u -> t"),
            (r"\gcd(4{,}088, 73) \text{ and } 9 \bmod 2", "gcd(4,088, 73) and 9 mod 2"),
            ("* 2*3*4 is *not* 2**3", "- 2*3*4 is not 2^3"),
        ] {
            assert_eq!(plain_text(written).split_whitespace().collect::<Vec<_>>().join(" "), plain);
        }
    }
}
