//! `flow-example`: reads the network that an answer offers, and tests it for a property.

mod capacities;
mod claims;
mod ends;
mod indices;
mod leftovers;
mod mentions;
mod names;
mod offer;
mod orders;
mod properties;
mod prose;

use serde::Deserialize;

use self::offer::Offer;
use self::orders::Budget;
use self::properties::{Finding, Holds, Property};
use super::arithmetic::Calculation;
use super::tokens::Tokens;
use super::{TOO_LONG, doubts};
use crate::checkers::Verdict;
use crate::{Network, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    property: Property,
}

/// The network that an answer offers, as the `flow-example` checker reads it.
pub fn offered_network(answer: &str) -> Option<Network> {
    let offer = offer::read(answer, &Tokens::read(answer)?)?;
    offer.is_well_formed.then_some(offer.network)
}

pub fn check_example(Params { property }: Params, answer: &str) -> Result<Verdict> {
    let Some(tokens) = Tokens::read(answer) else { return Ok(Verdict::undecided(TOO_LONG)) };
    let Some(Offer { network, doubt, .. }) = offer::read(answer, &tokens) else {
        return Ok(judge_without_network(&tokens, property));
    };
    let mut budget = Budget::new();
    let Some(Finding { holds, facts }) = property.test(&network, &mut budget) else {
        let paths = network.augmentations().len();
        let reason =
            format!("too many orders to explore; one breadth-first run takes {paths} paths");
        return Ok(match property {
            Property::SixAugmentingPaths => Verdict::hint(if paths == 6 { 2 } else { 0 }, reason),
            _ => Verdict::undecided(reason),
        });
    };
    let score = match holds {
        Holds::Always | Holds::InSomeOrders => 2,
        Holds::Nearly => 1,
        Holds::Never => 0,
    };
    let doubt = doubts::in_the_wording(&tokens).or(doubt.as_deref()).or_else(|| match holds {
        Holds::Always => claims::doubt_about_valid(&tokens, property, network.max_flow()),
        Holds::InSomeOrders => Some("see whether the answer states an order that works"),
        Holds::Nearly => Some("that is off by one"),
        Holds::Never if prose::may_describe_more(&tokens, &network) => {
            Some("the words may add to the edges listed")
        }
        Holds::Never => may_be_one_slip(&tokens, property, &network, &mut budget)
            .then_some("one slip might explain it"),
    });
    Ok(match doubt {
        Some(doubt) => Verdict::hint(score, format!("{facts}; {doubt}")),
        None => Verdict::certain(score, facts),
    })
}

fn may_be_one_slip(
    tokens: &Tokens,
    property: Property,
    network: &Network,
    budget: &mut Budget,
) -> bool {
    Calculation::all(tokens).iter().any(Calculation::is_false)
        || property.is_one_capacity_away(network, budget) != Some(false)
}

fn judge_without_network(tokens: &Tokens, property: Property) -> Verdict {
    if !claims::denies_any_example(tokens, property) {
        return Verdict::undecided("no network could be read");
    }
    let reason = "it says that no such network exists, but one does";
    let may_hold_network =
        (0..tokens.len()).filter(|&at| tokens[at].number().is_some()).count() > 2;
    if may_hold_network || doubts::in_the_wording(tokens).is_some() {
        Verdict::hint(0, reason)
    } else {
        Verdict::certain(0, reason)
    }
}
