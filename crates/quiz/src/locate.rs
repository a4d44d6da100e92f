//! From a fault in a study to its line in the file.

use toml_edit::{Document, Item};

use crate::{Error, Result};

pub trait Located {
    /// Says where in the file the fault is, unless something nearer to it has. Each step is a
    /// key, or in a list an `id`.
    fn at(self, path: &[&str]) -> Self;
}

impl<T> Located for Result<T> {
    fn at(self, path: &[&str]) -> Self {
        self.map_err(|error| match error.path.is_empty() {
            true => Error { path: path.iter().map(|&step| step.to_owned()).collect(), ..error },
            false => error,
        })
    }
}

impl Error {
    /// Finds the line, going as far along the path as the file does.
    pub(crate) fn with_line_in(self, source: &str) -> Self {
        let Ok(document) = Document::parse(source) else { return self };
        let (mut item, mut start) = (document.as_item(), None);
        for step in &self.path {
            let Some(next) = item.get(step).or_else(|| last_with_id(item, step)) else { break };
            start = next.span().map(|span| span.start).or(start);
            item = next;
        }
        Self { line: start.map(|start| line_at(source, start)), ..self }
    }
}

/// Of two entries with one id, the later is the faulty one.
fn last_with_id<'a>(list: &'a Item, id: &str) -> Option<&'a Item> {
    entries(list).filter(|entry| id_of(entry) == Some(id)).last()
}

/// The entries of a list, whether it is written `[[list]]` or `list = [...]`.
pub(crate) fn entries(list: &Item) -> impl Iterator<Item = &Item> {
    (0_usize..).map_while(|index| list.get(index))
}

pub(crate) fn id_of(entry: &Item) -> Option<&str> {
    entry.get("id")?.as_str()
}

fn line_at(source: &str, offset: usize) -> usize {
    source[..offset].matches('\n').count() + 1
}

/// A file that is not TOML, or not a study's shape.
pub(crate) fn unreadable(source: &str, start: Option<usize>, message: &str) -> Error {
    let remedy = match message {
        _ if message.starts_with("missing field") => "; add it",
        _ if message.contains("escape") => {
            "; text with backslashes, such as LaTeX, goes between single quotes"
        }
        _ if message.starts_with("duplicate key") => "; remove or rename one of the two",
        _ => "",
    };
    let error = Error::new(format!("{}{remedy}", message.trim_end()));
    let start = start.filter(|&start| source.is_char_boundary(start));
    Error { line: start.map(|start| line_at(source, start)), ..error }
}
