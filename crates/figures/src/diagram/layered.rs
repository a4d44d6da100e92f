//! Any graph, in layers, by the `dagre` library. It gives each label room of its own.

use std::collections::VecDeque;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use super::geometry::along_curve;
use super::{Diagram, Layout, RADIUS, Route, Spot};

/// Wider than this, its labels get too small on a phone.
const WIDEST: f64 = 480.0;
/// Up to so many edges, several layouts are tried.
const FEW_EDGES: usize = 24;
/// What a line that touches another's vertex or label adds to a layout's cost, at the least.
const TOUCH: f64 = 100_000.0;

pub fn layout(graph: &Diagram) -> Layout {
    let starts = if graph.edges.len() <= FEW_EDGES { graph.vertices.len().min(4) } else { 1 };
    let mut best = (f64::INFINITY, Layout { centres: Vec::new(), routes: Vec::new() });
    // With more room between the layers, lines run steeper, and clear of their neighbours.
    for room in [36.0, 64.0, 100.0, 150.0] {
        for (start, direction) in
            (0..starts).flat_map(|start| [(start, RankDir::LR), (start, RankDir::TB)])
        {
            let layout = arranged(graph, start, direction, room);
            let cost = cost(graph, &layout);
            if cost < best.0 {
                best = (cost, layout);
            }
        }
        if best.0 < TOUCH {
            break;
        }
    }
    best.1
}

/// Lines that touch a vertex or a label count most, then those that touch each other, then size.
fn cost(graph: &Diagram, Layout { centres, routes }: &Layout) -> f64 {
    let mut cost = 0.0;
    let is_in_the_open = |spot: &&Spot| centres.iter().all(|at| spot.distance(*at) > RADIUS + 6.0);
    let coarse = |route: &Route| {
        Vec::from_iter(route.line.iter().step_by(3).filter(is_in_the_open).copied())
    };
    let lines = Vec::from_iter(routes.iter().map(coarse));
    for (place, (edge, route)) in graph.edges.iter().zip(routes).enumerate() {
        for (other, vertex) in graph.vertices.iter().enumerate() {
            let (centre, half_width) = (centres[other], vertex.half_width());
            let touches = || route.line.iter().any(|spot| spot.clearance(centre, half_width) < 5.0);
            cost += 2.0 * TOUCH * f64::from(![edge.from, edge.to].contains(&other) && touches());
        }
        for (_, line) in lines.iter().enumerate().filter(|(other, _)| *other != place) {
            let comes_within =
                |room: f64, of: &Spot| line.iter().any(|spot| spot.distance(*of) < room);
            cost += TOUCH * f64::from(!edge.label.is_empty() && comes_within(13.0, &route.label));
            cost +=
                30.0 * lines[place].iter().filter(|spot| comes_within(5.0, spot)).count() as f64;
        }
    }
    let all = || routes.iter().flat_map(|route| &route.line).chain(centres);
    let span = |of: fn(&Spot) -> f64| {
        all().map(of).fold(f64::MIN, f64::max) - all().map(of).fold(f64::MAX, f64::min)
    };
    let (width, height) = (span(|spot| spot.0), span(|spot| spot.1));
    cost + height + 0.3 * width + 4.0 * (width + 2.0 * RADIUS - WIDEST).max(0.0)
}

/// Each vertex's turn in a breadth-first search. Edges that all lead to later turns make few layers.
fn turns(graph: &Diagram, start: usize) -> Vec<usize> {
    let count = graph.vertices.len();
    let (mut turns, mut next) = (vec![usize::MAX; count], 0);
    for root in (start..count).chain(0..start) {
        let mut waiting = VecDeque::from([root]);
        while let Some(vertex) = waiting.pop_front() {
            if turns[vertex] == usize::MAX {
                (turns[vertex], next) = (next, next + 1);
                let touching =
                    graph.edges.iter().filter(|edge| [edge.from, edge.to].contains(&vertex));
                waiting.extend(touching.map(|edge| edge.from + edge.to - vertex));
            }
        }
    }
    turns
}

fn arranged(graph: &Diagram, start: usize, rankdir: RankDir, ranksep: f64) -> Layout {
    let mut laid =
        Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (place, vertex) in graph.vertices.iter().enumerate() {
        let (width, height) = (2.0 * vertex.half_width(), 2.0 * RADIUS);
        laid.set_node(place.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    let turns = turns(graph, start);
    let is_forward = |place: usize| turns[graph.edges[place].from] <= turns[graph.edges[place].to];
    let names = |place: usize| {
        let (from, to) = (graph.edges[place].from, graph.edges[place].to);
        if is_forward(place) { [from, to, place] } else { [to, from, place] }
            .map(|id| id.to_string())
    };
    for (place, edge) in graph.edges.iter().enumerate() {
        let (width, labelpos) = ((2.0 * edge.label_half_width()).max(16.0), LabelPos::Center);
        let [from, to, name] = names(place);
        let label = EdgeLabel { width, height: 20.0, labelpos, ..EdgeLabel::default() };
        laid.set_edge(from, to, Some(label), Some(&name));
    }
    let options =
        LayoutOptions { rankdir, nodesep: 36.0, edgesep: 22.0, ranksep, ..Default::default() };
    dagre::layout(&mut laid, Some(options));

    let spot = |x: Option<f64>, y: Option<f64>| Spot(x.unwrap_or_default(), y.unwrap_or_default());
    let centre = |place: usize| {
        laid.node(&place.to_string()).map_or(Spot(0.0, 0.0), |node| spot(node.x, node.y))
    };
    let route = |place: usize| {
        let ([from, to, name], edge) = (names(place), &graph.edges[place]);
        let found = laid.edge(&from, &to, Some(&name)).cloned().unwrap_or_default();
        let (label, start, end) = (spot(found.x, found.y), centre(edge.from), centre(edge.to));
        let mut way = Vec::from_iter(found.points.iter().map(|point| Spot(point.x, point.y)));
        if !is_forward(place) {
            way.reverse();
        }
        if edge.from == edge.to {
            let near = start.between(label, 0.75);
            way = vec![
                start,
                near.aside(start, label, 15.0),
                label,
                near.aside(start, label, -15.0),
                start,
            ];
        }
        let inner = way.get(1..way.len().saturating_sub(1)).unwrap_or_default();
        Route { line: smoothed(&[&[start], inner, &[end]].concat()), label }
    };
    Layout {
        centres: (0..graph.vertices.len()).map(centre).collect(),
        routes: (0..graph.edges.len()).map(route).collect(),
    }
}

/// A curve through all of them, which never swings far out between two that are close.
fn smoothed(way: &[Spot]) -> Vec<Spot> {
    let handle = |place: usize, toward: usize| {
        let (before, after) = (way[place.saturating_sub(1)], way[(place + 1).min(way.len() - 1)]);
        let reach = way[place].distance(way[toward]) / 3.0 / before.distance(after).max(1e-9);
        let reach = if toward < place { -reach } else { reach };
        Spot(
            way[place].0 + (after.0 - before.0) * reach,
            way[place].1 + (after.1 - before.1) * reach,
        )
    };
    let piece =
        |to: usize| along_curve(&[way[to - 1], handle(to - 1, to), handle(to, to - 1), way[to]]);
    let mut line = Vec::from_iter((1..way.len()).flat_map(piece));
    line.dedup();
    line
}
