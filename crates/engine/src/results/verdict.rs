//! What a hypothesis's tests come to.

use strum::{IntoStaticStr, VariantArray};

use super::wording::counted;
use super::{Comparison, Outcome};

#[derive(Default)]
pub struct Finding {
    pub id: String,
    pub statement: String,
    pub rows: Vec<Comparison>,
    /// Why some of its tests could not be made.
    pub gaps: Vec<String>,
    /// It sets models against each other, and the study does not say which is newer.
    pub needs_order: bool,
    /// The study file gives no direction for any of its tests.
    pub expects_nothing: bool,
    /// Some entry of its `tests` has no support.
    pub(super) has_open_part: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Supported,
    Contradicted,
    Mixed,
    Unsettled,
}

impl Finding {
    fn count(&self, outcomes: &[Outcome]) -> usize {
        self.rows
            .iter()
            .filter_map(Comparison::outcome)
            .filter(|found| outcomes.contains(found))
            .count()
    }

    /// Those that have a direction to be held against.
    pub fn tests(&self) -> usize {
        self.rows.iter().filter_map(Comparison::outcome).count()
    }

    pub fn supporting(&self) -> usize {
        self.count(&[Outcome::For, Outcome::Both])
    }

    pub fn contradicting(&self) -> usize {
        self.count(&[Outcome::Against, Outcome::Both])
    }

    pub fn is_provisional(&self) -> bool {
        self.rows.iter().any(|row| row.grounds.is_provisional)
    }

    pub fn verdict(&self) -> Verdict {
        match (self.supporting(), self.contradicting()) {
            (0, 0) => Verdict::Unsettled,
            (_, 0) => Verdict::Supported,
            (0, _) => Verdict::Contradicted,
            _ => Verdict::Mixed,
        }
    }

    pub fn is_supported_in_part(&self) -> bool {
        self.verdict() == Verdict::Supported && self.has_open_part
    }

    pub fn headline(&self) -> &'static str {
        match self.verdict() {
            _ if self.is_supported_in_part() => "Supported in part",
            Verdict::Supported => "Supported",
            Verdict::Contradicted => "Contradicted",
            Verdict::Mixed => "Mixed",
            Verdict::Unsettled => "Unsettled",
        }
    }

    /// Such as `7 tests: 5 for, 0 against, 2 unsettled.`
    pub fn counts(&self) -> String {
        let undirected = self.rows.iter().filter(|row| row.expected.is_none());
        let (clear, undirected) =
            (undirected.clone().filter_map(Comparison::direction).count(), undirected.count());
        let mut parts = Vec::new();
        if self.tests() > 0 {
            let (mixed, unsettled) =
                (self.count(&[Outcome::Both]), self.count(&[Outcome::Unsettled]));
            parts.push(format!("{} for", self.count(&[Outcome::For])));
            parts.push(format!("{} against", self.count(&[Outcome::Against])));
            parts.extend((mixed > 0).then(|| format!("{mixed} both ways")));
            parts.extend((unsettled > 0).then(|| format!("{unsettled} unsettled")));
            parts.extend(
                (undirected > 0).then(|| format!("{undirected} with no expected direction")),
            );
        } else if undirected > 0 {
            parts.push(format!("{clear} clear, but no direction was expected"));
        } else {
            return "No test can be made yet.".to_owned();
        }
        format!("{}: {}.", counted(self.rows.len(), "test"), parts.join(", "))
    }
}
