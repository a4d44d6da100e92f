use quiz::checkers::{Checker, Setting};
use serde_json::{Value, json};

/// It lends the replies its words and its numbers.
const PROMPT: &str = "Tom has 20 apples and gives away 5 to Mary and his friends. How many has Tom left after 3 days?";

/// The certain score, or `?` for an answer that goes to a person.
pub fn mark(checker: &str, expected: Value, reply: &str) -> char {
    let params = json!({"expected": expected});
    let checker = Checker::of_item(checker, params.as_object().unwrap()).unwrap();
    let setting = Setting { prompt: PROMPT, is_right_or_wrong: true, ..Setting::BARE };
    let verdict = checker.check(reply, setting).unwrap();
    verdict
        .score
        .filter(|_| verdict.is_certain)
        .map_or('?', |score| if score == 2.into() { '2' } else { '0' })
}

#[test]
fn model_labelled_replies_get_their_mark() {
    let mut faults = Vec::new();
    for line in include_str!("replies.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let [checker, expected, label, reply] = line.splitn(4, " | ").collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let expected =
            if checker == "ordering" { expected.split(' ').collect() } else { expected.into() };
        let found = mark(checker, expected, &reply.replace('⏎', "\n"));
        faults.extend((!label.contains(found)).then(|| format!("{found}: {line}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
