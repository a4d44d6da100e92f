//! The first byte picks a question of the built-in study, and the rest is the answer.
#![no_main]

use std::sync::LazyLock;

use quiz::checkers::{self, NoRunner};
use quiz::{Item, Study};

static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let study = Study::parse(quiz::built_in_study("algorithms").unwrap()).unwrap();
    study.examples().unwrap().into_iter().filter(|item| item.checker.is_some()).collect()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((choice, answer)) = data.split_first() else { return };
    let item = &ITEMS[usize::from(*choice) % ITEMS.len()];
    let (checker, answer) = (item.checker.as_deref().unwrap(), String::from_utf8_lossy(answer));
    let verdict = checkers::check(checker, &item.params, &answer, &NoRunner).unwrap();
    assert!(!verdict.reason.is_empty() && (verdict.score.is_some() || !verdict.is_certain));
    if let Some(network) = checkers::network_offered_for(item, &answer) {
        let vertices = network.vertices();
        assert!(network.source != network.sink && network.edges.iter().all(|edge| edge.from != edge.to));
        assert!(vertices.contains(network.source.as_str()) && vertices.contains(network.sink.as_str()));
        network.max_flow();
    }
});
