//! Finds the paths and edges that a trace names.

use super::super::residual::Graph;
use super::super::tokens::Tokens;

/// Two or more vertices in a row.
pub struct Route {
    pub vertices: Vec<usize>,
    pub end: usize,
}

impl Route {
    pub fn at(tokens: &Tokens, at: usize, graph: &Graph) -> Option<Self> {
        edge_by_edge(tokens, at, graph).or_else(|| simple(tokens, at, graph))
    }

    pub fn is_path(&self, graph: &Graph) -> bool {
        self.vertices.first() == Some(&graph.source) && self.vertices.last() == Some(&graph.sink)
    }
}

fn simple(tokens: &Tokens, at: usize, graph: &Graph) -> Option<Route> {
    run_together(tokens, at, graph)
        .or_else(|| linked(tokens, at, graph))
        .or_else(|| listed(tokens, at, graph))
}

/// `A -> B, B -> D`, where it opens a line or is called a path.
fn edge_by_edge(tokens: &Tokens, at: usize, graph: &Graph) -> Option<Route> {
    let start = at - usize::from(tokens.before(at, 1).is("("));
    let is_announced = tokens.before(start, 1).ends_line()
        || tokens.has_within(start.saturating_sub(2)..start, "path");
    let mut route = is_announced.then(|| simple(tokens, at, graph))??;
    while !route.is_path(graph) && route.vertices.len() < graph.names.len() {
        let next = simple(tokens, tokens.skip(route.end, ") , ( then and"), graph)?;
        let &[from, to] = &next.vertices[..] else { return None };
        if route.vertices.last() != Some(&from) {
            return None;
        }
        route.vertices.push(to);
        route.end = next.end;
    }
    route.is_path(graph).then_some(route)
}

fn vertex(name: &str, graph: &Graph) -> Option<usize> {
    let exact = graph.names.iter().position(|known| known == name);
    exact.or_else(|| graph.names.iter().position(|known| known.eq_ignore_ascii_case(name)))
}

/// `ABD`. In lower case it could be a word, so there it must be a path or an edge.
fn run_together(tokens: &Tokens, at: usize, graph: &Graph) -> Option<Route> {
    let token = &tokens[at];
    if !token.is_word() || token.written.len() < 2 || vertex(&token.written, graph).is_some() {
        return None;
    }
    let letters = token.written.chars().map(|letter| vertex(&letter.to_string(), graph));
    let route = Route { vertices: letters.collect::<Option<_>>()?, end: at + 1 };
    let is_upper_case = token.written.chars().all(char::is_uppercase);
    let is_edge = matches!(route.vertices[..], [from, to] if graph.is_edge((from, to)));
    let is_english = token.is("add added be at as") && !is_upper_case;
    (!is_english && (is_upper_case || is_edge || route.is_path(graph))).then_some(route)
}

/// `A -> B -> D`, `A to B to D`, `A -6-> B` or `A -> B (6) -> D`.
fn linked(tokens: &Tokens, at: usize, graph: &Graph) -> Option<Route> {
    let mut route = Route { vertices: vec![vertex(&tokens[at].written, graph)?], end: at + 1 };
    while let Some(next) = after_link(tokens, route.end)
        && let Some(found) = vertex(&tokens[next].written, graph)
        && !(route.is_path(graph) && found == graph.source)
    {
        route.vertices.push(found);
        route.end = next + 1;
    }
    // `A to D via B and C`
    if route.vertices.len() == 2 && tokens[route.end].is("via through thru") {
        let mut next = route.end + 1;
        while let Some(found) = vertex(&tokens[next].written, graph) {
            route.vertices.insert(route.vertices.len() - 1, found);
            route.end = next + 1;
            next = tokens.skip(route.end, "and then");
        }
    }
    (route.vertices.len() > 1).then_some(route)
}

fn after_link(tokens: &Tokens, at: usize) -> Option<usize> {
    let label = tokens.skip(at, "- ( [");
    if label > at && tokens[label].number().is_some() {
        let label_end = label + if tokens[label + 1].is("/") { 3 } else { 1 };
        let arrow = tokens.skip(label_end, ") ]");
        return tokens[arrow].is("-> - >").then_some(arrow + 1);
    }
    tokens[at].is("-> - > => to <-").then_some(at + 1)
}

/// `A, B, D` or `A B D`, which counts only from source to sink, or as an edge in brackets.
fn listed(tokens: &Tokens, at: usize, graph: &Graph) -> Option<Route> {
    let mut route = Route { vertices: vec![vertex(&tokens[at].written, graph)?], end: at + 1 };
    while route.vertices.len() < graph.names.len() && !route.is_path(graph) {
        let next = route.end + usize::from(tokens[route.end].is(","));
        let Some(found) = vertex(&tokens[next].written, graph) else { break };
        route.vertices.push(found);
        route.end = next + 1;
    }
    let is_pair =
        route.vertices.len() == 2 && tokens.before(at, 1).is("(") && tokens[route.end].is(")");
    let is_set = tokens.has_within(at.saturating_sub(3)..at, "vertices nodes v cut visit~ reach~");
    (is_pair || route.is_path(graph) && !is_set).then_some(route)
}
