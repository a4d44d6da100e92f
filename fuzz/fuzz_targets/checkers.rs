//! The first byte picks a question of the built-in studies, and the rest is the answer.
#![no_main]

use std::sync::LazyLock;

use quiz::checkers::{NAMES, NoRunner};
use quiz::{BUILT_IN_STUDIES, Item, Rubric, Definition};

/// Up to three for each checker, and at least one.
static ITEMS: LazyLock<Vec<(Item, Rubric)>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for (_, source) in BUILT_IN_STUDIES {
        let study = Definition::parse_accepted(source).unwrap();
        let with_rubric = |item: Item| (item.clone(), study.rubrics[&item.rubric].clone());
        all.extend(study.examples().unwrap().into_iter().map(with_rubric));
    }
    let of_checker = |name: &str| {
        let own = all.iter().filter(|(item, _)| item.checker.as_deref() == Some(name));
        let own: Vec<_> = own.take(3).cloned().collect();
        assert!(!own.is_empty(), "no built-in question has the checker {name}");
        own
    };
    NAMES.into_iter().flat_map(of_checker).collect()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((choice, answer)) = data.split_first() else { return };
    let (item, rubric) = &ITEMS[usize::from(*choice) % ITEMS.len()];
    let answer = String::from_utf8_lossy(answer);
    let verdict = item.check(&answer, rubric, &NoRunner).unwrap();
    assert!(!verdict.reason.is_empty() && (verdict.score.is_some() || !verdict.is_certain));
    assert!(item.unread(&answer).into_iter().all(|range| answer.get(range).is_some()));
    item.stated_value(&answer, &NoRunner);
    item.read_back(&answer);
    if let Some(network) = item.offered_network(&answer) {
        let vertices = network.vertices();
        assert!(network.source != network.sink && network.edges.iter().all(|edge| edge.from != edge.to));
        assert!(vertices.contains(network.source.as_str()) && vertices.contains(network.sink.as_str()));
        network.max_flow();
    }
});
