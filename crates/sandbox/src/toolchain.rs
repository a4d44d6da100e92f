//! How each language is compiled and run. The scripts find their file at `./main`.

use quiz::checkers::{Ending, Language};

pub struct Toolchain {
    pub language: Language,
    pub name: &'static str,
    /// Debian's name for it.
    pub package: &'static str,
    /// Writes the executable to standard output.
    pub compile: Option<&'static str>,
    pub run: &'static str,
    pub prints_42: &'static str,
}

const RUN_EXECUTABLE: &str = "chmod +x main && exec ./main";

pub const TOOLCHAINS: [Toolchain; 5] = [
    Toolchain {
        language: Language::Python,
        name: "Python",
        package: "python3",
        compile: None,
        run: "mv main main.py && exec python3 -I -X utf8 -u main.py",
        prints_42: "print(6 * 7)",
    },
    Toolchain {
        language: Language::JavaScript,
        name: "JavaScript",
        package: "nodejs",
        compile: None,
        run: "mv main main.js && exec node --max-old-space-size=384 main.js",
        prints_42: "console.log(String(6 * 7))",
    },
    Toolchain {
        language: Language::C,
        name: "C",
        package: "gcc",
        compile: Some("mv main main.c && gcc -w -s -o out main.c -lm && cat out"),
        run: RUN_EXECUTABLE,
        prints_42: "#include <stdio.h>\nint main(void) { printf(\"%d\", 6 * 7); }",
    },
    Toolchain {
        language: Language::Cpp,
        name: "C++",
        package: "g++",
        compile: Some("mv main main.cpp && g++ -std=gnu++17 -w -s -o out main.cpp && cat out"),
        run: RUN_EXECUTABLE,
        prints_42: "#include <cstdio>\nint main() { std::printf(\"%d\", 6 * 7); }",
    },
    Toolchain {
        language: Language::Java,
        name: "Java",
        package: "default-jdk-headless",
        compile: None,
        run: "mv main Main.java && exec java -Xms16m -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
              -XX:ActiveProcessorCount=1 -XX:-UsePerfData Main.java",
        prints_42: "class Main { public static void main(String[] a) { System.out.print(6 * 7); } }",
    },
];

/// A program that the kernel refuses memory or a process reports it in its own language's words.
pub fn cause_of_crash(errors: &str) -> Ending {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| errors.contains(phrase));
    let is_python_at_work = says(&["Traceback (most recent call last)"]);
    if says(&["error: compilation failed"])
        || (says(&["SyntaxError", "IndentationError", "TabError"]) && !is_python_at_work)
    {
        Ending::DidNotCompile
    } else if says(&[
        "Resource temporarily unavailable",
        "can't start new thread",
        "unable to create native thread",
    ]) {
        Ending::TooManyProcesses
    } else if says(&[
        "MemoryError",
        "bad_alloc",
        "out of memory",
        "allocation failed",
        "Cannot allocate memory",
    ]) {
        Ending::OutOfMemory
    } else {
        Ending::Crashed
    }
}
