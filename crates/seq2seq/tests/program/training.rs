use std::process::Stdio;

use seq2seq::checkpoint::Checkpoint;
use tempfile::TempDir;

use crate::{SMALL, command, eval, folder_with_pairs, run, train};

fn last(folder: &TempDir, name: &str) -> Checkpoint {
    let mut checkpoint =
        Checkpoint::load(&folder.path().join(name).join("last.safetensors")).unwrap();
    checkpoint.history.iter_mut().for_each(|epoch| epoch.seconds = 0.0);
    checkpoint
}

#[test]
fn the_loss_falls_until_a_toy_task_is_learnt() {
    let folder = folder_with_pairs();
    for preset in ["published", "tuned"] {
        train(
            &folder,
            &format!(
                "--preset {preset} --out {preset} --epochs 30 --patience 0 --learning-rate 0.05"
            ),
        )
        .unwrap();
        let history = last(&folder, preset).history;
        assert!(history[29].training_loss < history[0].training_loss / 10.0, "{history:?}");
        assert!(history[29].validation_loss < history[0].validation_loss / 10.0, "{history:?}");
        let report = eval(&folder, &format!("check.txt --checkpoint {preset}"));
        assert_eq!(
            [&report["exact"], &report["per_character"], &report["malformed"]],
            [1.0, 1.0, 0.0]
        );

        let file =
            |name: &str| std::fs::read_to_string(folder.path().join(preset).join(name)).unwrap();
        assert_eq!(file("history.csv").lines().count(), 31);
        assert_eq!(file("curves.svg").matches("<polyline").count(), 4);
    }
}

#[test]
fn a_resumed_run_matches_an_unbroken_one_to_the_last_bit() {
    for preset in ["published", "tuned"] {
        let (folder, options) = (folder_with_pairs(), format!("--preset {preset} --epochs 3"));
        train(&folder, &format!("{options} --out whole")).unwrap();
        assert!(
            train(&folder, &format!("{options} --out parts --minutes 0"))
                .unwrap()
                .contains("The time is up")
        );
        assert!(
            train(&folder, &format!("{options} --out parts"))
                .unwrap()
                .contains("Going on after epoch 1")
        );
        assert!(last(&folder, "whole") == last(&folder, "parts"));

        train(&folder, &format!("{options} --out other --seed 2")).unwrap();
        assert!(last(&folder, "whole").model != last(&folder, "other").model);
    }
}

#[test]
fn a_killed_run_leaves_whole_checkpoints_and_a_second_one_keeps_out_of_its_folder() {
    let folder = folder_with_pairs();
    let words = format!(
        "train train.txt --validation check.txt {SMALL} --out run --epochs 100000 --patience 0"
    );
    let mut child = command(folder.path(), &words).stderr(Stdio::null()).spawn().unwrap();
    let path = folder.path().join("run/last.safetensors");
    // Reading while it writes would meet any moment at which the file is incomplete.
    let mut epochs = Ok(0);
    while epochs.as_ref().is_ok_and(|&epochs| epochs < 3) && child.try_wait().unwrap().is_none() {
        if path.exists() {
            epochs = Checkpoint::load(&path).map(|checkpoint| checkpoint.history.len());
        }
    }
    let second = train(&folder, "--out run --epochs 1");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(epochs.unwrap() >= 3 && second.unwrap_err().contains("Another run is training"));

    let epochs = last(&folder, "run").history.len() + 1;
    for name in ["run", "whole"] {
        train(&folder, &format!("--out {name} --epochs {epochs} --patience 0")).unwrap();
    }
    assert!(last(&folder, "run") == last(&folder, "whole"));
}

#[test]
fn a_run_is_never_overwritten_or_continued_with_other_settings() {
    let folder = folder_with_pairs();
    train(&folder, "--out run --epochs 2").unwrap();
    let before = last(&folder, "run");
    assert!(train(&folder, "--out run --seed 2").unwrap_err().contains("--seed was 1, not 2"));
    assert!(
        train(&folder, "--out run --preset tuned").unwrap_err().contains("--preset was published")
    );
    std::fs::write(folder.path().join("check.txt"), "0*900 + 1\n1\n").unwrap();
    assert!(train(&folder, "--out run").unwrap_err().contains("other pairs"));
    assert!(before == last(&folder, "run"));

    std::fs::remove_file(folder.path().join("run/last.safetensors")).unwrap();
    assert!(train(&folder, "--out run").unwrap_err().contains("would be overwritten"));
    train(&folder, "--out brief --epochs 1").unwrap();
    std::fs::remove_file(folder.path().join("brief/last.safetensors")).unwrap();
    assert!(train(&folder, "--out brief --seed 2").unwrap_err().contains("--seed was 1"));
}

#[test]
fn a_run_that_learns_nothing_stops_early_and_one_that_diverges_says_so() {
    let folder = folder_with_pairs();
    assert!(
        train(&folder, "--out still --learning-rate 0 --patience 2")
            .unwrap()
            .contains("Stopped early")
    );
    assert_eq!(last(&folder, "still").history.len(), 3);
    assert!(
        train(&folder, "--out wild --learning-rate 1e38")
            .unwrap_err()
            .contains("lower --learning-rate")
    );
    assert!(!folder.path().join("wild/best.safetensors").exists());
}

#[test]
fn generated_questions_need_no_file() {
    let folder = TempDir::new().unwrap();
    let told = run(
        &folder,
        &format!("train --generate --pairs 60 --longest-question 12 --epochs 1 --out run {SMALL}"),
    );
    assert!(told.unwrap().contains("60 training pairs, 7 validation pairs."));
}
