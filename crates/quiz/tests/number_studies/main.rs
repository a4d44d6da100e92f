//! The number studies' generators and checkers.

mod arithmetic;
mod numerals;
mod place_value;
mod replies;
mod spelling;
mod word_problems;

use quiz::checkers::{Checker, Setting};
use quiz::{Conditions, Definition, Form, Item, SessionPlan, built_in_study};

fn study(name: &str) -> Definition {
    Definition::parse_accepted(built_in_study(name).unwrap()).unwrap()
}

fn sessions<'a>(study: &'a Definition, set: &str, count: u64) -> Vec<(&'a Form, Vec<Item>)> {
    let plan = SessionPlan::new(study, set, &Conditions::new(), 1).unwrap();
    (0..count)
        .map(|index| plan.session(index))
        .map(|(form, ticket)| (form, study.draw(form, ticket).unwrap()))
        .collect()
}

fn passage(item: &Item) -> &str {
    let Some(quiz::Figure::Passage(text)) = &item.figure else { panic!("{item:?} has no passage") };
    text
}

#[test]
fn each_study_is_valid_and_its_checkers_accept_the_keys_and_worked_answers() {
    for name in ["place-value", "word-problems", "numerals", "arithmetic"] {
        let study = Definition::parse(built_in_study(name).unwrap()).unwrap();
        for form in &study.forms {
            let drawn = study.draw_whole(form, 7).unwrap();
            for item in drawn
                .items
                .iter()
                .chain(&drawn.worked)
                .filter(|item| item.input == quiz::Input::Text)
            {
                let params = serde_json::json!({"expected": item.key});
                let answer = item.reference.split(", which is").next().unwrap();
                let name = item.checker.as_deref().unwrap_or("number");
                let checker = Checker::of_item(name, params.as_object().unwrap()).unwrap();
                let setting =
                    Setting { prompt: &item.wording(), is_right_or_wrong: true, ..Setting::BARE };
                let verdict = checker.check(answer, setting).unwrap();
                assert!(
                    verdict.is_certain && verdict.score == Some(2.into()),
                    "{answer}: {verdict:?}"
                );
            }
        }
    }
}

#[test]
fn faults_in_the_new_fields_are_refused_with_their_line() {
    for (name, from, to, message) in [
        ("place-value", "across = [\"k\"]", "across = [\"j\"]", "check `j`"),
        ("place-value", "across = [\"k\"]", "", "needs the condition `k`"),
        ("place-value", "[\"pieces\", \"joined\"]", "[\"joined\", \"pieces\"]", "must come before"),
        ("place-value", "along = \"k\"", "along = \"size\"", "`along` must be"),
        ("place-value", "6 = 0.968", "7 = 0.968", "check `7`"),
        ("place-value", "[100, 520]", "[10, 520]", "same number of digits"),
        ("arithmetic", "answer = \"-5\"", "answer = \"five\"", "not a number"),
        ("arithmetic", "data = \"questions\"", "data = \"sums\"", "no data set `sums`"),
    ] {
        let error = Definition::parse(&built_in_study(name).unwrap().replace(from, to))
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("line ") && error.contains(message), "{error}");
    }
}
