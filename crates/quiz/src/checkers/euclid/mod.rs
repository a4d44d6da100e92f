pub fn check_trace(_: serde_json::Value, _: &str) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
pub fn check_most_steps(_: serde_json::Value, _: &str) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
pub fn check_calls(_: serde_json::Value, _: &str) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
pub fn check_counterexample(_: serde_json::Value, _: &str) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
