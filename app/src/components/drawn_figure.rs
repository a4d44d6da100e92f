use engine::pictures;
use engine::quiz::{Diagram, Figure, Network, Shape};
use leptos::prelude::*;

use super::row;
use crate::web::{Html, html};

/// A drawing, with the same edges as a table for screen readers.
#[component]
pub fn NetworkFigure<'a>(network: &'a Network) -> Html {
    let edges = network.edges.iter().map(|edge| {
        row(
            format!("{} to {}{}", edge.from, edge.to, if edge.dotted { ", dotted" } else { "" }),
            [edge.capacity.to_string()],
        )
    });
    html! {
        <figure class="diagram">
            {drawing(&Figure::Network(network.clone()))}
            <div class="unseen">
                <table>
                    <thead>
                        <tr><th scope="col">"Edge"</th><th scope="col">"Capacity"</th></tr>
                    </thead>
                    <tbody>{edges.collect_view()}</tbody>
                </table>
            </div>
            <figcaption>{network.caption()}</figcaption>
        </figure>
    }
}

/// Anyone can open the words that a model gets, since a large graph is small on a phone.
#[component]
pub fn DiagramFigure<'a>(diagram: &'a Diagram) -> Html {
    let words = html! { <p class="lines">{diagram.to_string()}</p> };
    html! {
        <figure class="diagram">
            {drawing(&Figure::Diagram(diagram.clone()))}
            {match diagram.shape {
                Shape::Array { .. } => html! { <div class="unseen">{words}</div> },
                _ => html! { <details><summary>"The figure in words"</summary>{words}</details> },
            }}
        </figure>
    }
}

fn drawing(figure: &Figure) -> Html {
    html! { <div aria-hidden="true" inner_html=pictures::svg(figure).to_string()></div> }
}
