use super::RADIUS;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot(pub f64, pub f64);

/// Where each vertex and each edge goes, in their own order.
#[derive(Debug, PartialEq)]
pub struct Layout {
    pub centres: Vec<Spot>,
    pub routes: Vec<Route>,
}

#[derive(Debug, PartialEq)]
pub struct Route {
    /// Close together, from one vertex's centre to the other's.
    pub line: Vec<Spot>,
    pub label: Spot,
}

impl Spot {
    pub fn distance(self, other: Self) -> f64 {
        ((self.0 - other.0).powi(2) + (self.1 - other.1).powi(2)).sqrt()
    }

    /// From the outline of a vertex, and negative within it.
    pub fn clearance(self, centre: Self, half_width: f64) -> f64 {
        let stretch = half_width - RADIUS;
        self.distance(Self(self.0.clamp(centre.0 - stretch, centre.0 + stretch), centre.1)) - RADIUS
    }

    pub(super) fn between(self, other: Self, share: f64) -> Self {
        Self(self.0 + (other.0 - self.0) * share, self.1 + (other.1 - self.1) * share)
    }

    /// Moved at right angles to the direction from `from` to `to`.
    pub(super) fn aside(self, from: Self, to: Self, distance: f64) -> Self {
        let scale = distance / from.distance(to).max(1e-9);
        Self(self.0 + (to.1 - from.1) * scale, self.1 - (to.0 - from.0) * scale)
    }
}

/// A place on the Bézier curve that these control.
pub fn on_curve(controls: &[Spot], share: f64) -> Spot {
    match controls {
        [only] => *only,
        _ => {
            let fewer = controls.windows(2).map(|pair| pair[0].between(pair[1], share));
            on_curve(&Vec::from_iter(fewer), share)
        }
    }
}

/// A spot about every two pixels along it.
pub fn along_curve(controls: &[Spot]) -> Vec<Spot> {
    let length: f64 = controls.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let steps = (length / 2.0).ceil().max(1.0) as u32;
    (0..=steps).map(|step| on_curve(controls, f64::from(step) / f64::from(steps))).collect()
}
