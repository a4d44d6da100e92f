use serde::Deserialize;
use serde_json::json;

use super::{Generated, check_range, choose_built, object};
use crate::{Edge, Error, Figure, Network, Random, Result, ensure};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlowSettings {
    networks: Vec<Topology>,
    /// The range for edges that are written without a capacity.
    capacities: Option<[u32; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Topology {
    /// Such as `AB 10, AC, CB 5`.
    edges: String,
    sink: Option<String>,
    #[serde(default)]
    dotted: Vec<String>,
}

pub fn generate(settings: FlowSettings, random: &mut Random) -> Result<Generated> {
    let networks: Vec<_> =
        settings.networks.iter().map(|shape| build(shape, settings.capacities, random)).collect();
    let network = choose_built(networks.into_iter(), "networks", random)?;
    let edges = network.edges.iter().map(|edge| json!([edge.from, edge.to, edge.capacity]));
    let params = object([
        ("edges", edges.collect()),
        ("source", json!(network.source)),
        ("sink", json!(network.sink)),
    ]);
    let max_flow = network.max_flow();
    let mut values =
        object([("max_flow", max_flow.into()), ("paths", json!(network.augmentations()))]);
    values.extend(params.clone());
    Ok(Generated {
        values,
        figure: Some(Figure::Network(network)),
        key: max_flow.into(),
        params,
        ..Generated::default()
    })
}

fn build(shape: &Topology, capacities: Option<[u32; 2]>, random: &mut Random) -> Result<Network> {
    let mut edges: Vec<Edge> = Vec::new();
    for written in shape.edges.split(',').map(str::trim) {
        let malformed = || {
            Error::new(format!(
                "`{written}` is not an edge; write two capitals and a capacity, as in `AB 10`"
            ))
        };
        let (ends, capacity) = written.split_once(' ').unwrap_or((written, ""));
        let (from, to) = match ends.as_bytes() {
            [from @ b'A'..=b'Z', to @ b'A'..=b'Z'] if from != to => ends.split_at(1),
            _ => return Err(malformed()),
        };
        ensure(!edges.iter().any(|edge| edge.from == from && edge.to == to), || {
            format!("the edge {ends} is listed twice")
        })?;
        let capacity = match (capacity.trim(), capacities) {
            ("", Some(range)) => check_range(range).map(|()| random.between(range))?,
            (number, _) => number.parse::<u32>().map_err(|_| malformed())?.into(),
        };
        let dotted = shape.dotted.iter().any(|dotted| dotted == ends);
        edges.push(Edge { from: from.into(), to: to.into(), capacity, dotted });
    }
    ensure(edges.iter().filter(|edge| edge.dotted).count() == shape.dotted.len(), || {
        format!("`dotted` names an edge that is not among `{}`", shape.edges)
    })?;

    let mut network = Network { edges, source: "A".into(), sink: String::new() };
    let vertices = network.vertices();
    let sink = shape.sink.as_deref().or(vertices.last().copied()).unwrap_or_default();
    ensure(vertices.contains("A") && vertices.contains(sink) && sink != "A", || {
        format!("`{}` needs the source A and another of its vertices as the sink", shape.edges)
    })?;
    network.sink = sink.to_owned();
    Ok(network)
}
