//! Authors' scripts and code tests, with real toolchains.

use std::sync::LazyLock;

use quiz::checkers::Verdict;
use quiz::{BUILT_IN_STUDIES, Definition, EarlierAnswers, LaterVersion};
use sandbox::Sandbox;

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(Sandbox::probe);

fn prepare(question: &str) -> quiz::Result<Definition> {
    let source = format!(
        "name = 'own'\ntitle = 'Own'\nconsent = ''\ndefault_forms = 'all'
        levels = [{{ id = '1', name = 'One' }}]
        forms = [{{ id = 'only', set = 'all', questions = ['q'] }}]
        rubrics.plain.scale = [{{ score = 0, label = '' }}, {{ score = 1, label = '' }}, {{ score = 2, label = '' }}]
        [[questions]]\nid = 'q'\nlevel = '1'\nrubric = 'plain'\nprompt = 'Which?'\n{question}"
    );
    Definition::prepare(&source, None, &*SANDBOX).map(|(_, study)| study)
}

fn with_script(script: &str) -> quiz::Result<Definition> {
    prepare(&format!("result = 'number'\nkey = 7\nscript = '''\n{script}\n'''"))
}

fn check(study: &Definition, position: usize, answer: &str) -> Verdict {
    let item = study.draw(&study.forms[0], 0).unwrap().remove(position);
    item.check(answer, &study.rubrics[&item.rubric], &*SANDBOX).unwrap()
}

#[track_caller]
fn expect(verdict: Verdict, certain: Option<i64>, reason: &str) {
    assert_eq!(
        verdict.score.filter(|_| verdict.is_certain),
        certain.map(Into::into),
        "{verdict:?}"
    );
    assert!(verdict.reason.contains(reason), "{verdict:?}");
}

const MISDEEDS: [(&str, &str); 8] = [
    ("while True: pass", "`while True: pass`: it ran for over 4 seconds"),
    ("import time; time.sleep(60)", "over 5 seconds"),
    ("while True: print('x' * 999)", "printed over 1 MB"),
    ("x = [bytearray(1 << 26) for _ in range(99)]", "emory"),
    ("open('/etc/passwd')", "a script has no files"),
    ("import socket; socket.socket()", "no network"),
    ("import os; os._exit(0)", "stopped without a result"),
    ("return 1 / 0", "ZeroDivisionError"),
];

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_generate_that_misbehaves_is_refused_with_the_cause() {
    let nonsense = [
        ("return [1]", "must return a dict"),
        ("return {'a': {1, 2}}", "which is no number, text, list"),
        ("return {'a': float('nan')}", "which is no number"),
        ("return {'figure': {'grpah': []}}", "write {\"graph\""),
        ("return (", "its line 2, `return (`: SyntaxError"),
    ];
    for (body, cause) in MISDEEDS.into_iter().chain(nonsense) {
        let error = with_script(&format!("def generate(random):\n    {body}")).unwrap_err();
        assert!(error.to_string().contains(cause), "{body}: {error}");
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_check_that_misbehaves_later_scores_nothing() {
    let nonsense = [
        ("return 5, 'good'", "the rubric has 0, 1, 2"),
        ("return True", "must return a score and a reason"),
        ("return None", "leaves this to a person"),
    ];
    for (body, cause) in MISDEEDS.into_iter().chain(nonsense) {
        let script = format!("def check(values, n):\n    if n == 7: return 2, 'yes'\n    {body}");
        let verdict = check(&with_script(&script).unwrap(), 0, "Answer: 8");
        assert_eq!(verdict.score, None, "{body}");
        expect(verdict, None, cause);
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn every_key_must_earn_full_marks() {
    let script = "def generate(random): return {'answer': random.randrange(20)}
def check(values, n): return (1 if n == 13 else 2), 'unlucky'";
    let error = prepare(&format!("result = 'number'\nscript = '''\n{script}'''")).unwrap_err();
    assert!(error.to_string().contains("gives the key `13` only 1 (unlucky)"), "{error}");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn the_built_in_studies_hold_the_items_that_their_scripts_make() {
    let mut scripted = 0;
    for (name, source) in BUILT_IN_STUDIES {
        let Some((bare, _)) = source.split_once("[generated.") else { continue };
        let (_, made) = Definition::prepare(bare, None, &*SANDBOX).unwrap();
        assert!(made == Definition::parse(source).unwrap(), "{name}");
        scripted += 1;
    }
    assert_eq!(scripted, 2);
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn texts_and_truth_values_are_tested_in_every_language() {
    let study = prepare(
        r#"input = 'code'
        checker = 'tests'
        params.function = 'has'
        params.forbidden = ['strchr', 'includes']
        params.cases = [{ args = ['a "b" é', 'b'], expect = true }, { args = ['', 'b'], expect = false }]"#,
    )
    .unwrap();
    for right in [
        "def has(text, part):\n    return part in text",
        "const has = (text, part) => text.indexOf(part) >= 0;",
        "#include <stdio.h>\nint has(char *text, char *part) { while (*text) if (*text++ == *part) return 1; return 0; }",
        "bool has(const std::string& text, std::string part) { return text.find(part) != std::string::npos; }",
        "public static boolean has(String text, String part) { return text.contains(part); }",
    ] {
        expect(check(&study, 0, right), Some(2), "right on all 2 tests");
    }
    for (answer, reason) in [
        ("def has(text, part):\n    return True", "has(\"\", \"b\")"),
        ("def has(text, part):\n    while True: pass", "has("),
        ("function has(text, part) { return text.includes(part); }", "uses `includes`"),
        ("function has(text, part) { return text['includes'](part); }", "uses `includes`"),
    ] {
        expect(check(&study, 0, answer), None, reason);
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn no_way_of_naming_a_forbidden_call_passes() {
    let study = prepare(
        "input = 'code'\nchecker = 'tests'\nparams.function = 'order'
        params.forbidden = ['sort', 'sorted', 'heapq']
        params.cases = [{ args = [[2, 1]], expect = [1, 2] }]",
    )
    .unwrap();
    for (answer, reason) in [
        ("def order(a):\n    heapify(a)\n    return a", "NameError"),
        ("def order(a): return heapq.nsmallest(2, a)", "`heapq`"),
        ("lib = sorted\ndef sorted(a): return lib(a)\ndef order(a): return sorted(a)", "`sorted`"),
        ("function order(a) { return a.toSorted(); }", "`sorted`"),
        ("void order(vector<int>& a) { stable_sort(a.begin(), a.end()); }", "`sort`"),
        ("static void order(int[] a) { Arrays.parallelSort(a); }", "`sort`"),
    ] {
        expect(check(&study, 0, answer), None, reason);
    }
    expect(
        check(&study, 0, "def order(a):\n    print('sorted:', a)\n    return [min(a), max(a)]"),
        Some(2),
        "",
    );
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_list_from_c_has_the_length_that_the_function_gave_it() {
    let study = prepare(
        "input = 'code'\nchecker = 'tests'\nparams.function = 'evens'
        params.cases = [{ args = [[2, 4, 3]], expect = [2, 4] }]",
    )
    .unwrap();
    for (function, certain) in [
        (
            "int evens(int n, int a[]) { int k = 0; for (int i = 0; i < n; i++) if (a[i] % 2 == 0) a[k++] = a[i]; return k; }",
            Some(2),
        ),
        (
            "int evens(int a[], int n, int out[]) { for (int i = 0; i < n; i++) out[i] = a[i]; return n; }",
            None,
        ),
        (
            "void evens(int a[], int n, int out[]) { for (int i = 0; i < n; i++) out[i] = a[i]; }",
            None,
        ),
    ] {
        expect(
            check(&study, 0, function),
            certain,
            if certain.is_some() { "right" } else { "gives [2,4,3]" },
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn an_item_that_a_changed_script_no_longer_makes_never_keeps_a_key_that_may_be_wrong() {
    let study = |name: &str, low: u32, slip: u32| {
        let values = format!("{{'{name}': n, 'figure': {{'array': [n]}}, 'answer': n + {slip}}}");
        let script = format!(
            "def generate(random):\n    n = random.randint({low}, {low} + 2)\n    return {values}"
        );
        prepare(&format!("result = 'number'\nscript = \"\"\"\n{script}\"\"\"")).unwrap()
    };
    let before = study("a", 10, 100);
    let item = before.draw(&before.forms[0], 0).unwrap().remove(0);
    let key_after = |definition: &Definition, decision| {
        let later = [LaterVersion { definition, decision }];
        let corrected = before.correct(item.clone(), Some(("only", 0.into())), &later);
        (corrected.item.key.as_i64(), corrected.item.checker.is_some(), corrected.is_in_doubt)
    };
    let (old, other_items) = (item.key.as_i64(), study("a", 50, 0));
    assert_eq!(key_after(&study("x", 10, 0), None), (old.map(|key| key - 100), true, false));
    assert_eq!(key_after(&other_items, None), (old, true, true));
    assert_eq!(key_after(&other_items, Some(EarlierAnswers::Keep)), (old, true, false));
    assert_eq!(key_after(&other_items, Some(EarlierAnswers::Correct)), (None, false, false));
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_masked_program_takes_cases_of_its_own() {
    let study = prepare(
        "input = 'code'
        generator = 'masked-code'
        with.gaps = [{ program = 'total', hide = 'found += item' }]
        checker = 'masked-code'
        params = { function = 'total', forbidden = ['sum'], cases = [{ args = [[1, 2, 4]], expect = 7 }] }
        [programs]
        total = '''\ndef total(items):\n    found = 0\n    for item in items:\n        found += item\n    return found\n'''",
    )
    .unwrap();
    expect(check(&study, 0, "found = found + item"), Some(2), "");
    expect(check(&study, 0, "found = item"), None, "total([1,2,4])");
    expect(check(&study, 0, "found = sum(items)"), None, "`sum`");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn the_manuals_example_works_as_it_is_written() {
    let page = include_str!("../../../docs/your-algorithm.md");
    let (mut source, mut fence) = (String::new(), None);
    for line in page.lines() {
        match fence {
            None => fence = line.strip_suffix("toml").filter(|marks| marks.starts_with("```")),
            Some(marks) if line == marks => fence = None,
            Some(_) => source += &format!("{line}\n"),
        }
    }
    let (_, study) = Definition::prepare(&source, None, &*SANDBOX).unwrap();
    for (position, item) in study.draw(&study.forms[0], 0).unwrap().iter().enumerate() {
        expect(check(&study, position, &item.worked()), Some(2), "");
    }
    expect(check(&study, 2, "def place(items, x): return sorted(items + [x])"), None, "`sorted`");
    expect(check(&study, 3, "Answer: 4, 3, 2, 1"), Some(0), "6 shifts");
}
