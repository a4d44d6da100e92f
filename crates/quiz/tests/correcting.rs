//! Which edits are corrections of an item, and which must be asked about.

use quiz::{Corrected, Definition, EarlierAnswers, LaterVersion};

fn study(question: &str) -> Definition {
    let source = format!(
        r#"name = "one"
        title = "One question"
        consent = ""
        default_forms = "all"
        levels = [{{ id = "1", name = "Execution" }}]
        rubrics.plain.scale = [{{ score = 0, label = "" }}, {{ score = 1, label = "" }}]
        forms = [{{ id = "only", set = "all", questions = ["it"] }}]
        [[questions]]
        id = "it"
        level = "1"
        rubric = "plain"
        {question}"#
    );
    Definition::parse(&source).unwrap()
}

/// For several seeds: what each was asked, and what it has become.
fn edited(
    before: &str,
    after: &str,
    decision: Option<EarlierAnswers>,
) -> Vec<(quiz::Item, Corrected)> {
    let (before, after) = (study(before), study(after));
    let follow = |seed: u64| {
        let item = before.draw(&before.forms[0], seed).unwrap().remove(0);
        let later = [LaterVersion { definition: &after, decision }];
        (item.clone(), before.correct(item, Some(("only", seed.into())), &later))
    };
    (0..8).map(follow).collect()
}

#[test]
fn new_choices_a_new_image_or_a_keyless_questions_new_reference_are_asked_about() {
    let choice = r#"prompt = "Which purrs?"
        reference = "It."
        checker = "phrase"
        result = "choice"
        choices = ["cat", "cod"]
        key = "cat""#;
    let image = r#"prompt = "How many dots?"
        reference = "So many."
        checker = "number"
        key = 4
        image = { alt = "Dots", data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==" }"#;
    let keyless = r#"prompt = "Explain {{ a }} plus 2."
        reference = "Think of plus."
        parameters = "a = between(1, 9)""#;
    for (before, after) in [
        (choice, choice.replace("cat", "dog")),
        (image, image.replace("key = 4", "key = 7").replace("M9QDw", "M9QDx")),
        (keyless, keyless.replace("plus", "times")),
    ] {
        for (asked, corrected) in edited(before, &after, None) {
            assert!(corrected.is_in_doubt && corrected.item == asked, "{after}");
        }
    }
}

#[test]
fn a_formula_is_corrected_even_as_its_values_are_renamed_or_a_helper_goes() {
    let question = |prompt: &str, lines: &str| {
        format!(
            "prompt = '{prompt}'\nreference = 'So.'\nchecker = 'number'\nparameters = \"{lines}\""
        )
    };
    let before = question(
        "Waht is {{ a }} {{ sign }} 2?",
        r"a = between(5, 99)\nsign = '+'\nanswer = a - 2",
    );
    for name in ["a", "x"] {
        let lines = format!(r"{name} = between(5, 99)\nanswer = {name} + 2");
        let after = question(&format!("What is {{{{ {name} }}}} + 2?"), &lines);
        assert!(edited(&before, &after, None).iter().all(|(_, corrected)| corrected.is_in_doubt));
        for (asked, corrected) in edited(&before, &after, Some(EarlierAnswers::Correct)) {
            assert_eq!(corrected.item.key, asked.key.as_i64().unwrap() + 4);
        }
    }
}

#[test]
fn rows_that_repeat_a_question_keep_their_own_keys() {
    let before = r#"generator = "word-problem"
        data = "sums"
        checker = "number"
        prompt = "Solve this."
        reference = "So."
        [data.sums]
        rows = [{ question = "Guess.", answer = "5" }, { question = "Guess.", answer = "4" }]"#;
    for (asked, corrected) in edited(before, &before.replace("So.", "Thus."), None) {
        assert_eq!((corrected.item.key, &*corrected.item.reference), (asked.key, "Thus."));
    }
}

#[test]
fn a_row_that_gets_a_new_answer_with_a_typo_is_asked_about_but_another_row_is_not() {
    let before = r#"generator = "word-problem"
        data = "sums"
        checker = "number"
        prompt = "Solve this."
        reference = "So."
        [data.sums]
        rows = [{ question = "Tom has 5 pens and gets 7. How mny?", answer = "13" }]"#;
    for (wording, is_in_doubt) in
        [("How many?", true), ("He then buys a hat. What has he left?", false)]
    {
        let after = before.replace("How mny?", wording).replace("13", "12");
        let (asked, corrected) = edited(before, &after, None).remove(0);
        assert_eq!((corrected.is_in_doubt, corrected.item), (is_in_doubt, asked));
    }
}
