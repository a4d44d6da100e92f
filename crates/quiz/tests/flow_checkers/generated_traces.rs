//! Runs of the algorithm in a random order, written out in each notation.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::{certain_score, check_trace, config};

type Edges = Vec<(char, char, u64)>;
type Rooms = BTreeMap<(char, char), u64>;

#[derive(Debug, Clone)]
struct Step {
    path: Vec<char>,
    rooms: Vec<u64>,
    amount: u64,
}

/// Two routes from A to E are always there; the other edges come and go.
fn networks() -> impl Strategy<Value = Edges> {
    let shape = ["AB", "BE", "AC", "CE", "BC", "CD", "DB", "AD", "DE", "AE"];
    prop::collection::vec((1..16_u64, any::<bool>()), shape.len()).prop_map(move |draws| {
        let kept = shape
            .iter()
            .zip(draws)
            .enumerate()
            .filter(|(at, (_, (_, is_kept)))| *at < 4 || *is_kept);
        kept.map(|(_, (ends, (capacity, _)))| {
            (ends.as_bytes()[0].into(), ends.as_bytes()[1].into(), capacity)
        })
        .collect()
    })
}

fn open_paths(rooms: &Rooms, path: Vec<char>) -> Vec<Vec<char>> {
    let end = path[path.len() - 1];
    if end == 'E' {
        return vec![path];
    }
    let onward =
        rooms.iter().filter(|&(&(from, to), &room)| from == end && room > 0 && !path.contains(&to));
    onward.flat_map(|(&(_, to), _)| open_paths(rooms, [&path[..], &[to]].concat())).collect()
}

fn run(edges: &Edges, choices: &[usize]) -> Vec<Step> {
    let mut residual: Rooms =
        edges.iter().map(|&(from, to, capacity)| ((from, to), capacity)).collect();
    let mut steps = Vec::new();
    for choice in choices.iter().cycle() {
        let paths = open_paths(&residual, vec!['A']);
        let Some(path) = paths.get(choice % paths.len().max(1)).cloned() else { break };
        let rooms: Vec<_> = path.windows(2).map(|hop| residual[&(hop[0], hop[1])]).collect();
        let amount = *rooms.iter().min().unwrap();
        for hop in path.windows(2) {
            *residual.entry((hop[0], hop[1])).or_default() -= amount;
            *residual.entry((hop[1], hop[0])).or_default() += amount;
        }
        steps.push(Step { path, rooms, amount });
    }
    steps
}

fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

const NOTATIONS: usize = 9;

fn write_step(notation: usize, number: usize, step: &Step, so_far: u64) -> String {
    let (path, amount) = (|separator| join(&step.path, separator), step.amount);
    let rooms = join(&step.rooms, ", ");
    match notation {
        0 => format!("{} {amount}", path("")),
        1 => format!("{}: {amount}", path("->").to_lowercase()),
        2 => format!("{number}) {} (+{amount}, total {so_far})", path("-")),
        3 => format!("Send {amount} units along {}.", path(" to ")),
        4 => format!("| {number} | {} | {amount} | {so_far} |", path(" → ")),
        5 => format!(r"{number}. \( {} \), with \( \min({rooms}) = {amount} \)", path(r" \to ")),
        6 => format!("p{number}: {} f={amount}", path(",")),
        7 => format!("{amount} via {}", path(">")),
        _ => {
            let updates = step.path.windows(2).zip(&step.rooms).map(|(hop, room)| {
                format!("  - {} → {}: {room} - {amount} = {}", hop[0], hop[1], room - amount)
            });
            format!(
                "### Iteration {number}\n- **Path:** {}\n- **Bottleneck:** {amount}\n- Residuals:\n{}\n",
                path(" → "),
                join(updates, "\n")
            )
        }
    }
}

fn write(notation: usize, steps: &[Step], total: u64) -> String {
    let heading = if notation == 4 { "| Step | Path | Flow | Total |\n|-|-|-|-|\n" } else { "" };
    let mut so_far = 0;
    let lines = (1..).zip(steps).map(|(number, step)| {
        so_far += step.amount;
        write_step(notation, number, step, if number == steps.len() { total } else { so_far })
    });
    let sum = join(steps.iter().map(|step| step.amount), " + ");
    let ending = match notation % 3 {
        0 => format!("max flow = {sum} = {total}"),
        1 => format!("No path is left, so the maximum flow is {sum} = **{total}**."),
        _ => format!(r"\[ {sum} = \boxed{{{total}}} \]"),
    };
    format!("{heading}{}\n{ending}", join(lines, "\n"))
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn a_correct_trace_scores_2(edges in networks(), choices in prop::collection::vec(0..60_usize, 6)) {
        let steps = run(&edges, &choices);
        for notation in 0..NOTATIONS {
            let answer = write(notation, &steps, steps.iter().map(|step| step.amount).sum());
            let verdict = check_trace(&edges, &answer);
            prop_assert_eq!(certain_score(&verdict), Some(2), "{}\n{:?}", answer, verdict);
        }
    }

    #[test]
    fn with_a_declared_result_other_words_do_not_matter(edges in networks(), choices in prop::collection::vec(0..60_usize, 6)) {
        let steps = run(&edges, &choices);
        let total = steps.iter().map(|step| step.amount).sum();
        for notation in 0..NOTATIONS {
            let answer = format!("Zorblat!\n{}\nThat was fun.\nAnswer: {total}", write(notation, &steps, total));
            let verdict = check_trace(&edges, &answer);
            prop_assert_eq!(certain_score(&verdict), Some(2), "{}\n{:?}", answer, verdict);
        }
    }

    #[test]
    fn a_slip_in_the_sum_scores_1(edges in networks(), choices in prop::collection::vec(0..60_usize, 6), slip in 1..11_u64) {
        let steps = run(&edges, &choices);
        for notation in 0..NOTATIONS {
            let answer = write(notation, &steps, steps.iter().map(|step| step.amount).sum::<u64>() + slip);
            let verdict = check_trace(&edges, &answer);
            prop_assert_eq!(certain_score(&verdict), Some(1), "{}\n{:?}", answer, verdict);
        }
    }

    #[test]
    fn a_slip_in_the_last_amount_scores_1(edges in networks(), choices in prop::collection::vec(0..60_usize, 6)) {
        let mut steps = run(&edges, &choices);
        steps.last_mut().unwrap().amount += 1;
        for notation in 0..NOTATIONS - 1 {
            let answer = write(notation, &steps, steps.iter().map(|step| step.amount).sum());
            let verdict = check_trace(&edges, &answer);
            prop_assert_eq!(verdict.score, Some(1.into()), "{}\n{:?}", answer, verdict);
        }
    }
}
