pub fn check_masked(
    _: serde_json::Value,
    _: &str,
    _: &dyn super::Runner,
) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
pub fn check_gcd(_: &str, _: &dyn super::Runner) -> crate::Result<super::Verdict> {
    Ok(super::Verdict::undecided("not read"))
}
