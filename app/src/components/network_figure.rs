use engine::quiz::Network;
use leptos::prelude::*;

use super::network_layout::{Arrow, Point, RADIUS, layout};
use super::row;
use crate::web::{Html, html};

/// A drawing, with the same edges as a table for screen readers.
#[component]
pub fn NetworkFigure<'a>(network: &'a Network) -> Html {
    let layout = layout(network);
    let Point(width, height) = layout.size;
    let caption =
        format!("Source {}, sink {}. The numbers are capacities.", network.source, network.sink);
    let vertices = layout.vertices.iter().map(|(name, centre)| {
        vertex(name, *centre, *name == network.source || *name == network.sink)
    });
    let edges = network.edges.iter().map(|edge| {
        row(
            format!("{} to {}{}", edge.from, edge.to, if edge.dotted { ", dotted" } else { "" }),
            [edge.capacity.to_string()],
        )
    });
    html! {
        <figure class="network">
            <svg viewBox=format!("0 0 {width} {height}") width=width aria-hidden="true">
                {layout.arrows.iter().map(line).collect_view()}
                {layout.arrows.iter().map(capacity).collect_view()}
                {vertices.collect_view()}
            </svg>
            <div class="unseen">
                <table>
                    <thead>
                        <tr><th scope="col">"Edge"</th><th scope="col">"Capacity"</th></tr>
                    </thead>
                    <tbody>{edges.collect_view()}</tbody>
                </table>
            </div>
            <figcaption>{caption}</figcaption>
        </figure>
    }
}

fn line(arrow: &Arrow) -> Html {
    let [start, control, end] = arrow.line.map(coordinates);
    html! {
        <g class=if arrow.edge.dotted { "edge dotted" } else { "edge" }>
            <path d=format!("M{start} Q{control} {end}") />
            <polygon points=arrow.head.map(coordinates).join(" ") />
        </g>
    }
}

fn capacity(arrow: &Arrow) -> Html {
    html! {
        <g class="capacity" transform=format!("translate({})", coordinates(arrow.label))>
            <circle r="14" />
            <text>{arrow.edge.capacity}</text>
        </g>
    }
}

fn vertex(name: &str, centre: Point, is_terminal: bool) -> Html {
    let class = if is_terminal { "vertex terminal" } else { "vertex" };
    html! {
        <g class=class transform=format!("translate({})", coordinates(centre))>
            <circle r=RADIUS />
            <text class=(name.chars().count() > 2).then_some("long")>{name}</text>
        </g>
    }
}

fn coordinates(Point(x, y): Point) -> String {
    format!("{x:.1},{y:.1}")
}
