//! Whether what a function gave is what a case expects.

use serde_json::Value;

/// The share by which a decimal may differ.
const TOLERANCE: f64 = 1e-6;

/// `None` if it is not even of the same type. C has no truth values of its own, so 1 and 0 will do.
pub fn is_same(given: &Value, expected: &Value) -> Option<bool> {
    let all = |pairs: &mut dyn Iterator<Item = Option<bool>>| {
        pairs.collect::<Option<Vec<bool>>>().map(|each| !each.contains(&false))
    };
    match (given, expected) {
        (Value::Number(own), Value::Number(other)) if !own.is_f64() && !other.is_f64() => {
            Some(own == other)
        }
        (Value::Number(own), Value::Number(other)) => {
            let room =
                if other.is_f64() { TOLERANCE * other.as_f64()?.abs() + 1e-12 } else { 1e-9 };
            Some((own.as_f64()? - other.as_f64()?).abs() <= room)
        }
        (Value::Number(own), Value::Bool(other)) => {
            own.as_u64().filter(|own| *own < 2).map(|own| (own == 1) == *other)
        }
        (Value::Array(own), Value::Array(other)) => {
            let is_each_same =
                all(&mut own.iter().zip(other).map(|(own, other)| is_same(own, other)))?;
            Some(is_each_same && own.len() == other.len())
        }
        (Value::Object(own), Value::Object(other)) if own.keys().eq(other.keys()) => {
            all(&mut own.values().zip(other.values()).map(|(own, other)| is_same(own, other)))
        }
        (Value::String(_), Value::String(_))
        | (Value::Bool(_), Value::Bool(_))
        | (Value::Null, Value::Null) => Some(given == expected),
        _ => None,
    }
}
