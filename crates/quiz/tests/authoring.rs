//! What an author can do with a study file alone: parameters, images, edits, and faults with lines.

use quiz::checkers::{Checker, Setting};
use quiz::edit::{Part, StudyFile, Values};
use quiz::{BUILT_IN_STUDIES, Conditions, Definition, Item, SessionPlan, TEMPLATE, built_in_study};
use serde_json::json;

const PNG: &[u8] = b"\x89PNG and so on";

fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

fn template() -> StudyFile {
    StudyFile::parse(built_in_study(TEMPLATE).unwrap()).unwrap()
}

fn with_question(pairs: &[(&str, &str)], image: Option<&[u8]>) -> quiz::Result<Definition> {
    let mut file = template();
    file.write(Part::Question("result"), &values(pairs), image)?;
    Definition::parse(&file.source())
}

fn first_item(study: &Definition, seed: u64) -> Item {
    study.draw(&study.forms[0], seed).unwrap().remove(0)
}

#[test]
fn parameters_are_seeded_meet_their_requirements_and_give_the_key() {
    let parameters =
        "a = between(1, 3)\n# a comment\nb = choose([1, 2])\nrequire a != b\nanswer = a * 10 + b";
    let fields =
        [("parameters", parameters), ("prompt", "{{ a }} then {{ b }}"), ("checker", "number")];
    let study = with_question(&fields, None).unwrap();
    let mut keys: Vec<i64> =
        (0..60).map(|seed| first_item(&study, seed).key.as_i64().unwrap()).collect();
    keys.sort_unstable();
    keys.dedup();
    assert_eq!(keys, [12, 21, 31, 32]);
    let item = first_item(&study, 7);
    assert_eq!(item, first_item(&study, 7));
    assert_eq!(item.prompt.replace(" then ", ""), item.key.to_string());
}

#[test]
fn faulty_parameters_are_refused_with_their_line_and_a_remedy() {
    for (parameters, message) in [
        ("a = 6 // between(0, 3)", "in `a = 6 // between(0, 3)`"),
        ("a = 6 / between(0, 3)", "division by zero"),
        ("a = 1\nrequire a > 1", "loosen it"),
        ("a is 3", "sets nothing"),
        ("a = between(9, 1)", "lower end first"),
        ("a = sample(5, 1, 4)", "a range with that many"),
        ("a = b", "misspelt name"),
        ("a = 0\nfor x in [1, 2]\na = a + x\nendfor", "namespace(a=0)"),
    ] {
        let error = with_question(&[("parameters", parameters)], None).unwrap_err().to_string();
        assert!(error.starts_with("line ") && error.contains(message), "{error}");
    }
}

#[test]
fn a_fault_names_the_line_that_has_it() {
    let source = built_in_study(TEMPLATE).unwrap();
    for (right, wrong, remedy) in [
        ("level = \"3\"", "level = \"9\"", "use one of: 1, 2, 3"),
        ("rubric = \"code\"", "rubric = \"kode\"", "use one of: calculation"),
        ("rubric = \"code\"", "rubrik = \"code\"", "expected one of"),
        ("[a harder input]", "{{ x }}", "names it can use"),
        ("[a harder input]", "$\\gcd$", "single quotes"),
        ("\"example\", \"variation\"", "\"sample\", \"variation\"", "use one of: result"),
        ("default_forms = \"survey\"", "default_forms = \"exam\"", "this study has survey"),
    ] {
        let line = source[..source.find(right).unwrap()].matches('\n').count() + 1;
        let error = Definition::parse(&source.replacen(right, wrong, 1).replace('\n', "\r\n"))
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(&format!("line {line}: ")) && error.contains(remedy), "{error}");
    }
}

#[test]
fn saving_any_part_of_a_built_in_study_as_it_was_read_changes_nothing() {
    for (name, source) in BUILT_IN_STUDIES.iter().filter(|(name, _)| *name != TEMPLATE) {
        let (study, mut file) =
            (Definition::parse(source).unwrap(), StudyFile::parse(source).unwrap());
        let parts = [Part::Basics]
            .into_iter()
            .chain(study.levels.iter().map(|level| Part::Level(&level.id)))
            .chain(study.questions.iter().map(|question| Part::Question(&question.id)))
            .chain(study.rubrics.keys().map(|name| Part::Rubric(name)))
            .chain(study.forms.iter().map(|form| Part::Form(&form.written_as)));
        for part in parts {
            let as_sent = file
                .read(part)
                .unwrap()
                .into_iter()
                .map(|(name, text)| (name, text.replace('\n', "\r\n")));
            file.write(part, &as_sent.collect(), None).unwrap();
        }
        assert!(Definition::parse(&file.source()).unwrap() == study, "{name}");
        assert_eq!(file.source().matches("\n#").count(), source.matches("\n#").count());
    }
}

#[test]
fn parts_are_added_and_removed_and_any_text_stays_text() {
    let (mut file, awkward) = (template(), "\"\"\" ''' \\gcd\n[[forms]]\n  φ");
    for (part, pairs) in [
        (Part::Level("6"), &[("name", "Proof")][..]),
        (
            Part::Rubric("short"),
            &[
                ("score.0", "0"),
                ("label.0", "No"),
                ("score.1", ""),
                ("score.2", "2,0"),
                ("label.2", "Yes"),
            ],
        ),
        (
            Part::Question("proof"),
            &[("level", "6"), ("rubric", "short"), ("prompt", awkward), ("reference", "")],
        ),
        (
            Part::Form("third"),
            &[
                ("set", "survey"),
                ("questions.0", "code"),
                ("questions.1", ""),
                ("questions.2", "proof"),
            ],
        ),
    ] {
        file.write(part, &values(pairs), None).unwrap();
    }
    file.remove(Part::Question("code"));
    file.remove(Part::Rubric("code"));
    let study = Definition::parse(&file.source()).unwrap();
    assert_eq!(
        study.draw(&study.forms[2], 0).unwrap().iter().map(|item| &item.prompt).collect::<Vec<_>>(),
        [awkward]
    );
    assert_eq!((study.forms[0].questions.len(), study.rubrics.len()), (4, 5));
}

#[test]
fn an_image_needs_alternative_text_which_is_what_a_model_gets() {
    let study =
        with_question(&[("prompt", "How many?"), ("alt", "Three dots.")], Some(PNG)).unwrap();
    assert_eq!(first_item(&study, 0).text(), "How many?\n\n[Figure: Three dots.]");
    assert!(
        with_question(&[("alt", " ")], Some(PNG))
            .unwrap_err()
            .to_string()
            .contains("alternative text")
    );
    assert!(
        with_question(&[("alt", "x")], Some(b"<svg/>")).unwrap_err().to_string().contains("PNG")
    );

    let source = template().source().replacen(
        "draft = true",
        "image = { file = \"dots.png\", alt = \"Three dots.\" }",
        1,
    );
    let mut file = StudyFile::parse(&source).unwrap();
    file.embed_images(|_| Ok(PNG.into())).unwrap();
    assert_eq!(
        Definition::parse(&file.source()).unwrap().questions[0].image,
        study.questions[0].image
    );
}

#[test]
fn where_working_earns_marks_the_number_checker_is_certain_only_of_a_bare_number() {
    let params = json!({"expected": "1500", "bare_only": true}).as_object().unwrap().clone();
    for (answer, certain) in [
        ("1500", Some(2)),
        ("The answer is **1500.0**.", Some(2)),
        ("$\\boxed{1500}$", Some(2)),
        ("150", Some(0)),
        ("-1500", Some(0)),
        ("1.500", None),
        ("1,500", Some(2)),
        ("It is 15 times 100, so 1500", None),
        ("15*100", None),
        ("not 1500", None),
        ("1500?", None),
        ("1400 or 1500", None),
    ] {
        let verdict =
            Checker::of_item("number", &params).unwrap().check(answer, Setting::BARE).unwrap();
        assert_eq!(
            verdict.score.filter(|_| verdict.is_certain),
            certain.map(Into::into),
            "{answer}"
        );
    }
}

#[test]
fn binary_searchs_worked_solutions_agree_with_a_search_in_rust() {
    let study = Definition::parse(built_in_study("binary-search").unwrap()).unwrap();
    for seed in 0..50 {
        let item = study.draw(&study.forms[0], seed).unwrap().remove(1);
        let items: Vec<i64> =
            serde_json::from_value(item.params["values"]["items"].clone()).unwrap();
        let (target, mut low, mut high, mut rows) =
            (item.params["values"]["target"].as_i64().unwrap(), 0, 11_i64, String::new());
        while low <= high {
            let middle = (low + high) / 2;
            let value = items[middle as usize];
            rows += &format!("| {low} | {high} | {middle} | {value} |\n");
            (low, high) = match value.cmp(&target) {
                std::cmp::Ordering::Less => (middle + 1, high),
                std::cmp::Ordering::Equal => break,
                std::cmp::Ordering::Greater => (low, middle - 1),
            };
        }
        assert!(
            items.is_sorted() && item.reference.contains(&format!("---|\n{rows}\n")),
            "{}",
            item.reference
        );
        assert_eq!(item.reference.contains("not in the list"), !items.contains(&target));
    }
}

#[test]
fn flow_examples_gives_both_conditions_the_same_items_and_never_the_example() {
    let study = Definition::parse(built_in_study("flow-examples").unwrap()).unwrap();
    let plan = SessionPlan::new(&study, "experiment", &Conditions::new(), 1).unwrap();
    let drawn: Vec<_> = (0..40)
        .map(|index| plan.session(index))
        .map(|(form, seed)| study.draw_whole(form, seed).unwrap())
        .collect();
    for pair in drawn.chunks(2) {
        assert_eq!(
            (&pair[0].items, pair[0].worked.len(), pair[1].worked.len()),
            (&pair[1].items, 0, 1)
        );
        assert_ne!(pair[1].worked[0].figure, pair[1].items[1].figure);
    }
    assert_ne!(drawn[0].items, drawn[2].items);
}

#[test]
fn a_python_function_in_parameters_is_answered_with_what_to_write() {
    let error = with_question(&[("parameters", "a = 1\nb = min(a, 2)")], None).unwrap_err();
    assert!(error.to_string().contains("write `[a, b] | min`"), "{error}");
}

#[test]
fn a_question_is_to_write_until_no_placeholder_is_left() {
    let is_to_write = |fields: &[(&str, &str)]| {
        let study = with_question(fields, None).unwrap();
        study.is_to_write(study.question("result").unwrap())
    };
    assert!(is_to_write(&[("notes", "Be kind.")]));
    assert!(is_to_write(&[("prompt", "What is 2 + 2?")]));
    assert!(!is_to_write(&[("prompt", "What is in [1, 2]?"), ("reference", "1 and 2")]));
}

#[test]
fn starred_options_become_the_key_and_read_back_as_typed() {
    let options = "* a stack\na queue\n* a deque";
    let mut file = template();
    file.write(Part::Question("result"), &values(&[("choices", options)]), None).unwrap();
    assert_eq!(file.read(Part::Question("result")).unwrap()["choices"], options);
    let item = first_item(&Definition::parse(&file.source()).unwrap(), 0);
    assert_eq!((item.key, item.checker.as_deref()), (json!(["a stack", "a deque"]), Some("key")));
}

#[test]
fn background_questions_conditions_and_the_range_are_edited_in_forms() {
    let mut file = template();
    let year = [("prompt", "Which year?"), ("kind", "choice"), ("values", "1: First\nlater")];
    file.write(Part::Background("year"), &values(&year), None).unwrap();
    file.write(Part::Condition("hint"), &values(&[("values", "with\nwithout")]), None).unwrap();
    file.write(Part::Range, &values(&[("lowest", "0"), ("highest", "10")]), None).unwrap();
    let study = Definition::parse(&file.source()).unwrap();
    assert_eq!(file.read(Part::Background("year")).unwrap()["values"], "1: First\nlater");
    assert_eq!(Vec::from_iter(study.conditions["hint"].keys()), ["with", "without"]);
    assert!(study.rubrics.values().all(|rubric| rubric.range() == (0.into(), 10.into())));
    let backwards = file.write(Part::Range, &values(&[("lowest", "3"), ("highest", "1")]), None);
    assert!(backwards.unwrap_err().to_string().contains("above the lowest"));
}

#[test]
fn an_image_stays_out_of_the_text_box_and_survives_an_edit_there() {
    let mut file = template();
    file.write(Part::Question("result"), &values(&[("alt", "A graph")]), Some(PNG)).unwrap();
    let study = Definition::parse(&file.source()).unwrap();
    let shown = file.abridged(&study);
    assert!(!shown.contains("iVBORy"), "{shown}");
    let edited = StudyFile::parse(&shown.replace("A graph", "A tree")).unwrap();
    assert!(edited.with_images_of(&study).contains("iVBORy"));
}

#[test]
fn a_shuffled_form_keeps_its_items_and_its_sections() {
    let in_order = Definition::parse(&template().source()).unwrap();
    let mut file = template();
    let mut form = file.read(Part::Form("first")).unwrap();
    form.extend(values(&[("shuffle", "true"), ("no_return_after", "3")]));
    file.write(Part::Form("first"), &form, None).unwrap();
    let study = Definition::parse(&file.source()).unwrap();
    let mut orders = std::collections::BTreeSet::new();
    for seed in 0..100 {
        let [plain, shuffled] =
            [&in_order, &study].map(|study| study.draw(&study.forms[0], seed).unwrap());
        assert!(plain[..3].iter().all(|item| shuffled[..3].contains(item)));
        assert!(plain[3..].iter().all(|item| shuffled[3..].contains(item)));
        orders.insert(Vec::from_iter(shuffled.into_iter().map(|item| item.question)));
    }
    assert_eq!(orders.len(), 6 * 2);
}

#[test]
fn the_form_for_flags_adds_and_removes_its_rules_and_leaves_the_others() {
    let mut file = template();
    let reasons = |file: &StudyFile| {
        let rules = Definition::parse(&file.source()).unwrap().exclusions;
        Vec::from_iter(rules.into_iter().map(|rule| rule.reason))
    };
    let own = reasons(&file);
    file.write(Part::Rules, &values(&[("pasted_at_least", "250"), ("used_aid", "true")]), None)
        .unwrap();
    assert_eq!(
        reasons(&file)[own.len()..],
        ["Pasted 250 characters or more", "Said that they used an aid"]
    );
    assert_eq!(file.read(Part::Rules).unwrap()["pasted_at_least"], "250");
    file.write(Part::Rules, &values(&[("pasted_at_least", ""), ("used_aid", "")]), None).unwrap();
    assert!(!own.is_empty() && reasons(&file) == own);
}
