//! What the clauses of a trace state.

use std::sync::LazyLock;

use super::super::residual::{Graph, Hop};
use super::super::{Calculation, WORDS, name_at};
use crate::reading::{Clause, Grammar, Reading, Terminals, Token, equation, text_at};

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[WORDS, include_str!("trace.grammar")]));

pub enum FlowStatement {
    Path(Vec<usize>),
    /// What the last path carries, or with none waiting the total.
    Amount(Calculation),
    /// So far, or in the end.
    Total(Calculation),
    Result(Calculation),
    /// A calculation with no name.
    Sum(Calculation),
    /// An edge's capacity, flow or room.
    Note(Hop, Option<Calculation>),
}

pub fn read(reading: &mut Reading, graph: &Graph) -> Vec<FlowStatement> {
    reading.read(reading.working(), &GRAMMAR, graph, |clause| graph.statements(clause))
}

impl Terminals for Graph {
    fn take(&self, name: &str, tokens: &[Token], at: usize) -> Option<usize> {
        let is_path = |path: &Vec<usize>| {
            path.first() == Some(&self.source) && path.last() == Some(&self.sink)
        };
        let vertex = |is_wanted: &dyn Fn(usize) -> bool| {
            self.vertex(tokens, at).filter(|(vertex, _)| is_wanted(*vertex)).map(|(_, end)| end)
        };
        match name {
            "vertex" => vertex(&|_| true),
            "source" => vertex(&|found| found == self.source),
            "sink" => vertex(&|found| found == self.sink),
            "inner" => vertex(&|found| found != self.sink && found != self.source),
            "spelt_path" => self.spelt(text_at(tokens, at)).filter(is_path).map(|_| at + 1),
            "spelt_edge" => {
                self.spelt(text_at(tokens, at)).filter(|edge| edge.len() == 2).map(|_| at + 1)
            }
            "hops" => self.hops(tokens, at).filter(|(path, _)| is_path(path)).map(|(_, end)| end),
            "minimum" => equation(tokens, at)
                .filter(|(sides, _)| sides[0].arguments("min").is_some())
                .map(|(_, end)| end),
            _ => ().take(name, tokens, at),
        }
    }
}

impl Graph {
    /// `None` too if two vertices differ only in case.
    fn named(&self, name: &str) -> Option<usize> {
        let mut alike =
            (0..self.names.len()).filter(|&vertex| self.names[vertex].to_lowercase() == name);
        alike.next().filter(|_| alike.next().is_none())
    }

    fn vertex(&self, tokens: &[Token], at: usize) -> Option<(usize, usize)> {
        let with_index =
            name_at(tokens, at).and_then(|(name, end)| Some((self.named(&name)?, end)));
        with_index.or_else(|| Some((self.named(text_at(tokens, at))?, at + 1)))
    }

    /// A word such as `abd`.
    fn spelt(&self, word: &str) -> Option<Vec<usize>> {
        let vertices: Option<Vec<_>> =
            word.chars().map(|letter| self.named(&letter.to_string())).collect();
        vertices.filter(|vertices| vertices.len() > 1 && word.starts_with(char::is_alphabetic))
    }

    /// A path by its edges, as in `AB, BD`.
    fn hops(&self, tokens: &[Token], at: usize) -> Option<(Vec<usize>, usize)> {
        let (mut path, mut end) = (self.spelt(text_at(tokens, at))?, at + 1);
        while [",", "-", "->"].contains(&text_at(tokens, end))
            && let Some([from, to]) = self.spelt(text_at(tokens, end + 1)).as_deref()
            && path.last() == Some(from)
        {
            path.push(*to);
            end += 2;
        }
        Some((path, end))
    }

    fn vertices(&self, part: &[Token]) -> Option<Vec<usize>> {
        let single = self.vertex(part, 0).filter(|(_, end)| *end == part.len());
        single.map(|(vertex, _)| vec![vertex]).or_else(|| Some(self.hops(part, 0)?.0))
    }

    fn statements(&self, clause: &Clause) -> Option<Vec<FlowStatement>> {
        let vertices = |name| {
            Some(
                clause
                    .all(name)
                    .map(|part| self.vertices(part))
                    .collect::<Option<Vec<_>>>()?
                    .concat(),
            )
        };
        // A path by its edges names each inner vertex twice.
        let path = || {
            let mut path: Vec<usize> = vertices("v")?;
            path.dedup();
            Some(FlowStatement::Path(path))
        };
        let calculation = |part: &[Token]| Calculation::of(equation(part, 0)?.0);
        let value = || calculation(clause.part("n")?);
        Some(match clause.tag {
            "Step" => vec![path()?, FlowStatement::Amount(value()?)],
            "Row" => {
                // A cell with several numbers lists the room on each edge.
                let cells = clause
                    .all("cell")
                    .filter(|cell| equation(cell, 0).is_some_and(|(_, end)| end == cell.len()));
                let mut values = cells.map(calculation).collect::<Option<Vec<_>>>()?.into_iter();
                let step = [path()?, FlowStatement::Amount(values.next()?)];
                step.into_iter().chain(values.next_back().map(FlowStatement::Total)).collect()
            }
            "Path" => vec![path()?],
            "Amount" => vec![FlowStatement::Amount(value()?)],
            "Total" => vec![FlowStatement::Total(value()?)],
            "Result" => vec![FlowStatement::Result(value()?)],
            "Sum" => vec![FlowStatement::Sum(value()?)],
            "Note" => {
                let spelt = vertices("ends")?;
                let hops = vertices("from")?
                    .into_iter()
                    .zip(vertices("to")?)
                    .chain(spelt.chunks(2).map(|ends| (ends[0], ends[1])));
                // Such as `7/13`, for a flow and a capacity, which is no whole number.
                hops.zip(clause.all("n"))
                    .map(|(hop, part)| FlowStatement::Note(hop, calculation(part)))
                    .collect()
            }
            _ => return None,
        })
    }
}
