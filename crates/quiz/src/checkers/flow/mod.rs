pub fn check_trace(_: serde_json::Value, _: &str) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
pub fn check_example(_: serde_json::Value, _: &str) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
pub fn offered_network(_: &str) -> Option<crate::Network> {
    None
}
