//! Finds words that could build on the listed edges, so that a failing network is not all there is.

use super::super::tokens::{Token, Tokens};
use crate::Network;

/// A sentence with one of these lists or analyses the network.
const SUBJECTS: &str = "flow~ maxflow path~ capacit~ source sink cut augment~ bottleneck edge~ \
    network graph example counterexample vertices nodes bfs dfs breadth depth search algorithm \
    edmonds claim statement total unit~";

/// Words that can describe more of a network than its listed edges show.
pub fn may_describe_more(tokens: &Tokens, network: &Network) -> bool {
    counts_more(tokens, network)
        || has_free_sentence(tokens)
        || tokens.has(
            "copy copies parallel repeat~ replicat~ duplicat~ same identical fifth sixth extra \
        others rest layer~ pattern continu~ extend~",
        )
        || tokens.has_pair(
            "more other additional further another new",
            "middle intermediate vertex vertices node nodes edge edges routes branches such like",
        )
        || tokens.has_pair("for", "each every all")
}

/// A count of things that the listed edges do not show, as in "six of these" or "five nodes".
fn counts_more(tokens: &Tokens, network: &Network) -> bool {
    let vertices = network.vertices().len() as u64;
    let shown = [vertices, vertices.saturating_sub(2), network.edges.len() as u64];
    (0..tokens.len()).any(|at| {
        let count = tokens[at].number().or(tokens[at].spelled_number());
        let noun = &tokens[tokens.skip(at + 1, "of middle inner intermediate separate disjoint")];
        count.is_some_and(|count| {
            tokens.before(at, 1).is("* x")
                || noun.is("times these those them such like")
                || noun.is("nodes vertices routes branches edges") && !shown.contains(&count)
        })
    })
}

/// No list of words covers every way to say "and five more", so unfamiliar prose is a doubt too.
fn has_free_sentence(tokens: &Tokens) -> bool {
    tokens.split(Token::ends_sentence).into_iter().any(|sentence| {
        let words =
            sentence.clone().filter(|&at| tokens[at].is_word() && tokens[at].text.len() > 2);
        words.count() >= 3 && !tokens.has_within(sentence, SUBJECTS)
    })
}
