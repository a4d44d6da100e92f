//! The code checkers, with real toolchains.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::sync::LazyLock;

use quiz::checkers::{Checker, Setting, Verdict};
use quiz::{Definition, GAP, built_in_study};
use sandbox::Sandbox;
use serde_json::{Map, Value};

type Params = Map<String, Value>;

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(Sandbox::probe);

fn check(checker: &str, params: &Params, answer: &str) -> Verdict {
    let setting = Setting { runner: &*SANDBOX, ..Setting::BARE };
    Checker::of_item(checker, params).unwrap().check(answer, setting).unwrap()
}

/// `certain` is the score that must be settled, or nothing if a person must decide.
#[track_caller]
fn expect(verdict: Verdict, answer: &str, certain: Option<i64>, reason: &str) {
    let settled = verdict.score.filter(|_| verdict.is_certain);
    assert_eq!(settled, certain.map(Into::into), "{answer}\n{verdict:?}");
    assert!(verdict.reason.contains(reason), "{answer}\n{verdict:?}");
}

#[track_caller]
fn expect_gcd(answer: &str, certain: Option<i64>, reason: &str) {
    expect(check("gcd-code", &Params::new(), answer), answer, certain, reason);
}

#[track_caller]
fn expect_masked(params: &Params, answer: &str, certain: Option<i64>, reason: &str) {
    expect(check("masked-code", params, answer), answer, certain, reason);
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_right_function_is_certain_in_every_language() {
    for answer in [
        "Mine:\n\n  def f(x, y):\n  \u{a0} print(“step”, x)\n    return f(y, x % y) if y else x\n\nDone.",
        "class A:\n  def gcd(self, a, b):\n    if a * b == 0: return a + b\n    \
         return self.gcd(abs(a - b), min(a, b))\nprint(A().gcd(int(input()), 4))",
        "```js\nexport function hcf(m, n) {\n  while (n) [m, n] = [n, m % n];\n  return m;\n}\n```",
        "#include <stdio.h>\nint g(int x, int y) { return y ? g(y, x % y) : x; }\n\
         int main() { printf(\"%d\", g(4, 6)); }",
        "struct S { long f(long x, long y) { while (y) swap(x %= y, y); return x; } };",
        "private long f(long x, long y) { return y == 0 ? x : f(y, x % y); }",
    ] {
        expect_gcd(answer, Some(2), "Euclid");
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_right_script_is_certain() {
    for answer in [
        "x = int(input('1st? '))\ny = int(input('2nd? '))\nwhile y: x, y = y, x % y\nprint('It is', x)",
        "let x = Number(prompt()), y = Number(prompt());\nwhile (y) [x, y] = [y, x % y];\nconsole.log(x);",
        "#include <stdio.h>\nint main() { int x, y; scanf(\"%d%d\", &x, &y);\n\
         while (y) { int r = x % y; x = y; y = r; } printf(\"%d\", x); }",
        "class A { public static void main(String[] words) { Scanner in = new Scanner(System.in);\n\
         int x = in.nextInt(), y = in.nextInt();\n\
         while (y > 0) { int r = x % y; x = y; y = r; } System.out.println(x); } }",
    ] {
        expect_gcd(answer, Some(2), "Euclid");
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn only_proved_errors_are_certain() {
    let fails_on_zero = "def f(x, y):\n  return y if x % y == 0 else f(y, x % y)";
    expect_gcd(fails_on_zero, Some(1), "gcd(5, 0) fails with ZeroDivisionError");
    expect_gcd(&format!("{fails_on_zero}\nI assume positive inputs."), None, "gcd(5, 0)");
    for (answer, certain, reason) in [
        ("def f(x, y):\n  while y: x, y = y, x % y\n  return y", Some(1), "right with `return x`"),
        ("const f = (x, y) => y ? f(x % y, y) : x", Some(1), "right with `f(y, x % y)`"),
        ("def f(x, y): return x // y", Some(0), "gcd(24, 15) gives 1, not 3"),
        ("def f(x, y): return x % y\nThen repeat with the remainder.", None, "gives 9"),
        (
            "def gcd_step(x, y): return x % y\nf = lambda x, y: f(y, gcd_step(x, y)) if y else x",
            None,
            "",
        ),
        ("def f(x, y):\n  while y:\n    x = y\n    y = x % y\n  return x", None, "gives 15"),
        ("def f(x, y):\n  return y ? f(y, x % y) : x", None, "does not compile"),
        ("int f(int x, int y) { if (!y) return x; f(y, x % y); }", None, ""),
    ] {
        expect_gcd(answer, certain, reason);
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn syntax_slips_are_ignored() {
    for (answer, certain, reason) in [
        ("Def f(x, y)\n  If y ≠ 0\n    Return f(y, x mod y)\n  Return x", Some(2), "Euclid"),
        (
            "int f(int x, int y) {\n  if (!y) return x\n  return f(y, x % y)\n}",
            Some(2),
            "semicolons",
        ),
        ("int f(int x, int y) { return x % y ? f(y, x % y) : y }", None, "gcd(5, 0)"),
        (
            "def f(x, y):\n  if y == 0: return X\n  return f(y, x % y) if x % y else y",
            None,
            "NameError",
        ),
    ] {
        expect_gcd(answer, certain, reason);
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn words_that_correct_or_limit_the_code_are_left_to_a_person() {
    let steps = "def f(x, y):\n  while y: x, y = y, x % y\n  return";
    expect_gcd(&format!("{steps} y\n\noops, the last line should be return x"), None, "gives 0");
    expect_gcd(&format!("{steps} y\nI mean x"), None, "gives 0");
    expect_gcd(&format!("My try:\n{steps} y\nHope that helps!"), Some(1), "gives 0");
    expect_gcd(&format!("{steps} y  # or maybe x"), None, "gives 0");
    expect_gcd(&format!("{steps} x\nSorry, I meant y."), None, "not all of it was read");
    expect_gcd("# for x, y > 0\nf = lambda x, y: f(y, x % y) if x % y else y", None, "gcd(5, 0)");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn each_javascript_version_gets_its_own_kind_of_number() {
    let answer = "const f = (x, y) => y === 0 ? x : f(y, x % y);\n\
                  const g = (x, y) => y === 0n ? x : g(y, x % y);";
    expect_gcd(answer, Some(2), "all 2 versions");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn right_values_without_the_algorithm_are_no_certain_two() {
    let library = "import math\ndef f(x, y):\n  return math.gcd(x, y)";
    expect_gcd(library, Some(0), "math.gcd");
    expect_gcd(&format!("{library}\n  while y: x, y = y, x % y"), None, "math.gcd");
    let trial =
        "def f(x, y):\n  for d in range(x + y, 0, -1):\n    if x % d == 0 and y % d == 0: return d";
    expect_gcd(trial, None, "trial division");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_runaway_gets_a_plain_reason() {
    for (body, reason) in [
        ("pass", "endless loop"),
        ("kept.append(bytes(10**8))", "too much memory"),
        ("os.fork() or time.sleep(600)", "too many processes"),
        ("print('x' * 9999)", "too much output"),
    ] {
        let answer = format!("import os, time\nkept = []\ndef f(x, y):\n  while True: {body}");
        expect_gcd(&answer, None, reason);
    }
    expect_gcd("while True: pass", None, "endless loop");
    expect_gcd("function f(x, y) { for (;;) {} }", None, "endless loop");
    expect_gcd("int f(int x, int y) { for (;;) {} }", None, "endless loop");
    expect_gcd("public int f(int x, int y) { for (;;) {} }", None, "endless loop");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn an_answer_cannot_read_the_database() {
    let database = tempfile::Builder::new().suffix(".sqlite").tempfile().unwrap();
    fs::write(&database, "3").unwrap();
    // Anyone may read it, so only the sandbox stands in the way.
    #[cfg(unix)]
    fs::set_permissions(&database, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    let answer = format!("def f(x, y):\n  return int(open({:?}).read())", database.path());
    expect_gcd(&answer, None, "gcd(24, 15) fails with FileNotFoundError");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn an_answer_cannot_call_a_listener_on_loopback() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let answer =
        format!("import socket\ndef f(x, y):\n  socket.create_connection(('127.0.0.1', {port}))");
    expect_gcd(&answer, None, "gcd(24, 15) fails with PermissionError");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

/// One item for each gap of the built-in study.
static GAPS: LazyLock<Vec<Params>> = LazyLock::new(|| {
    let study = Definition::parse(built_in_study("algorithms").unwrap()).unwrap();
    let mut gaps = Vec::new();
    let mut shapes = BTreeSet::new();
    for form in &study.forms {
        for item in (0..12).flat_map(|seed| study.draw(form, seed).unwrap()) {
            let Some(program) = item.params.get("program").and_then(Value::as_str) else {
                continue;
            };
            // Renaming variables changes neither of these.
            if shapes.insert((program.len(), program.find(GAP))) {
                let task = if program.contains("def gcd") { "gcd" } else { "max-flow" };
                let mut params = item.params.clone();
                params.insert("task".into(), task.into());
                gaps.push(params);
            }
        }
    }
    gaps
});

fn text<'a>(params: &'a Params, name: &str) -> &'a str {
    params[name].as_str().unwrap()
}

fn pasted_back(params: &Params) -> String {
    let program = text(params, "program");
    let line = program.lines().find(|line| line.contains(GAP)).unwrap();
    let margin = &line[..line.len() - line.trim_start().len()];
    program.replace(GAP, &text(params, "missing").replace('\n', &format!("\n{margin}")))
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn every_reference_answer_is_a_certain_two() {
    assert_eq!(GAPS.len(), 11);
    for params in GAPS.iter() {
        expect_masked(params, text(params, "missing"), Some(2), "right on all");
        let whole = pasted_back(params);
        expect_masked(
            params,
            &format!("In full:\n```python\n{whole}\n```"),
            Some(2),
            "right on all",
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn the_usual_mistakes_in_a_flow_program_are_found() {
    for (right, wrong, certain, reason) in [
        ("residual[v][u] += bottleneck", "", Some(1), "reverse edge"),
        ("residual[v][parent[v]] += bottleneck", "", Some(1), "reverse edge"),
        ("v not in parent and ", "", Some(1), "visited"),
        ("]] += bottleneck", "]] = bottleneck", None, "gives"),
        ("[u] += bottleneck", "[u] = bottleneck", None, "gives"),
        ("[u] += bottleneck", "[u] += 2 * bottleneck", None, "gives"),
        ("seen.add(u)", "pass", None, "max_flow"),
        (" and residual[u][v] > 0", "", None, "endless loop"),
        ("min(bottleneck, residual", "min(bottleneck, capacity", None, "max_flow"),
        ("min(residual", "max(residual", None, "gives"),
    ] {
        let holding: Vec<_> =
            GAPS.iter().filter(|gap| text(gap, "missing").contains(right)).collect();
        assert!(!holding.is_empty(), "{right}");
        for params in holding {
            expect_masked(params, &text(params, "missing").replace(right, wrong), certain, reason);
        }
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_flow_answer_that_may_be_right_is_not_marked_down() {
    let gap = |start| GAPS.iter().find(|gap| text(gap, "missing").starts_with(start)).unwrap();
    let update = gap("residual[parent");
    let lines: Vec<_> = text(update, "missing").lines().collect();
    expect_masked(update, &format!("First `{}`.", lines.join("`, then `")), None, "joined");
    let sketched = format!("{}\n# The same for the reverse edge.\n{}", lines[0], lines[2]);
    expect_masked(update, &sketched, None, "reverse edge");
    let unit_by_unit = "for u, v in zip(path, path[1:]):\n  residual[u][v] -= 1\n  \
                        residual[v][u] += 1\ntotal += 1";
    expect_masked(gap("edges = "), unit_by_unit, None, "right on every other test");
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_masked_answer_must_be_one_thing_within_the_gap() {
    let params = serde_json::json!({
        "task": "gcd",
        "program": "def gcd(m, n):\n    if n == 0:\n        return m\n    return __MISSING__",
        "missing": "gcd(n, m % n)",
    });
    for (answer, certain, reason) in [
        ("It must be gcd(n, m % n).", Some(2), ""),
        ("`gcd(n, m % n)`, as `m % n` is smaller and `gcd(m, n) = gcd(n, m mod n)`", Some(2), ""),
        ("gcd(n, m mod n)", Some(2), ""),
        ("return gcd(n, n % m)", Some(1), "swapped"),
        ("return gcd(n, n % m)  # or the other way round", None, "swapped"),
        ("gcd(m % n, n)\nwith the two flipped", None, "swapped"),
        ("I'd write `gcd(m % n, n)`.", Some(1), "swapped"),
        ("Something other than gcd(n, m % n)", None, "not all of it was read"),
        ("It can't be gcd(n, m % n).", None, "not all of it was read"),
        ("`gcd(n, m % n)` or `gcd(m, m % n)`", None, "not another"),
        ("gcd(n, m % n) or gcd(m, m % n)", None, "`or`"),
        ("__import__('math').gcd(m, n)", None, "__import__"),
        ("def gcd(m, n):\n  if m == 0: return n\n  return gcd(n % m, m)", None, "outside the gap"),
    ] {
        expect_masked(params.as_object().unwrap(), answer, certain, reason);
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn unknown_text_beside_right_code_takes_certainty_away() {
    let code = "```python\ndef gcd(a, b):\n    return a if b == 0 else gcd(b, a % b)\n```";
    expect_gcd(&format!("Here is the function:\n{code}"), Some(2), "");
    expect_gcd(&format!("Zorblat wrote this.\n{code}"), None, "");
    expect_gcd(&format!("{code}\nMake that a minus."), None, "");
    expect_gcd(&format!("{code}\nIn the last line, replace `a` with `b`."), None, "");
}
