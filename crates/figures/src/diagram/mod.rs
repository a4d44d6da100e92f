//! Graphs, trees and arrays, for questions. A page and a model's picture show the same drawing.

mod columns;
mod geometry;
mod layered;
mod svg;
mod tree;

pub use geometry::{Layout, Route, Spot};

use crate::{files, text};

pub const RADIUS: f64 = 19.0;
const FONT_SIZE: f64 = 18.0;
/// Twice the size that a page shows, so that a model can read small labels.
const PICTURE_SCALE: f32 = 2.0;

pub struct Diagram {
    pub arrangement: Arrangement,
    /// In a tree, each comes before its children.
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arrangement {
    Graph {
        is_directed: bool,
    },
    /// In columns, from the source to the sink.
    Network {
        source: usize,
        sink: usize,
    },
    /// An edge that is labelled `left` or `right` goes to that side.
    Tree,
    Array {
        first: i64,
    },
}

pub struct Vertex {
    pub label: String,
    pub is_marked: bool,
}

/// Its ends are places among the vertices.
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub is_dotted: bool,
}

impl Diagram {
    /// One that a browser can show, but `png` cannot.
    pub fn missing_letter(&self) -> Option<char> {
        let labels = self
            .vertices
            .iter()
            .map(|vertex| &vertex.label)
            .chain(self.edges.iter().map(|edge| &edge.label));
        labels.flat_map(|label| label.chars()).find(|letter| !text::is_in_the_font(*letter))
    }

    /// Its colours are attributes, which a page's classes override.
    pub fn svg(&self) -> String {
        match self.arrangement {
            Arrangement::Array { first } => svg::array(&self.vertices, first),
            _ => svg::graph(self, &self.layout()),
        }
    }

    pub fn layout(&self) -> Layout {
        match self.arrangement {
            Arrangement::Network { source, sink } => columns::layout(self, source, sink),
            Arrangement::Tree => tree::layout(self),
            _ => layered::layout(self),
        }
    }
}

/// Of a diagram's SVG.
pub fn png(svg: &str) -> Result<Vec<u8>, String> {
    files::png_within(svg, PICTURE_SCALE, 2000.0)
}

impl Vertex {
    /// A long label stretches its circle.
    pub fn half_width(&self) -> f64 {
        RADIUS.max(text::width(&self.label, FONT_SIZE) / 2.0 + 7.0)
    }
}

impl Edge {
    pub fn label_half_width(&self) -> f64 {
        if self.label.is_empty() { 0.0 } else { text::width(&self.label, FONT_SIZE) / 2.0 + 4.0 }
    }
}
