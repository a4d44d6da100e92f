//! Questions that ask for their result, and checkers' parameters in study files.

use quiz::checkers::NoRunner;
use quiz::{Definition, Item};

fn source(question: &str) -> String {
    format!(
        r#"name = "one"
        title = "One question"
        consent = ""
        default_forms = "all"
        levels = [{{ id = "1", name = "Recall" }}]
        rubrics.plain.scale = [{{ score = 0, label = "" }}, {{ score = 1, label = "" }}]
        forms = [{{ id = "only", set = "all", questions = ["only"] }}]
        [[questions]]
        id = "only"
        level = "1"
        rubric = "plain"
        prompt = "Which?"
        reference = "That one."
        {question}"#
    )
}

fn item(study: &Definition) -> Item {
    study.draw(&study.forms[0], 0).unwrap().remove(0)
}

fn certain_score(study: &Definition, answer: &str) -> Option<i64> {
    let verdict = item(study).check(answer, &study.rubrics["plain"], &NoRunner).unwrap();
    verdict.score.filter(|_| verdict.is_certain).map(|score| score.numerator())
}

const CHOICE: &str =
    "checker = 'phrase'\nkey = 'stack'\nresult = 'choice'\nchoices = ['stack', 'queue']";

#[test]
fn only_another_of_the_choices_is_certainly_wrong() {
    let study = Definition::parse(&source(CHOICE)).unwrap();
    let scores = ["Last in, first out.\nAnswer: Stack", "Answer: queue", "Answer: LIFO"]
        .map(|answer| certain_score(&study, answer));
    assert_eq!(scores, [Some(1), Some(0), None]);
}

#[test]
fn choices_that_differ_in_one_sign_are_told_apart() {
    let question = CHOICE.replace("stack", "O(n!)").replace("queue", "O(n)");
    let study = Definition::parse(&source(&question)).unwrap();
    let scores = ["Answer: O(n!)", "Answer: O(n)"].map(|answer| certain_score(&study, answer));
    assert_eq!(scores, [Some(1), Some(0)]);
}

#[test]
fn a_model_is_told_how_to_close_and_a_person_is_not() {
    let item = item(&Definition::parse(&source(&format!("{CHOICE}\nshuffle = false"))).unwrap());
    assert!(item.text().ends_with("one of the choices:\n- stack\n- queue"), "{}", item.text());
    assert_eq!(item.wording(), "Which?");
}

#[test]
fn a_result_that_cannot_be_asked_for_is_refused() {
    for (question, cause) in [
        ("result = 'choice'", "two or more `choices`"),
        ("result = 'number'\nchoices = ['a', 'b']", "go only with"),
        ("result = 'number'\ninput = 'code'", "code has no `result`"),
        ("result = 'colour'", "colour"),
        (
            "result = 'list'\nchecker = 'number'\nkey = '1'",
            "cannot read a result of the kind `list`",
        ),
        (&CHOICE.replace("'queue'", "'stack'"), "all different"),
        (&CHOICE.replace("key = 'stack'", "key = 'heap'"), "none of the `choices`"),
    ] {
        let error = Definition::parse(&source(question)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_unknown_parameter_is_refused_but_a_stored_study_with_one_still_works() {
    let source = source("checker = 'number'\nparams = { expected = 17, tolerance = 1 }");
    let error = Definition::parse(&source).unwrap_err().to_string();
    assert!(error.contains("the checker `number` has no parameter `tolerance`"), "{error}");
    assert_eq!(certain_score(&Definition::parse_accepted(&source).unwrap(), "17"), Some(1));
}

#[test]
fn what_was_not_read_is_named() {
    let item = item(&Definition::parse(&source("checker = 'number'\nkey = '17'")).unwrap());
    let answer = "Zorblat. So the total is 17.";
    assert_eq!(
        Vec::from_iter(item.unread(answer).into_iter().map(|part| &answer[part])),
        ["Zorblat"]
    );
}
