use figures::diagram::{Arrangement, Diagram, Edge, Layout, Vertex};

/// Connected, with up to twice as many edges as vertices. Some have long names, loops and opposite edges.
fn random_graph(seed: u64) -> Diagram {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let mut below = |count: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count
    };
    let (count, is_directed) = (2 + seed as usize % 9, seed.is_multiple_of(2));
    let names = ["Oslo", "Rome", "Bern", "Lisbon", "Riga", "Kyiv", "Sofia", "Graz", "Nice", "Cork"];
    let vertices = (0..count).map(|place| Vertex {
        label: if seed % 7 == 3 {
            names[place].into()
        } else {
            char::from(b'A' + place as u8).into()
        },
        is_marked: place == 0,
    });
    let mut ends = Vec::from_iter((1..count).map(|to| (below(to), to)));
    for _ in 0..count + 1 {
        let (from, to) = (below(count), below(count));
        let is_new = !ends.contains(&(from, to)) && (is_directed || !ends.contains(&(to, from)));
        ends.extend((is_new && (from != to || seed.is_multiple_of(10))).then_some((from, to)));
    }
    let edges = ends.into_iter().map(|(from, to)| Edge {
        from,
        to,
        label: (1 + below(20)).to_string(),
        is_dotted: false,
    });
    let arrangement = Arrangement::Graph { is_directed };
    Diagram { arrangement, vertices: vertices.collect(), edges: edges.collect() }
}

fn faults(graph: &Diagram) -> Vec<String> {
    let (Layout { centres, routes }, mut faults) = (graph.layout(), Vec::new());
    for (place, (edge, route)) in graph.edges.iter().zip(&routes).enumerate() {
        assert!(route.line.iter().any(|spot| spot.distance(route.label) < 2.0));
        assert_eq!(
            (route.line[0], *route.line.last().unwrap()),
            (centres[edge.from], centres[edge.to])
        );
        for (other, vertex) in graph.vertices.iter().enumerate() {
            let clearance =
                |spot: &figures::diagram::Spot| spot.clearance(centres[other], vertex.half_width());
            let is_own = [edge.from, edge.to].contains(&other);
            if clearance(&route.label) < 10.0
                || !is_own && route.line.iter().any(|spot| clearance(spot) < 2.0)
            {
                faults.push(format!("edge {place} touches {}", vertex.label));
            }
        }
        for (other, crossing) in routes.iter().enumerate().filter(|(other, _)| *other != place) {
            if crossing.line.iter().any(|spot| spot.distance(route.label) < 11.0) {
                faults.push(format!("edge {other} runs through the label of {place}"));
            }
        }
    }
    faults
}

#[test]
fn in_random_graphs_no_line_touches_a_vertex_or_a_label_that_is_not_its_own() {
    let found = (0..144).map(|seed| (seed, faults(&random_graph(seed))));
    assert_eq!(Vec::from_iter(found.filter(|(_, faults)| !faults.is_empty())), []);
}

#[test]
fn a_graph_is_always_drawn_alike_and_its_labels_stay_text() {
    for seed in 0..20 {
        assert_eq!(random_graph(seed).svg(), random_graph(seed).svg());
    }
    let mut graph = random_graph(4);
    graph.vertices[1].label = "<b>&\"".into();
    assert!(graph.svg().contains(">&lt;b&gt;&amp;&quot;<"));
    assert!(figures::diagram::png(&graph.svg()).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn an_only_child_is_on_its_own_side() {
    let vertices = ["5", "2", "4"].map(|label| Vertex { label: label.into(), is_marked: false });
    let edges = [(0, "left"), (1, "right")].map(|(from, side)| Edge {
        from,
        to: from + 1,
        label: side.into(),
        is_dotted: false,
    });
    let tree =
        Diagram { arrangement: Arrangement::Tree, vertices: vertices.into(), edges: edges.into() };
    let [root, left, right] = tree.layout().centres[..] else { panic!() };
    assert!(left.0 < root.0 - 10.0 && right.0 > left.0 + 10.0);
}
