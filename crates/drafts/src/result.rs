//! A person's working and their result are stored as one text, which reads like a model's reply.

/// Between the options that someone has ticked.
pub const BETWEEN_CHOICES: &str = "; ";
const MARK: &str = "Answer: ";

pub fn joined(working: &str, result: &str) -> String {
    match (working.is_empty(), result.trim().is_empty()) {
        (_, true) => working.to_owned(),
        (true, false) => format!("{MARK}{result}"),
        (false, false) => format!("{working}\n\n{MARK}{result}"),
    }
}

/// The working and the result, which `joined` makes the same text of. `fits` says whether the
/// result's control can hold a text; one that it cannot stays in the working.
pub fn parted(text: &str, fits: impl Fn(&str) -> bool) -> (&str, &str) {
    let after_working =
        text.rsplit_once(&format!("\n\n{MARK}")).filter(|(working, _)| !working.is_empty());
    let parts = after_working.or_else(|| Some(("", text.strip_prefix(MARK)?)));
    parts.filter(|(_, result)| !result.trim().is_empty() && fits(result)).unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_apart_and_together_unchanged() {
        let one_line = |result: &str| !result.contains('\n');
        assert_eq!(parted("a\n\n\nAnswer: 3 ", one_line), ("a\n", "3 "));
        for text in [
            "",
            "Answer: 3",
            "\n\nAnswer: 3",
            "a\n\nAnswer: ",
            "a\n\nAnswer: 3\nor 4",
            "Answer: 1\n\nAnswer: 2",
        ] {
            let (working, result) = parted(text, one_line);
            assert_eq!(joined(working, result), text);
        }
    }
}
