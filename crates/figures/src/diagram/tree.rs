//! Each leaf takes the next place, and a parent stands midway above its children.

use super::geometry::along_curve;
use super::{Diagram, Layout, RADIUS, Route, Spot, Vertex};

const ROW: f64 = 64.0;

pub fn layout(tree: &Diagram) -> Layout {
    let mut places = vec![Spot(0.0, 0.0); tree.vertices.len()];
    place(tree, 0, 0.0, &mut 0.0, &mut places);
    let column = 2.0 * tree.vertices.iter().map(Vertex::half_width).fold(RADIUS, f64::max) + 8.0;
    let centres = Vec::from_iter(places.iter().map(|Spot(x, y)| Spot(x * column, y * ROW)));
    let routes = tree.edges.iter().map(|edge| {
        let (parent, child) = (centres[edge.from], centres[edge.to]);
        Route { line: along_curve(&[parent, child]), label: parent.between(child, 0.5) }
    });
    Layout { routes: routes.collect(), centres }
}

/// Gives the vertex's column.
fn place(tree: &Diagram, vertex: usize, depth: f64, next: &mut f64, places: &mut [Spot]) -> f64 {
    let edges = Vec::from_iter(tree.edges.iter().filter(|edge| edge.from == vertex));
    let mut take = || std::mem::replace(next, *next + 1.0);
    let only_side = if let [only] = edges[..] { only.label.as_str() } else { "" };
    // A missing child keeps its place, so that the other is seen to be on its own side.
    let mut columns = Vec::from_iter((edges.is_empty() || only_side == "right").then(&mut take));
    columns.extend(edges.iter().map(|edge| place(tree, edge.to, depth + 1.0, next, places)));
    if only_side == "left" {
        columns.push(std::mem::replace(next, *next + 1.0));
    }
    let column = (columns[0] + columns[columns.len() - 1]) / 2.0;
    places[vertex] = Spot(column, depth);
    column
}
