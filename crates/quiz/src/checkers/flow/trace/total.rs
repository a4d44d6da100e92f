//! Decides which number the answer gives as the maximum flow.

use super::items::Role;
use super::reading::{Reading, Remark};
use super::replay::Replay;

const SENDING: [&str; 6] = ["augment", "bottleneck", "carr", "push", "send", "sent"];

pub struct Total {
    pub value: u64,
    /// Words such as "flow" or "total" go with it, or it stands alone.
    pub is_named: bool,
    /// Another number competes with it, or it is put as a question.
    pub is_disputed: bool,
    /// How often the running totals on the way go astray.
    pub running_slips: usize,
    /// The last running total does not lead to it.
    pub ends_on_slip: bool,
    /// Something is sent that belongs to no path that was read.
    pub has_stray_amount: bool,
}

pub fn find(
    reading: &Reading,
    replay: &Replay,
    maximum: u64,
    steps_required: bool,
) -> Option<Total> {
    let sent = |remark: &Remark| replay.totals[remark.mentions_before];
    let is_last = |remark: &Remark| sent(remark) == replay.total();
    let last_with = |role| {
        reading
            .remarks
            .iter()
            .rposition(|remark| remark.role == role && (role == Role::Result || is_last(remark)))
    };
    // `max_flow = 0` at the start, or a sum on the way, is not the result.
    let is_on_the_way = |remark: &Remark| !is_last(remark) && remark.value == sent(remark);
    let closing = reading.remarks.iter().rposition(|remark| {
        matches!(remark.role, Role::Unmarked | Role::Amount)
            && is_last(remark)
            && (remark.ends_sentence || !steps_required)
    });
    let opening = reading.remarks.first().filter(|remark| {
        remark.mentions_before == 0
            && remark.value > 0
            && matches!(remark.role, Role::Total | Role::Unmarked)
            && remark.ends_sentence
    });
    let chosen = last_with(Role::Result)
        .filter(|&at| !is_on_the_way(&reading.remarks[at]))
        .or(last_with(Role::Total))
        .or(opening.map(|_| 0))
        .or(closing);
    let value = match (chosen, &replay.steps[..]) {
        (Some(at), _) => reading.remarks[at].value,
        (None, [only]) if !steps_required => only.amount,
        _ => return None,
    };

    let mut total = Total {
        value,
        is_named: chosen
            .map(|at| &reading.remarks[at])
            .is_none_or(|remark| remark.role != Role::Unmarked || remark.stands_alone),

        is_disputed: false,
        running_slips: 0,
        ends_on_slip: false,
        has_stray_amount: false,
    };
    let mut offset = 0;
    for (at, remark) in reading.remarks.iter().enumerate() {
        let is_later = chosen.is_none_or(|chosen| at > chosen);
        let is_known_amount = replay.steps.iter().any(|step| step.amount == remark.value);
        let is_start = remark.value == 0 && sent(remark) == 0;
        if remark.value == value {
            total.is_disputed |= remark.is_questioned;
            continue;
        }
        // The right value after a wrong total may be the real conclusion, in words not understood.
        let is_capacity = matches!(remark.role, Role::Capacity | Role::OnEdge(_));
        total.is_disputed |= remark.value == maximum && is_later && !is_capacity;
        total.has_stray_amount |= remark.role == Role::Unmarked
            && value < maximum
            && remark.value == maximum - value
            && is_last(remark)
            && !is_known_amount;
        match remark.role {
            _ if is_start && !is_later => {}
            Role::Result => total.is_disputed |= !is_on_the_way(remark),
            Role::Total if is_last(remark) => total.is_disputed = true,
            Role::Total => {
                let drift = i128::from(remark.value) - i128::from(sent(remark));
                total.running_slips += usize::from(drift != offset);
                offset = drift;
            }
            Role::Unmarked if is_later && is_last(remark) && remark.ends_sentence => {
                total.is_disputed = true;
            }
            Role::Amount | Role::Unmarked
                if !steps_required && last_with(Role::Result).is_none() =>
            {
                total.is_disputed |= !is_known_amount && remark.ends_sentence;
            }
            Role::Amount => {
                total.has_stray_amount |=
                    !is_known_amount && remark.value != 0 && remark.value != sent(remark);
            }
            _ => {}
        }
    }
    total.ends_on_slip = i128::from(value) - i128::from(replay.total()) != offset;
    Some(total)
}

/// Whether the value is put forward as the result, and not just mentioned, as a capacity or in a program.
pub fn is_declared(value: u64, reading: &Reading, replay: &Replay, answer: &str) -> bool {
    let lower = answer.to_lowercase();
    let with_value = || reading.remarks.iter().filter(|remark| remark.value == value);
    let unmarked: Vec<&Remark> =
        with_value().filter(|remark| remark.role == Role::Unmarked).collect();
    let only_describes =
        lower.contains("capacit") && !SENDING.iter().any(|stem| lower.contains(stem));
    let before_last_word = lower
        .trim_end_matches(['.', '!', ' ', '\n'])
        .trim_end_matches(char::is_alphanumeric)
        .trim_end();
    let concludes = ["=", ":", " so"].iter().any(|sign| before_last_word.ends_with(sign));
    with_value().any(|remark| matches!(remark.role, Role::Result | Role::Total))
        || matches!(unmarked[..], [only] if only.stands_alone)
        || replay.total() == value && !only_describes
        || concludes
            && reading
                .remarks
                .last()
                .is_some_and(|last| last.value == value && last.role != Role::Capacity)
}
