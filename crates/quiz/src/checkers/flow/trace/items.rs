//! Reduces a trace to its paths, edges and numbers, and says what each number is offered as.

use std::ops::Range;

use super::super::arithmetic::{Calculation, Operation};
use super::super::residual::{Graph, Hop};
use super::super::tokens::{Token, Tokens};
use super::routes::Route;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// The maximum flow.
    Result,
    /// The flow so far, which in the end is the result.
    Total,
    /// What one path carries.
    Amount,
    /// A path's amount if it comes straight after one, otherwise an aside.
    Capacity,
    OnEdge(Hop),
    /// A residual capacity, a cut, a count or a bound.
    Aside,
    Unmarked,
}

#[derive(Debug)]
pub enum Content {
    Path(Vec<usize>),
    Edge(Hop),
    /// A route that does not join source to sink.
    Fragment,
    Number {
        value: u64,
        role: Role,
        calculation: Option<Calculation>,
    },
}

#[derive(Debug)]
pub struct Item {
    pub content: Content,
    pub span: Range<usize>,
    pub sentence: usize,
}

const RESULT: &str = "max maximum maximal maxflow mf answer ans result boxed final";
const TOTAL: &str = "total~ overall cumulative running far sum altogether current accumulated \
    making";
const BOTTLENECK: &str = "bottleneck~ min minimum smallest limit~ δ delta";
const AMOUNT: &str = "flow flows f push~ send~ sent carr~ augment augmented augments add adds \
    added adding amount increase~ gives";
const ASIDE: &str = "residual~ remaining remain~ left leftover leaves leaving spare unused \
    capacities reverse back backward~ reduce~ decrease~ subtract~ update~";
const SUPPOSING: &str = "would if suppos~ say says claim~ false doubt~ untrue";
const BOUND: &str = "not isn't isnt cannot can't cant never than most least exceed~ bound~ if \
    would < ≤ ≥ ≠ about around between";

pub fn read(tokens: &Tokens, graph: &Graph) -> Vec<Item> {
    let mut reader = Reader { tokens, graph, items: Vec::new(), sentence: 0, clause: 0 };
    let mut columns = Vec::new();
    for line in tokens.split(Token::ends_line) {
        let first_item = reader.items.len();
        let cells = cells(tokens, line.clone());
        for (column, cell) in cells.iter().enumerate() {
            reader
                .read_cell(cell.clone(), columns.get(column).copied().filter(|_| cells.len() > 1));
        }
        reader.sentence += 1;
        let has_words = line.clone().any(|at| tokens[at].is_word());
        if cells.len() > 1 && has_words && reader.items.len() == first_item {
            columns = cells.into_iter().map(|cell| column_role(tokens, cell)).collect();
        }
    }
    reader.items
}

fn cells(tokens: &Tokens, line: Range<usize>) -> Vec<Range<usize>> {
    let is_flow_value = |at: usize| tokens[at].is("|") && tokens[at + 1].is("f");
    let is_border = |&at: &usize| {
        tokens[at].is("| &") && !is_flow_value(at) && !is_flow_value(at.saturating_sub(2))
    };
    let mut start = line.start;
    let ends = line.clone().filter(is_border).chain([line.end]);
    ends.map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

fn column_role(tokens: &Tokens, heading: Range<usize>) -> Role {
    match role_of_words(tokens, heading.clone()) {
        Role::Result => Role::Total,
        Role::Capacity => Role::Amount,
        Role::Unmarked if !tokens.has_within(heading, "path route units") => Role::Aside,
        role => role,
    }
}

fn role_of_words(tokens: &Tokens, words: Range<usize>) -> Role {
    let has = |choices| tokens.has_within(words.clone(), choices);
    let from = |choices| words.clone().rev().find(|&at| tokens[at].is(choices));
    let is_of_one_path = |cue: usize| tokens.has_within(cue..words.end, "path route along here");
    let is_flow_value = words.clone().any(|at| tokens[at].is("|") && tokens[at + 1].is("f"));
    let is_increase = has("increase~ add~ augment~") && tokens.before(words.end, 1).is("by");
    let is_count = has("number count many") && has("paths augmentations iterations steps");
    if is_count {
        Role::Aside
    } else if let Some(cue) = from(RESULT).or(from(TOTAL)) {
        let since = |choices| tokens.has_within(cue..words.end, choices);
        let is_denied =
            words.clone().any(|at| tokens[at].is("not") && tokens[at + 1].is("true the mean"));
        if since(BOUND)
            || has(SUPPOSING)
            || is_denied
            || since("capacity capacities") && !since("flow")
        {
            Role::Aside
        } else if is_increase
            || is_of_one_path(cue) && !has(TOTAL)
            || since("bottleneck push~ send~")
        {
            Role::Amount
        } else if has(RESULT) {
            Role::Result
        } else {
            Role::Total
        }
    } else if has("cut cuts") || has(BOUND) && !has(BOTTLENECK) {
        Role::Aside
    } else if is_flow_value || has("flow") && has("now becomes new value") && !has(ASIDE) {
        Role::Total
    } else if has(BOTTLENECK) || is_increase {
        Role::Amount
    } else if has("residual") && has("capacity") && !has("reverse back backward~ update~") {
        Role::Capacity
    } else if has(ASIDE) {
        Role::Aside
    } else if has(AMOUNT) || tokens.before(words.end, 1).is("+") {
        Role::Amount
    } else if has("capacity cap") {
        Role::Capacity
    } else {
        Role::Unmarked
    }
}

struct Reader<'a> {
    tokens: &'a Tokens,
    graph: &'a Graph,
    items: Vec<Item>,
    sentence: usize,
    /// Where the words that describe the next number begin.
    clause: usize,
}

impl Reader<'_> {
    fn read_cell(&mut self, cell: Range<usize>, column: Option<Role>) {
        let tokens = self.tokens;
        let mut at = cell.start;
        self.clause = at;
        while at < cell.end {
            self.clause = self.clause.max(at.saturating_sub(30));
            let calculation = Calculation::at(tokens, at);
            let value = calculation.as_ref().map(|found| found.value).or(tokens[at].number());
            if let Some(route) = Route::at(tokens, at, self.graph) {
                let end = route.end;
                self.add_route(route, at);
                at = end;
            } else if let Some(value) = value {
                let span = at..calculation.as_ref().map_or(at + 1, |found| found.end);
                let role = match self.role(&span, calculation.as_ref()) {
                    Role::Unmarked => column.unwrap_or(Role::Unmarked),
                    Role::Amount if column == Some(Role::Total) => Role::Total,
                    role => role,
                };
                (at, self.clause) = (span.end, span.end);
                self.add(Content::Number { value, role, calculation }, span);
            } else {
                self.sentence += usize::from(tokens[at].ends_sentence());
                let continues = tokens[at + 1].is("which is");
                let is_break = tokens[at].is(", so thus therefore hence then but") && !continues;
                at += 1;
                if is_break || tokens.before(at, 1).ends_sentence() {
                    self.clause = at;
                }
            }
        }
    }

    fn add(&mut self, content: Content, span: Range<usize>) {
        self.items.push(Item { content, span, sentence: self.sentence });
    }

    fn add_route(&mut self, route: Route, at: usize) {
        let (tokens, span) = (self.tokens, at..route.end);
        let content = match route.vertices[..] {
            [from, to] if route.is_path(self.graph) => {
                // "The maximum flow from A to D" names no path.
                let role = role_of_words(tokens, self.clause..at);
                let is_general = tokens.before(at, 1).is("from")
                    && tokens.before(at, 2).is("paths")
                    || tokens[route.end].is("cut paths");
                if is_general
                    || !self.graph.is_edge((from, to))
                    || matches!(role, Role::Result | Role::Total)
                {
                    return;
                }
                Content::Path(route.vertices)
            }
            [from, to] => Content::Edge((from, to)),
            _ if route.is_path(self.graph) => Content::Path(route.vertices),
            _ => Content::Fragment,
        };
        let is_maximum_of_path = tokens.before(at, 1).is("along through on via for path");
        if matches!(content, Content::Path(_))
            && !(is_maximum_of_path && role_of_words(tokens, self.clause..at) == Role::Result)
        {
            self.clause = route.end;
        }
        self.add(content, span);
    }

    fn role(&self, span: &Range<usize>, calculation: Option<&Calculation>) -> Role {
        let (tokens, words) = (self.tokens, self.clause..span.start);
        let operation = calculation.map(|found| found.operation);
        let by_words = role_of_words(tokens, words.clone());
        let previous = self.items.last().filter(|item| item.sentence == self.sentence);
        let next = tokens.skip(span.end, "unit units more");
        let is_counted = tokens[next].is("paths augmenting augmentation~ iterations steps edges \
            vertices nodes times rounds left remaining spare unused")
            && tokens[next + 1].number().is_none()
            && !tokens[next + 1].is(": path");
        // `7/10` is an edge's flow and capacity, unless it is given as the result.
        let is_given_as_result =
            by_words == Role::Result && tokens.before(span.start, 2).is("flow answer");
        let is_ratio =
            tokens[span.end].is("/") && !is_given_as_result || tokens.before(span.start, 1).is("/");
        if is_ratio || is_counted {
            return Role::Aside;
        }
        if let Some(Item { content: Content::Edge(hop), span: edge, .. }) = previous
            && edge.end >= self.clause
            && !tokens.has_within(words.clone(), BOTTLENECK)
            && matches!(
                role_of_words(tokens, edge.end..span.start),
                Role::Unmarked | Role::Capacity | Role::Aside | Role::Amount
            )
            && !tokens.has_within(edge.end..span.start, "push~ send~")
            && operation != Some(Operation::Minimum)
            && !tokens.has_within(edge.end..span.start, ")")
                | tokens.has_within(edge.end..span.start, "= :")
        {
            return Role::OnEdge(*hop);
        }
        match (by_words, operation) {
            (Role::Result, _) => Role::Result,
            (_, Some(Operation::Minimum)) => Role::Amount,
            (Role::Unmarked | Role::Amount, Some(Operation::Sum)) => Role::Total,
            (Role::Unmarked, Some(Operation::Difference)) => Role::Aside,
            (Role::Unmarked | Role::Amount, _) if self.is_named_result(span.end) => Role::Result,
            (Role::Unmarked, _) => match previous {
                // The rest of a list, or the end of `cut = 7 + 3 = 10`.
                Some(Item {
                    content:
                        Content::Number { role: Role::Aside | Role::Capacity | Role::OnEdge(_), .. },
                    span: last,
                    ..
                }) if tokens.skip(last.end, ", and -> to =") == span.start => Role::Aside,
                _ => Role::Unmarked,
            },
            (role, _) => role,
        }
    }

    /// `10 is the maximum flow`, or `10 in total`.
    fn is_named_result(&self, after: usize) -> bool {
        let name = self.tokens.skip(after, "unit units is the in = our (");
        let end = self.tokens.skip(name + 1, "flow value possible )");
        self.tokens[name].is("max maximum maxflow total overall answer")
            && self.tokens[end].ends_sentence()
            && !self.tokens.before(name, 1).is("(")
    }
}
