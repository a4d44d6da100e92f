//! What an answer says about its network, and about the question's claim.

use super::super::arithmetic::Calculation;
use super::super::tokens::Tokens;
use super::properties::Property;

const DENIALS: &str = "no not nope false counterexample counter disprove~ fails isn't doesn't";
const RESERVATIONS: &str = "counter~ false however but unless except only although though break~ \
    fail~ disprov~ violat~ seem~ look~ appear~";

/// Each number that is given as the maximum flow.
pub fn maximum_flows(tokens: &Tokens) -> Vec<u64> {
    let cues = (0..tokens.len()).filter(|&at| tokens[at].is("max maximum maxflow"));
    cues.filter_map(|at| {
        let place = tokens.skip(at + 1, "- flow value is of = : only exactly just equals boxed");
        let is_flow = tokens.has_within(at..place, "flow maxflow");
        let value = Calculation::at(tokens, place).map(|found| found.value);
        value.or(tokens[place].number()).filter(|_| is_flow)
    })
    .collect()
}

/// It says that no such network exists, or that the false claim is true.
pub fn denies_any_example(tokens: &Tokens, property: Property) -> bool {
    match property {
        Property::MorePathsThanSinkEdges | Property::DepthFirstNeedsFewer => {
            let first = (0..8).find(|&at| tokens[at].is_word() && !tokens[at].is("answer"));
            // "Yes, there is one" may answer the call for a counterexample.
            let offers_one =
                |at| tokens[tokens.skip(at + 1, ", . : ! -")].is("there there's i here");
            first.is_some_and(|at| tokens[at].is("yes true") && !offers_one(at))
                && !tokens.has(RESERVATIONS)
        }
        _ => {
            let opening = 0..tokens.len().min(12);
            opening.into_iter().any(|at| {
                // "Impossible to push more" is about the flow, and not about the task.
                let is_of_task = |next: usize| {
                    !tokens[next].is("to for")
                        || tokens[next + 1].is("construct build make give create draw")
                };
                tokens[at].is("impossible") && !tokens.before(at, 1).is("not") && is_of_task(at + 1)
                    || tokens[at].is("not isn't")
                        && tokens[at + 1].is("possible")
                        && is_of_task(at + 2)
                    || tokens[at].is("no") && tokens[at + 1].is("such")
            }) && !tokens.has("unless but however if without example look~ seem~ appear~ yet")
        }
    }
}

/// Why a valid network might still not earn full marks.
pub fn doubt_about_valid(tokens: &Tokens, property: Property, flow: u64) -> Option<&'static str> {
    let stated = maximum_flows(tokens);
    let is_misstated = match property {
        // It should also give the smaller flow at which the search gets stuck.
        Property::NeedsReverseEdge => !stated.is_empty() && !stated.contains(&flow),
        _ => stated.iter().any(|&value| value != flow),
    };
    let rejects_own = tokens.has_pair("not doesn't doesnt", "work satisfy meet valid possible")
        || tokens.has("impossible");
    match property {
        _ if is_misstated => Some("the answer gives another maximum flow"),
        Property::NeedsReverseEdge => (!tokens.has("without stuck block~ undo~ cancel~ stop~")
            || tokens.has("unnecessary")
            || tokens.has_pair("not don't doesn't never no", "need needed needs"))
        .then_some("it may not say what goes wrong"),
        _ if rejects_own => Some("the answer may reject its own example"),
        Property::MorePathsThanSinkEdges | Property::DepthFirstNeedsFewer => {
            (!tokens.has(DENIALS) || tokens.has("yes holds") || tokens.has_pair("is", "true"))
                .then_some("it may not reject the claim")
        }
        _ => None,
    }
}
