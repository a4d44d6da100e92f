//! Run these with `--include-ignored`, where bubblewrap and the toolchains are installed.

use std::net::TcpListener;

use quiz::checkers::{Ending, Execution, Language, Program, Runner};
use sandbox::Sandbox;

fn run(language: Language, source: &str) -> Execution {
    Sandbox::probe()
        .run(&Program { language, source: source.into(), input: "6 7\n".into() })
        .unwrap()
}

fn python(source: &str) -> Execution {
    run(Language::Python, source)
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn every_language_runs_reads_its_input_and_reports_bad_syntax() {
    for (language, source) in [
        (Language::Python, "a, b = map(int, input().split())\nprint(a * b)"),
        (
            Language::JavaScript,
            "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' '); console.log(`${a * b}`)",
        ),
        (
            Language::C,
            "#include <stdio.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a * b); }",
        ),
        (
            Language::Cpp,
            "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a * b << '\\n'; }",
        ),
        (
            Language::Java,
            "public class P { public static void main(String[] x) { var s = new java.util.Scanner(System.in); System.out.println(s.nextInt() * s.nextInt()); } }",
        ),
    ] {
        let execution = run(language, source);
        assert_eq!(
            (execution.ending, execution.output.as_str()),
            (Ending::Succeeded, "42\n"),
            "{}",
            execution.errors
        );
        assert_eq!(run(language, "if ( {").ending, Ending::DidNotCompile, "{language:?}");
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn an_endless_loop_and_an_endless_sleep_run_out_of_time() {
    let looping = python("print('so far')\nwhile True: pass");
    assert_eq!((looping.ending, looping.output.as_str()), (Ending::OutOfTime, "so far\n"));
    assert_eq!(python("import time\ntime.sleep(600)").ending, Ending::OutOfTime);
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_memory_hog_is_stopped_even_when_it_spreads_itself_out() {
    assert_eq!(
        python("hoard = []\nfor _ in range(200): hoard.append(b'x' * 10**7)").ending,
        Ending::OutOfMemory
    );
    let spread =
        "import os, time\nos.fork()\nos.fork()\nhoard = b'x' * 200_000_000\ntime.sleep(600)";
    assert_eq!(python(spread).ending, Ending::OutOfMemory);
    assert!(python("import os\nos.memfd_create('hoard')").errors.contains("PermissionError"));
    assert!(python("open('big', 'wb').write(b'x' * 10**8)").errors.contains("No space left"));
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_flood_of_processes_is_stopped() {
    let flood = python(
        "import os, time\nfor n in range(200):\n    if not os.fork(): time.sleep(600); break\n    print(n)",
    );
    assert_eq!(flood.ending, Ending::TooManyProcesses);
    assert!(flood.output.lines().count() < 64);
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn huge_output_is_cut_off() {
    for stream in ["stdout", "stderr"] {
        let chatty = python(&format!("import sys\nwhile True: sys.{stream}.write('x' * 9999)"));
        assert_eq!(chatty.ending, Ending::TooMuchOutput);
        assert!(chatty.output.len() + chatty.errors.len() <= 1024 * 1024);
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn files_and_the_environment_are_out_of_sight() {
    let database = tempfile::NamedTempFile::new().unwrap();
    assert!(python(&format!("open({:?})", database.path())).errors.contains("FileNotFoundError"));
    let looking = "import os\nprint(sorted(os.environ), [p for p in ['/home', '/root', '/etc/passwd', '/var'] if os.path.exists(p)])";
    assert_eq!(python(looking).output, "['LC_ALL', 'PATH', 'PWD'] []\n");
    for folder in ["", "/usr", "/dev/shm"] {
        assert!(
            python(&format!("open('{folder}/new', 'w')")).errors.contains("Read-only"),
            "{folder}"
        );
    }

    let listing = Program {
        language: Language::Python,
        source: "import os\nprint(len(os.listdir('/usr/include')) > 0)".into(),
        input: String::new(),
    };
    assert_eq!(Sandbox::probe().run(&listing).unwrap().output, "True\n");
    assert_eq!(
        Sandbox::hiding(vec!["/usr/include".into()]).run(&listing).unwrap().output,
        "False\n"
    );
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn a_listener_on_loopback_cannot_be_reached() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let caller = python(&format!("import socket\nsocket.create_connection(('127.0.0.1', {port}))"));
    assert_eq!(caller.ending, Ending::Crashed);
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
