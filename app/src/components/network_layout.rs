//! Where a network's vertices, arrows and labels go.

use std::collections::BTreeMap;

use engine::quiz::{Edge, Network};

pub const RADIUS: f64 = 19.0;
const MARGIN: f64 = 34.0;
const COLUMN: f64 = 135.0;
const ROW: f64 = 150.0;
const ARROWHEAD: f64 = 12.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point(pub f64, pub f64);

pub struct Layout<'a> {
    pub size: Point,
    pub vertices: BTreeMap<&'a str, Point>,
    pub arrows: Vec<Arrow<'a>>,
}

pub struct Arrow<'a> {
    pub edge: &'a Edge,
    /// A quadratic curve: start, control point and end.
    pub line: [Point; 3],
    pub head: [Point; 3],
    pub label: Point,
}

impl Point {
    fn distance(self, other: Self) -> f64 {
        (self.0 - other.0).hypot(self.1 - other.1)
    }

    fn between(self, other: Self, share: f64) -> Self {
        Self(self.0 + (other.0 - self.0) * share, self.1 + (other.1 - self.1) * share)
    }

    fn towards(self, other: Self, distance: f64) -> Self {
        self.between(other, distance / self.distance(other))
    }

    /// Moved at right angles to the direction from `from` to `to`.
    fn aside(self, from: Self, to: Self, distance: f64) -> Self {
        let scale = distance / from.distance(to);
        Self(self.0 + (to.1 - from.1) * scale, self.1 - (to.0 - from.0) * scale)
    }
}

pub fn layout(network: &Network) -> Layout<'_> {
    let columns = columns(network);
    let tallest = columns.iter().map(Vec::len).max().unwrap_or(1);
    // A respondent's network may stack many vertices.
    let row = if tallest > 2 { ROW / 2.0 } else { ROW };
    let height = row * (tallest - 1) as f64 + 2.0 * MARGIN + if tallest == 1 { 40.0 } else { 16.0 };
    let spacing = if columns.len() <= 3 { COLUMN * 1.2 } else { COLUMN };
    let mut vertices = BTreeMap::new();
    for (x, column) in columns.iter().enumerate() {
        for (y, name) in column.iter().enumerate() {
            let offset = y as f64 - (column.len() - 1) as f64 / 2.0;
            vertices.insert(*name, Point(MARGIN + spacing * x as f64, height / 2.0 + row * offset));
        }
    }
    let curves: Vec<[Point; 3]> =
        network.edges.iter().map(|edge| curve(network, edge, &vertices)).collect();
    let arrows = network
        .edges
        .iter()
        .zip(&curves)
        .map(|(edge, curve)| arrow(edge, curve, &curves))
        .collect();
    Layout {
        size: Point(spacing * (columns.len() - 1) as f64 + 2.0 * MARGIN, height),
        vertices,
        arrows,
    }
}

/// Vertices by their distance from the source, with the sink beyond all that feed it.
fn columns(network: &Network) -> Vec<Vec<&str>> {
    let feeds = |column: &[&str], vertex: &str| {
        network.edges.iter().any(|edge| edge.to == vertex && column.contains(&edge.from.as_str()))
    };
    let mut waiting: Vec<&str> = network
        .vertices()
        .into_iter()
        .filter(|vertex| **vertex != network.source && **vertex != network.sink)
        .collect();
    let mut columns = vec![vec![network.source.as_str()]];
    while !waiting.is_empty() {
        let last = &columns[columns.len() - 1];
        let (next, rest): (Vec<&str>, Vec<&str>) =
            waiting.iter().partition(|vertex| feeds(last, vertex));
        // What the source cannot reach goes in one last column.
        let (next, rest) = if next.is_empty() { (rest, next) } else { (next, rest) };
        columns.push(next);
        waiting = rest;
    }
    match columns.as_mut_slice() {
        [_, .., last] if !feeds(last, &network.sink) => last.insert(0, &network.sink),
        _ => columns.push(vec![&network.sink]),
    }
    columns
}

/// Straight, unless that would hide the opposite edge or run through a vertex.
fn curve(network: &Network, edge: &Edge, vertices: &BTreeMap<&str, Point>) -> [Point; 3] {
    let (from, to) = (vertices[edge.from.as_str()], vertices[edge.to.as_str()]);
    let middle = from.between(to, 0.5);
    let is_blocked = vertices.values().any(|&vertex| {
        vertex != from
            && vertex != to
            && points_on(&[from, middle, to]).any(|point| point.distance(vertex) < RADIUS + 6.0)
    });
    let has_opposite =
        network.edges.iter().any(|other| other.from == edge.to && other.to == edge.from);
    let bend = if is_blocked {
        80.0
    } else if has_opposite {
        48.0
    } else {
        0.0
    };
    [from, middle.aside(from, to, bend), to]
}

fn arrow<'a>(edge: &'a Edge, curve: &[Point; 3], all: &[[Point; 3]]) -> Arrow<'a> {
    let [from, control, to] = *curve;
    let (tip, base) =
        (to.towards(control, RADIUS + 1.0), to.towards(control, RADIUS + 1.0 + ARROWHEAD));
    // A label sits on its own line, and moves along it if another line crosses there.
    let is_clear = |label: &Point| {
        all.iter()
            .filter(|other| *other != curve)
            .flat_map(points_on)
            .all(|point| point.distance(*label) > 20.0)
    };
    let label = [0.5, 0.32, 0.68].map(|share| point_on(curve, share)).into_iter().find(is_clear);
    Arrow {
        edge,
        line: [from.towards(control, RADIUS), control, base],
        head: [tip, base.aside(base, tip, 5.5), base.aside(base, tip, -5.5)],
        label: label.unwrap_or(point_on(curve, 0.5)),
    }
}

fn point_on([from, control, to]: &[Point; 3], share: f64) -> Point {
    from.between(*control, share).between(control.between(*to, share), share)
}

fn points_on(curve: &[Point; 3]) -> impl Iterator<Item = Point> {
    (0..=40).map(|step| point_on(curve, f64::from(step) / 40.0))
}

#[cfg(test)]
mod tests {
    use engine::quiz::{Definition, Figure, built_in_study};

    use super::*;

    #[test]
    fn in_every_built_in_network_labels_and_vertices_stand_clear_of_other_lines() {
        let study = Definition::parse(built_in_study("algorithms").unwrap()).unwrap();
        let items = study
            .forms
            .iter()
            .flat_map(|form| (0..12).flat_map(|seed| study.draw(form, seed).unwrap()));
        let mut shapes = std::collections::BTreeSet::new();
        for item in items {
            let Some(Figure::Network(network)) = item.figure else { continue };
            shapes.insert(
                network
                    .edges
                    .iter()
                    .map(|edge| format!("{}{}", edge.from, edge.to))
                    .collect::<String>(),
            );
            let Layout { size, vertices, arrows } = layout(&network);
            for arrow in &arrows {
                assert!(
                    (0.0..size.0).contains(&arrow.label.0)
                        && (12.0..size.1 - 12.0).contains(&arrow.label.1)
                );
                let labels =
                    arrows.iter().filter(|other| other.edge != arrow.edge).map(|other| other.label);
                for mark in labels.chain(vertices.values().copied()) {
                    assert!(
                        points_on(&arrow.line).all(|point| point.distance(mark) > 15.0),
                        "{network}"
                    );
                }
            }
        }
        assert_eq!(shapes.len(), 8);
    }
}
