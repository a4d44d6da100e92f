use std::io::Write;

use seq2seq::Limits;
use seq2seq::pairs::{self, Pair, Split};
use serde_json::json;
use tempfile::TempDir;

use crate::{eval, folder_with_pairs, run, train};

const CLEAN: &str = "What is 1 - 3?\n-2\nCalculate 2/4.\n1/2\n";

fn read(bytes: &[u8]) -> Result<Vec<Pair>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    pairs::read(file.path()).map_err(|error| format!("{error:#}"))
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn files_as_people_save_them_give_the_same_pairs() {
    let clean = read(CLEAN.as_bytes()).unwrap();
    assert_eq!(clean[1], Pair { question: "Calculate 2/4.".into(), answer: "1/2".into() });
    for variant in [
        gzipped(CLEAN),
        format!("\u{feff}{}", CLEAN.replace('\n', " \r\n\r\n")).into_bytes(),
        format!("My sums\n\n{}", CLEAN.trim_end()).into_bytes(),
        CLEAN.replace('-', "−").into_bytes(),
        CLEAN.replace('-', "–").into_bytes(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(read(&variant).unwrap(), clean);
    }
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    for (text, fault) in [
        (format!("{CLEAN}\n3 + 3\n4 + 4\n8\n"), "Line 6:"),
        (format!("{CLEAN}3 + 3\n"), "Line 5:"),
        (format!("{CLEAN}3 + 3\nsix\n"), "Line 5:"),
        (format!("{CLEAN}6\n7\n"), "Line 5:"),
        ("question,answer\n1 + 1,2\n".into(), "Line 1:"),
        (format!("What is 7/(3 - 3)?\nundefined\n{CLEAN}"), "Line 1:"),
        ("\n".into(), "empty"),
    ] {
        assert!(read(text.as_bytes()).unwrap_err().contains(fault), "{text}");
    }
    assert!(read(&gzipped(CLEAN)[..30]).unwrap_err().contains("cannot be unpacked"));
}

#[test]
fn pairs_over_the_limits_or_in_the_validation_file_are_counted_and_left_out() {
    let more = "1 + 1 + 1 + 1 + 1 + 1 + 1 + 1\n8\n99*99\n9801\nEvaluate 1-3.\n-2\n";
    let (training, validation) =
        (read(format!("{CLEAN}{more}").as_bytes()).unwrap(), read(b"1 - 3 =\n-2\n4/2\n2").unwrap());
    let split = |count| {
        Split::new(
            training.clone(),
            Some(validation.clone()),
            count,
            Limits { question: 13, answer: 3 },
            1,
        )
    };
    let Split { training: kept, validation: asked, remarks } = split(None).unwrap();
    assert!(asked.len() == 1 && remarks[2].starts_with("1 validation questions have a character"));
    assert_eq!(kept, training[1..2]);
    assert!(remarks[0].starts_with("2 of 5 training pairs are over the length limits"));
    assert!(remarks[1].starts_with("2 training pairs repeat a validation question"));
    assert!(split(Some(2)).err().unwrap().to_string().contains("only 1 pairs"));
}

#[test]
fn the_baseline_is_measured_on_what_it_can_be_asked() {
    let folder = TempDir::new().unwrap();
    let long = ["1"; 16].join(" + ");
    let text = format!(
        "What is (-6)/(-3) + 1?\n3\nCalculate 4/(-8).\n-0.5\nWhat is 999*999?\n998001\n{long}\n16\n2^2\n4\n"
    );
    std::fs::write(folder.path().join("sums.txt"), text).unwrap();
    let report = eval(&folder, "sums.txt");
    let counts =
        ["n", "exact", "over_limits", "unknown_characters"].map(|name| report[name].clone());
    assert_eq!(json!(counts), json!([3, 2.0 / 3.0, 1, 1]));
    let sizes = report["by_answer_size"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["size"], row["n"], row["exact"]]));
    assert_eq!(
        json!(sizes.collect::<Vec<_>>()),
        json!([["0 to 5", 2, 1.0], ["1,000 or more", 1, 0.0]])
    );
    assert_eq!(eval(&folder, "sums.txt --longest-question 31")["n"], 4);

    let text = run(&folder, "eval sums.txt").unwrap();
    assert!(text.lines().nth(1).unwrap().contains("Exact answers       66.7%  2 of 3"), "{text}");
    assert!(text.contains("it is 998001"));
}

#[test]
fn a_broken_checkpoint_is_refused_by_name() {
    let folder = folder_with_pairs();
    train(&folder, "--out run --epochs 1").unwrap();
    let whole = std::fs::read(folder.path().join("run/best.safetensors")).unwrap();
    let edited = |old: &[u8], new: &[u8]| {
        let at = whole.windows(old.len()).position(|window| window == old).unwrap();
        [&whole[..at], new, &whole[at + old.len()..]].concat()
    };
    for (bytes, fault) in [
        (whole[..whole.len() - 1].to_vec(), "cut short"),
        (edited(br#"format\":1"#, br#"format\":2"#), "later version"),
        (edited(br#"encoder\":12"#, br#"encoder\":13"#), "wrong shape"),
    ] {
        std::fs::write(folder.path().join("broken"), bytes).unwrap();
        let told = run(&folder, "eval check.txt --checkpoint broken").unwrap_err();
        assert!(told.contains("broken cannot be read") && told.contains(fault), "{told}");
    }
}
