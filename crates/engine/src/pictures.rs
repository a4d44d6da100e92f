//! A question's figure as it is drawn: for a page, and as a picture for a model.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use figures::diagram::{Arrangement, Diagram, Edge, Vertex};
use llm::Picture;
use quiz::{Definition, Figure, Network, Shape};

use crate::db::sql;
use crate::{Engine, Error, Result, off_thread};

const MOST_KEPT: usize = 1000;

/// By the figure's JSON. A class meets the same few, and laying a graph out takes milliseconds.
static DRAWN: LazyLock<Mutex<HashMap<String, Arc<str>>>> = LazyLock::new(Mutex::default);

/// Empty for an image or a passage. Every label in it is escaped.
pub fn svg(figure: &Figure) -> Arc<str> {
    let drawn = || DRAWN.lock().unwrap_or_else(PoisonError::into_inner);
    let name = serde_json::to_string(figure).unwrap_or_default();
    if let Some(svg) = drawn().get(&name) {
        return svg.clone();
    }
    let svg = Arc::<str>::from(diagram(figure).map(|diagram| diagram.svg()).unwrap_or_default());
    let mut drawn = drawn();
    if drawn.len() >= MOST_KEPT {
        drawn.clear();
    }
    drawn.insert(name, svg.clone());
    svg
}

/// So that `svg` need not hold up the threads that serve students.
pub(crate) async fn draw_ahead(figure: &Option<Figure>) -> Result<()> {
    match figure.clone() {
        Some(figure @ Figure::Diagram(_)) => off_thread(move || drop(svg(&figure))).await,
        _ => Ok(()),
    }
}

pub(crate) async fn picture(engine: &Engine, figure: &Figure) -> Result<Picture> {
    if let Figure::Image { hash, .. } = figure {
        let image = sql!("SELECT media_type, data FROM images WHERE hash = $1", hash);
        let (media_type, data): (String, String) = engine.db.one(image).await?;
        return Ok(Picture { media_type, base64: data.into() });
    }
    check_letters(figure)?;
    let figure = figure.clone();
    let png = off_thread(move || figures::diagram::png(&svg(&figure))).await?;
    let base64 = STANDARD.encode(png.map_err(Error::Internal)?).into();
    Ok(Picture { media_type: "image/png".into(), base64 })
}

/// Refuses a study whose labels would reach a model as empty boxes.
pub(crate) fn check_study(study: &Definition) -> Result<()> {
    let scripted = study.questions.iter().flat_map(|question| study.scripted_items(question));
    let items = study.examples()?.into_iter().chain(scripted.flatten());
    items.filter_map(|item| item.figure).try_for_each(|figure| check_letters(&figure))
}

fn check_letters(figure: &Figure) -> Result<()> {
    match diagram(figure).and_then(|diagram| diagram.missing_letter()) {
        Some(letter) => Err(Error::Invalid(format!(
            "Grasp’s font lacks “{letter}”, so a figure with it cannot go as a picture. Send it as text, or use an image."
        ))),
        None => Ok(()),
    }
}

pub fn diagram(figure: &Figure) -> Option<Diagram> {
    match figure {
        Figure::Network(network) => Some(of_network(network)),
        Figure::Diagram(described) => Some(of_description(described.clone())),
        Figure::Image { .. } | Figure::Passage(_) => None,
    }
}

fn of_description(quiz::Diagram { shape, nodes, links }: quiz::Diagram) -> Diagram {
    let vertex = |quiz::Node { label, is_marked }| Vertex { label, is_marked };
    let edge = |quiz::Link { from, to, label }| Edge { from, to, label, is_dotted: false };
    Diagram {
        arrangement: match shape {
            Shape::Graph { is_directed } => Arrangement::Graph { is_directed },
            Shape::Tree { .. } => Arrangement::Tree,
            Shape::Array { first } => Arrangement::Array { first },
        },
        vertices: nodes.into_iter().map(vertex).collect(),
        edges: links.into_iter().map(edge).collect(),
    }
}

fn of_network(network: &Network) -> Diagram {
    let ends = [network.source.as_str(), network.sink.as_str()];
    let mut names = network.vertices();
    names.extend(ends);
    let place = |name: &str| names.iter().take_while(|other| **other != name).count();
    let vertex = |name: &&str| Vertex { label: (*name).to_owned(), is_marked: ends.contains(name) };
    let edge = |edge: &quiz::Edge| Edge {
        from: place(&edge.from),
        to: place(&edge.to),
        label: edge.capacity.to_string(),
        is_dotted: edge.dotted,
    };
    Diagram {
        arrangement: Arrangement::Network { source: place(ends[0]), sink: place(ends[1]) },
        vertices: names.iter().map(vertex).collect(),
        edges: network.edges.iter().map(edge).collect(),
    }
}

#[cfg(test)]
mod tests {
    use figures::diagram::Layout;
    use quiz::built_in_study;

    use super::*;

    #[test]
    fn in_every_built_in_figure_labels_and_vertices_stand_clear_of_other_lines() {
        let [algorithms, dijkstra] = ["algorithms", "dijkstra"]
            .map(|name| Definition::parse(built_in_study(name).unwrap()).unwrap());
        let forms = algorithms.forms.iter();
        let networks =
            forms.flat_map(|form| (0..12).flat_map(|seed| algorithms.draw(form, seed).unwrap()));
        let graphs =
            dijkstra.questions.iter().flat_map(|question| dijkstra.scripted_items(question));
        let items = networks.chain(graphs.map(std::result::Result::unwrap));
        let figures = Vec::from_iter(items.filter_map(|item| diagram(&item.figure?)));
        assert!(figures.len() > 100);
        for figure in figures {
            let Layout { centres, routes } = figure.layout();
            for (edge, route) in figure.edges.iter().zip(&routes) {
                let labels = routes.iter().filter(|other| *other != route).map(|other| other.label);
                let others =
                    (0..centres.len()).filter(|place| ![edge.from, edge.to].contains(place));
                for (mark, room) in labels
                    .map(|label| (label, 11.0))
                    .chain(others.map(|place| (centres[place], 21.0)))
                {
                    assert!(
                        route.line.iter().all(|spot| spot.distance(mark) > room),
                        "{}",
                        figure.svg()
                    );
                }
            }
        }
    }
}
