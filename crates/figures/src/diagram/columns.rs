//! Lays a flow network out from left to right.

use super::geometry::{along_curve, on_curve};
use super::{Diagram, Edge, Layout, RADIUS, Route, Spot};

const COLUMN: f64 = 135.0;
const ROW: f64 = 150.0;

pub fn layout(network: &Diagram, source: usize, sink: usize) -> Layout {
    let columns = columns(network, source, sink);
    // A respondent's network may stack many vertices.
    let row = if columns.iter().any(|column| column.len() > 2) { ROW / 2.0 } else { ROW };
    let spacing = if columns.len() <= 3 { COLUMN * 1.2 } else { COLUMN };
    let mut centres = vec![Spot(0.0, 0.0); network.vertices.len()];
    for (x, column) in columns.iter().enumerate() {
        for (y, &vertex) in column.iter().enumerate() {
            let offset = y as f64 - (column.len() - 1) as f64 / 2.0;
            centres[vertex] = Spot(spacing * x as f64, row * offset);
        }
    }
    let curves = Vec::from_iter(network.edges.iter().map(|edge| curve(network, edge, &centres)));
    let lines = Vec::from_iter(curves.iter().map(|curve| along_curve(curve)));
    let route = |(curve, line): (&[Spot; 3], &Vec<Spot>)| {
        // A label sits on its own line, and moves along it if another line crosses there.
        let is_clear = |label: &Spot| {
            let mut others = lines.iter().filter(|other| *other != line).flatten();
            others.all(|spot| spot.distance(*label) > 20.0)
        };
        let places = [0.5, 0.32, 0.68].map(|share| on_curve(curve, share));
        Route { line: line.clone(), label: places.into_iter().find(is_clear).unwrap_or(places[0]) }
    };
    Layout { routes: curves.iter().zip(&lines).map(route).collect(), centres }
}

/// Vertices by their distance from the source, with the sink beyond all that feed it.
fn columns(network: &Diagram, source: usize, sink: usize) -> Vec<Vec<usize>> {
    let feeds = |column: &[usize], vertex: usize| {
        network.edges.iter().any(|edge| edge.to == vertex && column.contains(&edge.from))
    };
    let inner = (0..network.vertices.len()).filter(|vertex| ![source, sink].contains(vertex));
    let (mut waiting, mut columns) = (Vec::from_iter(inner), vec![vec![source]]);
    while !waiting.is_empty() {
        let last = &columns[columns.len() - 1];
        let (next, rest): (Vec<usize>, Vec<usize>) =
            waiting.iter().partition(|&&vertex| feeds(last, vertex));
        // What the source cannot reach goes in one last column.
        let (next, rest) = if next.is_empty() { (rest, next) } else { (next, rest) };
        columns.push(next);
        waiting = rest;
    }
    match columns.as_mut_slice() {
        [_, .., last] if !feeds(last, sink) => last.insert(0, sink),
        _ => columns.push(vec![sink]),
    }
    columns
}

/// Straight, unless that would hide the opposite edge or run through a vertex.
fn curve(network: &Diagram, edge: &Edge, centres: &[Spot]) -> [Spot; 3] {
    let (from, to) = (centres[edge.from], centres[edge.to]);
    let straight = along_curve(&[from, to]);
    let is_in_the_way = |centre: &Spot| {
        ![from, to].contains(centre)
            && straight.iter().any(|spot| spot.distance(*centre) < RADIUS + 6.0)
    };
    let has_opposite =
        network.edges.iter().any(|other| other.from == edge.to && other.to == edge.from);
    let bend = match (centres.iter().any(is_in_the_way), has_opposite) {
        (true, _) => 80.0,
        (false, true) => 48.0,
        (false, false) => 0.0,
    };
    [from, from.between(to, 0.5).aside(from, to, bend), to]
}
