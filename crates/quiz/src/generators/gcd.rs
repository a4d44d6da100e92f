use serde::Deserialize;
use serde_json::{Value, json};

use super::{Generated, check_range, choose_built, object};
use crate::{Error, Random, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GcdSettings {
    a: Option<u32>,
    b: Option<u32>,
    /// Equally likely ways to draw the two numbers.
    #[serde(default)]
    draws: Vec<Draw>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Draw {
    range: [u32; 2],
    shared_factor: Option<[u32; 2]>,
}

pub fn generate(settings: GcdSettings, random: &mut Random) -> Result<Generated> {
    let (a, b) = match (settings.a, settings.b, settings.draws.as_slice()) {
        (Some(a), Some(b), []) => (u64::from(a), u64::from(b)),
        (None, None, draws @ [_, ..]) => {
            let ranges = draws.iter().map(|draw| {
                let factors = draw.shared_factor.unwrap_or([1, 1]);
                check_range(draw.range).and(check_range(factors)).map(|()| (draw.range, factors))
            });
            let (range, factors) = choose_built(ranges, "draws", random)?;
            let factor = random.between(factors);
            (factor * random.between(range), factor * random.between(range))
        }
        _ => return Err(Error::new("the gcd generator needs either `a` and `b`, or `draws`")),
    };
    let (gcd, steps) = trace(a, b);
    let params = object([("a", a.into()), ("b", b.into())]);
    let mut values = object([("gcd", gcd.into()), ("steps", steps.into())]);
    values.extend(params.clone());
    Ok(Generated { values, key: gcd.into(), params, ..Generated::default() })
}

fn trace(a: u64, b: u64) -> (u64, Vec<Value>) {
    let (mut dividend, mut divisor) = (a.max(b), a.min(b));
    let mut steps = Vec::new();
    while let Some(remainder) = dividend.checked_rem(divisor) {
        steps.push(json!({
            "dividend": dividend, "divisor": divisor,
            "quotient": dividend / divisor, "remainder": remainder,
        }));
        (dividend, divisor) = (divisor, remainder);
    }
    (dividend, steps)
}
