//! LaTeX in a prompt or an answer, as MathML.

use math_core::{LatexToMathML, MathDisplay};

use super::text::escape;

/// The converter recurses, so a formula may be only so long and so deep.
const LONGEST: usize = 2000;
const DEEPEST: usize = 20;
pub const MOST_COMMANDS: usize = 60;
const ELEMENTS: &str = "math menclose mfrac mi mn mo mover mroot mrow mspace msqrt mstyle msub msubsup \
    msup mtable mtd mtext mtr munder munderover";
const ATTRIBUTES: &str = "accent accentunder display displaystyle form linethickness lspace mathvariant \
    movablelimits rspace scriptlevel stretchy symmetric width";

/// HTML for the formula, or for its source if it cannot be shown faithfully.
pub fn formula(latex: &str, is_display: bool) -> String {
    mathml(latex, is_display).unwrap_or_else(|| format!("<code>{}</code>", escape(latex)))
}

fn mathml(latex: &str, is_display: bool) -> Option<String> {
    let depths = latex.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    // `%` begins a comment in LaTeX, but in these answers it is a remainder.
    let latex = latex.replace("\\%", "%").replace('%', "\\%");
    if latex.len() > LONGEST
        || depths.max()? > DEEPEST
        || latex.matches('\\').count() > MOST_COMMANDS
    {
        return None;
    }
    let display = if is_display { MathDisplay::Block } else { MathDisplay::Inline };
    plain(&LatexToMathML::default().convert_with_local_state(&latex, display).ok()?.mathml)
}

/// Rebuilds the converter's output from known elements and attributes alone, so that nothing rests
/// on how it escapes.
fn plain(mathml: &str) -> Option<String> {
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    let mut output = String::new();
    for piece in mathml.split('<').skip(1) {
        let (tag, text) = piece.split_once('>')?;
        let (opening, closing) = tag.strip_suffix('/').map_or((tag, ""), |opening| (opening, "/"));
        let (name, attributes) = opening.split_once(' ').unwrap_or((opening, ""));
        is_in(ELEMENTS, name.strip_prefix('/').unwrap_or(name)).then_some(())?;
        output += &format!("<{name}");
        for (attribute, value) in
            attributes.split_terminator("\" ").filter_map(|pair| pair.split_once("=\""))
        {
            let value = value.trim_end_matches('"');
            let is_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
            if is_word && is_in(ATTRIBUTES, attribute) {
                output += &format!(" {attribute}=\"{value}\"");
            }
        }
        output += &format!("{closing}>{}", text.replace('>', "&gt;"));
    }
    Some(output)
}
