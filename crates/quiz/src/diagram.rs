//! A graph, a tree or an array that a question's values describe.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result, ensure};

const MOST_VERTICES: usize = 26;
const MOST_EDGES: usize = 80;
const MOST_CELLS: usize = 100;
const LONGEST_LABEL: usize = 24;
const FORMS: &str = r#"write {"graph": [["A", "B", 4]]}, {"tree": [2, 1, 3]} or {"array": [5, 2]}"#;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagram {
    pub shape: Shape,
    /// The vertices, the nodes with each before its children, or the cells.
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Graph {
        is_directed: bool,
    },
    /// In a binary one, each link's label is `left` or `right`.
    Tree {
        is_binary: bool,
    },
    Array {
        first: i64,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub label: String,
    pub is_marked: bool,
}

/// Its ends are places among the nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Described {
    graph: Option<Vec<Vec<Value>>>,
    tree: Option<Value>,
    array: Option<Vec<Value>>,
    #[serde(default)]
    directed: bool,
    #[serde(default)]
    vertices: Vec<Value>,
    /// Labels, or in an array positions.
    #[serde(default)]
    marked: Vec<Value>,
    #[serde(default)]
    first: i64,
}

impl Diagram {
    pub(crate) fn is_described_by(value: &Value) -> bool {
        ["graph", "tree", "array"].iter().any(|shape| value.get(shape).is_some())
    }

    pub(crate) fn read(value: &Value) -> Result<Self> {
        let described = Described::deserialize(value)
            .map_err(|error| Error::new(format!("{error}; {FORMS}")))?;
        let mut diagram = match &described {
            Described { graph: Some(edges), tree: None, array: None, .. } => {
                graph(edges, &described)?
            }
            Described { graph: None, tree: Some(root), array: None, .. } => tree(root)?,
            Described { graph: None, tree: None, array: Some(cells), first, .. } => {
                let nodes = cells.iter().map(node).collect::<Result<_>>()?;
                Self { shape: Shape::Array { first: *first }, nodes, links: Vec::new() }
            }
            _ => return Err(Error::new("it needs just one of `graph`, `tree` and `array`")),
        };
        ensure((1..=MOST_CELLS).contains(&diagram.nodes.len()), || {
            format!("it can have from 1 to {MOST_CELLS} values")
        })?;
        for mark in &described.marked {
            let place = match diagram.shape {
                Shape::Array { first } => {
                    mark.as_i64().and_then(|at| usize::try_from(at.checked_sub(first)?).ok())
                }
                _ => diagram.place_of(&label(mark)?),
            };
            let marked = place.and_then(|place| diagram.nodes.get_mut(place));
            marked
                .ok_or_else(|| Error::new(format!("it marks {mark}, which it does not have")))?
                .is_marked = true;
        }
        Ok(diagram)
    }

    fn place_of(&self, label: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.label == label)
    }

    fn vertex(&mut self, value: &Value) -> Result<usize> {
        let node = node(value)?;
        let known = self.place_of(&node.label);
        self.nodes.extend(known.is_none().then_some(node));
        ensure(self.nodes.len() <= MOST_VERTICES, || {
            format!("a graph can have {MOST_VERTICES} vertices")
        })?;
        Ok(known.unwrap_or(self.nodes.len() - 1))
    }

    fn add_subtree(&mut self, value: &Value) -> Result<()> {
        let (own, children) =
            value.as_array().and_then(|parts| parts.split_first()).unwrap_or((value, &[]));
        let from = self.nodes.len();
        self.nodes.push(node(own)?);
        for (place, child) in children.iter().enumerate().filter(|(_, child)| !is_missing(child)) {
            let side = if children.len() == 2 { ["left", "right"][place] } else { "" };
            self.links.push(Link { from, to: self.nodes.len(), label: side.to_owned() });
            self.add_subtree(child)?;
        }
        Ok(())
    }
}

/// TOML has no null, so an empty list will do.
fn is_missing(child: &Value) -> bool {
    child.is_null() || child.as_array().is_some_and(Vec::is_empty)
}

fn label(value: &Value) -> Result<String> {
    let label = match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return Err(Error::new(format!("a label is a number or a text, and not {value:.40}"))),
    };
    let is_plain = label.chars().count() <= LONGEST_LABEL && !label.contains(char::is_control);
    ensure(is_plain, || format!("a label is one line of at most {LONGEST_LABEL} characters"))
        .map(|()| label)
}

fn node(value: &Value) -> Result<Node> {
    Ok(Node { label: label(value)?, is_marked: false })
}

fn graph(edges: &[Vec<Value>], described: &Described) -> Result<Diagram> {
    ensure(edges.len() <= MOST_EDGES, || format!("a graph can have {MOST_EDGES} edges"))?;
    let shape = Shape::Graph { is_directed: described.directed };
    let mut diagram = Diagram { shape, nodes: Vec::new(), links: Vec::new() };
    for vertex in &described.vertices {
        diagram.vertex(vertex)?;
    }
    for edge in edges {
        let ([from, to] | [from, to, _]) = &edge[..] else {
            return Err(Error::new("an edge is a list of its two ends, and then any label"));
        };
        let label = label(edge.get(2).unwrap_or(&Value::Null))?;
        let link = Link { from: diagram.vertex(from)?, to: diagram.vertex(to)?, label };
        diagram.links.push(link);
    }
    Ok(diagram)
}

fn tree(root: &Value) -> Result<Diagram> {
    let mut diagram =
        Diagram { shape: Shape::Tree { is_binary: true }, nodes: Vec::new(), links: Vec::new() };
    diagram.add_subtree(root)?;
    if diagram.links.iter().any(|link| link.label.is_empty()) {
        diagram.shape = Shape::Tree { is_binary: false };
        diagram.links.iter_mut().for_each(|link| link.label.clear());
    }
    Ok(diagram)
}

/// What a screen reader or a model gets in place of the drawing.
impl fmt::Display for Diagram {
    fn fmt(&self, text: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |place: usize| {
            let Node { label, is_marked } = &self.nodes[place];
            format!("{label}{}", if *is_marked { " (marked)" } else { "" })
        };
        let all = Vec::from_iter((0..self.nodes.len()).map(name)).join(", ");
        match self.shape {
            Shape::Array { first } => {
                write!(text, "The array, whose positions run from {first}: {all}")
            }
            Shape::Graph { is_directed } => {
                let (kind, line) =
                    if is_directed { ("directed", "->") } else { ("undirected", "--") };
                write!(text, "The {kind} graph has the vertices {all}, and these edges:")?;
                for Link { from, to, label } in &self.links {
                    let colon = if label.is_empty() { "" } else { ": " };
                    write!(
                        text,
                        "\n- {} {line} {}{colon}{label}",
                        self.nodes[*from].label, self.nodes[*to].label
                    )?;
                }
                Ok(())
            }
            Shape::Tree { .. } => {
                write!(text, "The tree, with each child under its parent:\n- {}", name(0))?;
                let mut depths = vec![0; self.nodes.len()];
                for Link { from, to, label } in &self.links {
                    depths[*to] = depths[*from] + 1;
                    let colon = if label.is_empty() { "" } else { ": " };
                    write!(text, "\n{}- {label}{colon}{}", "  ".repeat(depths[*to]), name(*to))?;
                }
                Ok(())
            }
        }
    }
}
