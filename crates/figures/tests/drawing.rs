use figures::{Axis, Chart, Figure, Grouped, Lines, LinesPanel, Look, Panel, Point, Series, Value};

fn figure(names: &[&str], interval: (f64, f64)) -> Figure {
    let point = Point {
        value: Value::Known(1.5),
        interval: Some(interval),
        n: Some(4),
        is_provisional: true,
    };
    let series = names.iter().enumerate().map(|(index, &name)| Series {
        name: name.into(),
        look: Look::First(index),
        points: vec![Some(point), None],
    });
    let chart = Grouped {
        axis: Axis { label: "Score".into(), low: 0.0, high: 2.0, is_share: false },
        category_name: "Level".into(),
        categories: vec![("1".into(), String::new()), ("2".into(), String::new())],
        panels: vec![Panel { title: String::new(), series: series.collect(), overlay: vec![] }],
        has_bars: true,
        overlay_name: String::new(),
    };
    Figure { title: "\"Means\"".into(), caption: "Simulated.".into(), chart: Chart::Grouped(chart) }
}

#[test]
fn names_stay_text_and_every_format_is_made() {
    let figure = figure(&["</text><script>&\u{1}", "模型 φ"], (1.0, 2.0));
    assert!(!figure.svg().contains("<script") && figure.svg().contains("Simulated."));
    assert!(figure.png().unwrap().starts_with(b"\x89PNG"));
    let pdf = String::from_utf8_lossy(&figure.pdf().unwrap()).into_owned();
    assert!(pdf.starts_with("%PDF") && pdf.contains("/FontFile"));
    assert_eq!(figure.table().rows[1], ["模型 φ", "1.50† (1.00 to 2.00), n = 4", "–"]);
}

#[test]
fn seven_series_differ_in_shape_and_the_axis_holds_an_interval_that_passes_the_scale() {
    let svg = figure(&["a", "b", "c", "d", "e", "f", "g"], (-1.2, 4.2)).inline_svg();
    let shapes: std::collections::BTreeSet<_> =
        svg.split(" d=\"").skip(1).map(|rest| rest.split('"').next()).collect();
    assert_eq!(shapes.len(), 7);
    assert!(svg.contains(">4</text>") && !svg.contains("NaN"));
}

#[test]
fn a_line_has_a_point_for_each_step_on_the_axis_scale() {
    let axis = Axis { label: "Right".into(), low: 0.0, high: 1.0, is_share: true };
    let panel =
        LinesPanel { title: "A".into(), axis, lines: vec![("<b>".into(), vec![0.0, 0.5, 1.0])] };
    let chart = Chart::Lines(Lines { step_name: "Epoch".into(), panels: vec![panel] });
    let figure = Figure { title: "Curves".into(), caption: String::new(), chart };
    let svg = figure.svg();
    let points = svg.split("points=\"").nth(1).unwrap().split('"').next().unwrap().split(' ');
    let heights: Vec<f64> =
        points.map(|point| point.split_once(',').unwrap().1.parse().unwrap()).collect();
    assert_eq!(heights, [heights[0], heights[0] - 105.0, heights[0] - 210.0]);
    assert!(!svg.contains("<b>"));
    assert_eq!(figure.table().rows[1], ["2", "50%"]);
}

#[test]
fn halves_round_away_from_zero() {
    let rounded = [0.125, -0.125, 1.005, 0.285, 0.1249, -0.004].map(figures::number);
    assert_eq!(rounded, ["0.13", "−0.13", "1.01", "0.29", "0.12", "0.00"]);
    assert_eq!([0.0625, 0.5, 1.0].map(figures::percentage), ["6.3%", "50%", "100%"]);
    assert_eq!([figures::decimals(0.0625, 3), figures::decimals(2.5, 0)], ["0.063", "3"]);
}
