//! Tables for `\input`, which need only booktabs and compile with pdflatex in any font encoding.

use serde_json::Value;

use super::{TableWriter, numeric_columns, printed, take_if_large};
use crate::Result;
use crate::export::{OutputTable, TableName};

/// A `tabular` cannot break across pages, so a long table becomes several.
const ROWS_ON_A_PAGE: usize = 40;
/// A column with longer text wraps.
const LONGEST_LINE: usize = 40;
/// TeX cannot set a line of more than about 3,000 letters.
const LONGEST_CELL: usize = 300;
/// Letters that LaTeX's default font encoding cannot build.
const NOT_IN_OT1: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
const MATHS: &str = "α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta κ kappa λ lambda μ mu ν nu ξ xi π pi ρ rho \
    σ sigma τ tau φ varphi ϕ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Π Pi Σ Sigma Φ Phi Ω Omega \
    ≤ leq ≥ geq ≠ neq ≈ approx ≡ equiv ± pm × times ÷ div · cdot → rightarrow ← leftarrow ⇒ Rightarrow ∞ infty ∈ in √ surd";

#[derive(Default)]
pub struct Latex {
    bytes: Vec<u8>,
    /// What opens each `tabular`.
    header: String,
    note: String,
    rows: usize,
}

const FOOTER: &str = "\\bottomrule\n\\end{tabular}\n";

impl TableWriter for Latex {
    fn write(&mut self, name: TableName, part: &OutputTable) -> Result<()> {
        let is_wide = name.is_wide();
        if self.header.is_empty() {
            let mut is_centred = false;
            let alignment = |((place, column), is_numeric): ((usize, &String), bool)| {
                let is_long = |row: &Vec<Value>| {
                    row[place].as_str().is_some_and(|text| text.len() > LONGEST_LINE)
                };
                let kind = if is_centred {
                    "c"
                } else if is_numeric {
                    "r"
                } else if part.rows.iter().any(is_long) {
                    "p{5cm}"
                } else {
                    "l"
                };
                is_centred |= is_wide && column == "level";
                kind
            };
            let alignments: String =
                part.columns.iter().enumerate().zip(numeric_columns(part)).map(alignment).collect();
            let heading = |column: &String| {
                if is_wide { stacked(column.split(' ').map(escape)) } else { escape(column) }
            };
            let headings: Vec<String> = part.columns.iter().map(heading).collect();
            self.header = format!(
                "\\begin{{tabular}}{{{alignments}}}\n\\toprule\n{} \\\\\n\\midrule\n",
                headings.join(" & ")
            );
            self.note = escape(&part.note);
            self.bytes
                .extend(format!("% Needs \\usepackage{{booktabs}}.\n{}", self.header).bytes());
        }
        for (index, row) in part.rows.iter().enumerate() {
            if self.rows > 0
                && self.rows.is_multiple_of(if name == TableName::Wide {
                    ROWS_ON_A_PAGE / 2
                } else {
                    ROWS_ON_A_PAGE
                })
            {
                self.bytes.extend(format!("{FOOTER}\n{}", self.header).bytes());
            }
            self.rows += 1;
            let cell = |text: String| match text.split_once(" [").filter(|_| is_wide) {
                Some((mean, rest)) => stacked(
                    [escape(mean), format!("{{\\scriptsize {}}}", escape(&format!("[{rest}")))]
                        .into_iter(),
                ),
                None => escape(&shortened(text)),
            };
            let emphasised = |place: usize| match cell(printed(&part.columns[place], &row[place])) {
                text if part.bold.contains(&(index, place)) => format!("\\textbf{{{text}}}"),
                text => text,
            };
            let cells = Vec::from_iter((0..row.len()).map(emphasised));
            self.bytes.extend(format!("{} \\\\\n", cells.join(" & ")).bytes());
        }
        Ok(())
    }

    fn take_ready(&mut self) -> Option<Vec<u8>> {
        take_if_large(&mut self.bytes)
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<u8>> {
        self.bytes.extend(FOOTER.bytes());
        if !self.note.is_empty() {
            self.bytes
                .extend(format!("\n\\smallskip{{\\footnotesize {}\\par}}\n", self.note).bytes());
        }
        Ok(self.bytes)
    }
}

fn stacked(lines: impl Iterator<Item = String>) -> String {
    match lines.collect::<Vec<_>>().as_slice() {
        [line] => line.clone(),
        lines => {
            format!("\\begin{{tabular}}[t]{{@{{}}c@{{}}}}{}\\end{{tabular}}", lines.join("\\\\"))
        }
    }
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(LONGEST_CELL) {
        text.replace_range(end.., " […]");
    }
    text
}

fn escape(text: &str) -> String {
    let escaped: String = text.chars().map(escape_letter).collect();
    escaped.replace("--", "-{}-").replace("--", "-{}-")
}

fn escape_letter(letter: char) -> String {
    let command = match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => return format!("\\{letter}"),
        // After `\\`, a bracket or a star would be taken as its argument.
        '[' | ']' | '*' => return format!("{{{letter}}}"),
        '\\' => "\\textbackslash{}",
        '~' => "\\textasciitilde{}",
        '^' => "\\textasciicircum{}",
        '<' => "\\textless{}",
        '>' => "\\textgreater{}",
        '|' => "\\textbar{}",
        '`' => "\\textasciigrave{}",
        '"' => "\\texttt{\"}",
        '−' => "$-$",
        '†' => "$^\\dagger$",
        '…' => "\\dots{}",
        _ if letter.is_control() || letter.is_whitespace() => " ",
        ' '..='~' | '‘' | '’' | '“' | '”' | '–' | '—' | '°' | '²' | '³' | '½' => {
            return letter.to_string();
        }
        'À'..='ž' if letter.is_alphabetic() && !NOT_IN_OT1.contains(letter) => {
            return letter.to_string();
        }
        _ => {
            let mut symbols = MATHS.split_whitespace().skip_while(|word| !word.starts_with(letter));
            return symbols
                .nth(1)
                .map_or(format!("{{[}}U+{:04X}{{]}}", u32::from(letter)), |name| {
                    format!("$\\{name}$")
                });
        }
    };
    command.to_owned()
}
