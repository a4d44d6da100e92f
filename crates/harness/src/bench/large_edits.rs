//! The actions of `busy` that change what a large study has already.

use std::time::Duration;

use harness::{Browser, Grasp, Model};

use crate::researchers::timed;

const GRADED: usize = 50_000;
const IDENTICAL: usize = 20_000;

/// The desk begins with `common`, since that has the lower level.
fn sums(key: u32) -> String {
    let question = |id: &str, level: u32, key: u32| {
        format!(
            "[[questions]]\nid = '{id}'\nlevel = '{level}'\nrubric = 'plain'
            prompt = 'What is {level} + 2?'\nreference = 'Add them.'\nchecker = 'number'\nkey = {key}\n"
        )
    };
    let head = "name = 'sums'\ntitle = 'Simulated'\nconsent = 'Yes.'\ndefault_forms = 'all'
        levels = [{ id = '1', name = 'One' }, { id = '2', name = 'Two' }]
        rubrics.plain.scale = [{ score = 0, label = 'No' }, { score = 2, label = 'Yes' }]
        forms = [{ id = 'only', set = 'all', questions = ['common', 'sum'] }]\n";
    head.to_owned() + &question("common", 1, 3) + &question("sum", 2, key)
}

/// The study `sums`, with every answer checked, and the files that the actions read.
pub fn prepare(grasp: &Grasp) {
    let write = |name: &str, text: String| std::fs::write(grasp.folder().join(name), text).unwrap();
    let answer = |index: usize| match index < GRADED {
        true => format!("r{index},simulated,sum,{index},2\n"),
        false => format!("r{index},simulated,common,Either four or so,\n"),
    };
    let answers = String::from_iter((0..GRADED + IDENTICAL).map(answer));
    write("sums.csv", format!("respondent,population,question,answer,score\n{answers}"));
    let story = "A simulated shop counts its stock once more. ".repeat(20);
    let problem = |pens| format!("{story}It has {pens} pens and gets 3. How many?,{}\n", pens + 3);
    let problems = String::from_iter((0..50_000).map(problem));
    write("problems.csv", format!("question,answer\n{problems}"));
    write("wrong.toml", sums(5));
    write("right.toml", sums(4));
    for line in ["study add wrong.toml", "import sums sums.csv"] {
        grasp.ok(line);
    }
}

pub async fn grade_identical(admin: &mut Browser) {
    let desk = admin.get("/studies/sums/grade/next").await;
    assert!(desk.body.contains("Either four or so"), "{}", desk.body);
    assert_eq!(admin.try_post(&desk.form(&[("score", "0")])).await.unwrap().status, 303);
}

pub async fn replay_demo(grasp: &Grasp, admin: &mut Browser) {
    let model = Model::start(Duration::from_secs(1));
    let fields = [("model", "m"), ("replay", "all people"), ("base_url", &model.url)];
    let run = admin.post("/studies/demo/runs", &fields).await;
    let id = run.path.strip_prefix("/runs/").unwrap_or_else(|| panic!("{}", run.body));
    timed(grasp, &format!("run --cancel {id}")).await;
}
