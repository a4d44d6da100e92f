//! `flow-example`: reads the network that an answer offers, and tests it for a property.

mod offer;
mod orders;
mod properties;

use serde::Deserialize;

use self::offer::Offer;
use self::orders::Budget;
use self::properties::{Holds, Property, Tested};
use crate::Network;
use crate::checkers::{Checked, Finding};
use crate::reading::{Needs, Reading, Token, lex};

#[derive(Deserialize)]
pub struct ExampleParams {
    property: Property,
}

/// A list of edges and nothing else.
fn only_network(tokens: &[Token]) -> Option<Offer> {
    let mut reading = Reading::new(tokens.to_vec());
    let offer = Offer::read(&mut reading);
    (reading.is_complete() && offer.network().is_some()).then_some(offer)
}

fn read(answer: &str) -> (Reading, Offer) {
    let mut reading = Reading::new(lex(answer));
    let declared = reading.declared(only_network);
    let working = Offer::read(&mut reading);
    let Some(mut offer) = declared else { return (reading, working) };
    offer.take_ends(working);
    (reading, offer)
}

/// The network that an answer offers, if `flow-example` has no doubt about it.
pub fn offered_network(answer: &str) -> Option<Network> {
    let (network, doubt) = read(answer).1.network()?;
    doubt.is_none().then(|| spelt_as_in(answer, network))
}

/// Tokens are in lower case, but an author of capitals expects to see them.
fn spelt_as_in(answer: &str, mut network: Network) -> Network {
    let (tokens, vertices) = (lex(answer), network.vertices());
    let (capital, small): (Vec<_>, Vec<_>) = tokens
        .iter()
        .filter(|token| token.is_letter() && vertices.contains(token.text.as_str()))
        .partition(|token| answer[token.span.clone()].starts_with(char::is_uppercase));
    if capital.len() > small.len() {
        let ends = network.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]);
        for name in ends.chain([&mut network.source, &mut network.sink]) {
            name.make_ascii_uppercase();
        }
    }
    network
}

/// A list of edges in a few words, for its author to check.
pub fn described(edges: &str) -> Option<String> {
    let (network, doubt) = only_network(&lex(edges))?.network()?;
    let Network { source, sink, edges } = spelt_as_in(edges, network);
    let doubt = doubt.map(|doubt| format!(", but {doubt}")).unwrap_or_default();
    Some(format!(
        "{} edge{} from source {source} to sink {sink}{doubt}",
        edges.len(),
        if edges.len() == 1 { "" } else { "s" }
    ))
}

pub fn check_example(params: &ExampleParams, answer: &str) -> Checked {
    let (reading, offer) = read(answer);
    let finding = match offer.network() {
        Some((network, doubt)) => judge(params.property, &network, &offer).unless(doubt),
        None if offer.sees_no_example && !offer.rejects => Finding::proved(
            Needs::Everything,
            0,
            "it says that no such network exists, but one does",
        ),
        None => return Checked::without_result(reading, "a network is asked for"),
    };
    Checked { coverage: reading.coverage(), finding }
}

fn judge(property: Property, network: &Network, offer: &Offer) -> Finding {
    let mut budget = Budget::new();
    let Some(Tested { holds, facts }) = property.test(network, &mut budget) else {
        let paths = network.augmentations().len();
        let reason =
            format!("too many orders to explore; one breadth-first run takes {paths} paths");
        return match property {
            Property::SixAugmentingPaths => Finding::hint(if paths == 6 { 2 } else { 0 }, reason),
            _ => Finding::undecided(reason),
        };
    };
    match holds {
        Holds::Always => Finding::proved(Needs::Result, 2, facts)
            .unless(offer.sees_no_example.then_some("it also says that there is no example"))
            .unless(
                offer
                    .flows
                    .iter()
                    .any(|flow| *flow != network.max_flow())
                    .then_some("it gives another flow"),
            ),
        Holds::InSomeOrders => {
            Finding::hint(2, format!("{facts}; see whether the answer states an order that works"))
        }
        Holds::Nearly => Finding::hint(1, format!("{facts}; that is off by one")),
        Holds::Never => {
            let may_be_slip = offer.has_false_sum
                || property.is_one_capacity_away(network, &mut budget) != Some(false);
            // The working may add to the network, as with a vertex that is on no edge.
            Finding::proved(Needs::Everything, 0, facts)
                .unless(may_be_slip.then_some("one slip might explain it"))
        }
    }
}
