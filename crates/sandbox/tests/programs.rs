//! The checker `program`, with a real Python.

use quiz::checkers::{Checker, Setting};
use sandbox::Sandbox;
use serde_json::json;

#[test]
#[ignore = "needs bubblewrap, and Python with numpy"]
fn a_programs_result_is_found_and_only_its_own_faults_count_against_it() {
    let (sandbox, params) = (Sandbox::probe(), json!({"expected": "17"}));
    for (reply, certain, reason) in [
        ("ans = 20 - 3", Some(2), "17 is right"),
        ("answer = 0.17 * 100\nprint('done')", Some(2), ""),
        ("def solver():\n    return 20 - 3", Some(2), ""),
        ("print('Tom has', 17, 'apples after 3 days')", None, ""),
        ("Here it is:\n```python\nimport math\nans = math.isqrt(289)\n```", Some(2), ""),
        ("```py\nimport numpy as np\nans = np.linalg.solve([[2]], [34])", Some(2), ""),
        ("    from fractions import Fraction\n    ans = Fraction(34, 2)", Some(2), ""),
        ("Sure, here you go:\nans = 20 - 3\nHope that helps!", None, ""),
        (
            "def main():\n    print(20 - 3)\nif __name__ == '__main__':\n    main()\n    exit()",
            Some(2),
            "",
        ),
        ("ans = 18\nprint(17)", Some(0), "not 18"),
        ("ans = 17.4", Some(0), "not 17.4"),
        ("ans = apples + 1", Some(0), "NameError"),
        ("ans = 3 +", None, "no Python program"),
        ("ans = (17, 4)", None, ""),
        ("ans = 17\nprint(anss)", None, "NameError"),
        ("The answer is 17.", None, "no Python program"),
        ("ans = 17", None, "17"),
        ("total = 18", Some(0), "sets neither"),
        ("total = 18\ntotal - 1", None, "sets neither"),
        ("total = 17", None, "sets neither"),
        (
            "import not_installed_here\nans = 17",
            None,
            "lacks what the program needs (not_installed_here)",
        ),
        ("while True: pass", None, "did not end"),
    ] {
        let checker = Checker::of_item("program", params.as_object().unwrap()).unwrap();
        let setting = Setting { runner: &sandbox, is_right_or_wrong: true, ..Setting::BARE };
        let verdict = checker.check(reply, setting).unwrap();
        assert_eq!(
            verdict.score.filter(|_| verdict.is_certain),
            certain.map(Into::into),
            "{reply}\n{verdict:?}"
        );
        assert!(verdict.reason.contains(reason), "{reply}\n{verdict:?}");
    }
}
