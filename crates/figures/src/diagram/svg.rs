//! Writes a diagram that has been laid out.

use super::{Arrangement, Diagram, Edge, FONT_SIZE, Layout, RADIUS, Route, Spot, Vertex};
use crate::text::{escape, width};

const INK: &str = "#20242a";
const ACCENT: &str = "#1f5fa8";
const ARROWHEAD: f64 = 12.0;
const MARGIN: f64 = 8.0;
/// An array goes on in a new row, to fit a phone.
const ROW_OF_CELLS: f64 = 480.0;

pub fn graph(diagram: &Diagram, Layout { centres, routes }: &Layout) -> String {
    let edges = || diagram.edges.iter().zip(routes);
    let mut body = String::from_iter(edges().map(|(edge, route)| line(diagram, edge, route)));
    let mut extent = Vec::from_iter(routes.iter().flat_map(|route| route.line.clone()));
    let has_labels = diagram.arrangement != Arrangement::Tree;
    for (edge, route) in edges().filter(|(edge, _)| has_labels && !edge.label.is_empty()) {
        let half = Spot(edge.label_half_width(), 11.0);
        body += &labelled("weight", &edge.label, route.label, half, 8.0, ["#ffffff", "none", INK]);
        extent.extend(corners(route.label, half));
    }
    for (vertex, &centre) in diagram.vertices.iter().zip(centres) {
        let half = Spot(vertex.half_width(), RADIUS);
        body += &outlined(vertex, centre, half, RADIUS);
        extent.extend(corners(centre, half));
    }
    framed(&body, &extent)
}

pub fn array(cells: &[Vertex], first: i64) -> String {
    let position = |place: usize| first.saturating_add(place as i64).to_string();
    let widths = cells
        .iter()
        .enumerate()
        .map(|(place, cell)| cell.half_width().max(width(&position(place), 13.0) / 2.0 + 3.0));
    let half = Spot(widths.fold(RADIUS, f64::max), RADIUS);
    let rows = cells.len().div_ceil(((ROW_OF_CELLS / half.0 / 2.0) as usize).max(1));
    let in_a_row = cells.len().div_ceil(rows.max(1));
    let (mut body, mut extent) = (String::new(), Vec::new());
    for (place, cell) in cells.iter().enumerate() {
        let centre =
            Spot((place % in_a_row) as f64 * 2.0 * half.0, (place / in_a_row) as f64 * 72.0);
        let beneath = Spot(centre.0, centre.1 + RADIUS + 17.0);
        body += &outlined(cell, centre, half, 0.0);
        body += &format!(
            r##"<text class="position" x="{:.1}" y="{:.1}" font-size="13" fill="#555b65">{}</text>"##,
            beneath.0,
            beneath.1,
            position(place)
        );
        extent.extend(corners(centre, half).into_iter().chain([beneath]));
    }
    framed(&body, &extent)
}

/// From outline to outline.
fn line(diagram: &Diagram, edge: &Edge, Route { line, .. }: &Route) -> String {
    let (Some(&start), Some(&end)) = (line.first(), line.last()) else { return String::new() };
    let is_outside = |spot: &&Spot| {
        spot.clearance(start, diagram.vertices[edge.from].half_width()) > -2.0
            && spot.clearance(end, diagram.vertices[edge.to].half_width()) > -1.0
    };
    let mut seen = Vec::from_iter(line.iter().filter(is_outside).copied());
    let is_directed = !matches!(
        diagram.arrangement,
        Arrangement::Tree | Arrangement::Graph { is_directed: false }
    );
    let (class, colour, stroke) = match edge.is_dotted {
        true => (
            "edge dotted",
            "#a8480f",
            r#"stroke-width="3.2" stroke-dasharray="0.1 7" stroke-linecap="round""#,
        ),
        false => ("edge", "#555b65", r#"stroke-width="1.8""#),
    };
    let mut head = String::new();
    if let Some(&tip) = seen.last().filter(|_| is_directed) {
        seen.truncate(
            seen.iter().rposition(|spot| spot.distance(tip) >= ARROWHEAD).unwrap_or(0) + 1,
        );
        let base = seen[seen.len() - 1];
        let corners = [tip, base.aside(base, tip, 5.5), base.aside(base, tip, -5.5)];
        head = format!(r#"<polygon points="{}" fill="{colour}"/>"#, points(corners.iter()));
    }
    let points = points(seen.iter().step_by(3).chain(seen.last()));
    format!(
        r#"<g class="{class}"><polyline points="{points}" fill="none" stroke="{colour}" {stroke}/>{head}</g>"#
    )
}

fn outlined(vertex: &Vertex, centre: Spot, half: Spot, rounding: f64) -> String {
    let (class, colours) = match vertex.is_marked {
        true => ("vertex marked", [ACCENT, ACCENT, "#ffffff"]),
        false => ("vertex", ["#ffffff", INK, INK]),
    };
    labelled(class, &vertex.label, centre, half, rounding, colours)
}

fn labelled(
    class: &str,
    label: &str,
    centre: Spot,
    half: Spot,
    rounding: f64,
    [fill, outline, ink]: [&str; 3],
) -> String {
    let ([Spot(x, y), _], width, height) = (corners(centre, half), 2.0 * half.0, 2.0 * half.1);
    let (middle, baseline, label) = (centre.0, centre.1 + 0.35 * FONT_SIZE, escape(label));
    format!(
        r#"<g class="{class}"><rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{rounding}" fill="{fill}" stroke="{outline}" stroke-width="1.6"/><text x="{middle:.1}" y="{baseline:.1}" fill="{ink}">{label}</text></g>"#
    )
}

fn corners(Spot(x, y): Spot, half: Spot) -> [Spot; 2] {
    [Spot(x - half.0, y - half.1), Spot(x + half.0, y + half.1)]
}

fn points<'a>(spots: impl Iterator<Item = &'a Spot>) -> String {
    Vec::from_iter(spots.map(|Spot(x, y)| format!("{x:.1},{y:.1}"))).join(" ")
}

fn framed(body: &str, extent: &[Spot]) -> String {
    let range = |of: fn(&Spot) -> f64| {
        let low = (extent.iter().map(of).fold(f64::MAX, f64::min) - MARGIN).floor();
        (low, (extent.iter().map(of).fold(f64::MIN, f64::max) + MARGIN - low).ceil())
    };
    let ((x, width), (y, height)) = (range(|spot| spot.0), range(|spot| spot.1));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" width="{width}" height="{height}" font-family="DejaVu Sans, Verdana, sans-serif" font-size="{FONT_SIZE}" text-anchor="middle"><rect class="paper" x="{x}" y="{y}" width="{width}" height="{height}" fill="#ffffff"/>{body}</svg>"##
    )
}
