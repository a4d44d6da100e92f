//! The static files that `build.rs` packs into the program.

use axum::extract::Path;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

/// It holds a hash of the files, so browsers may keep them for good.
pub const ROOT: &str = env!("GRASP_ASSET_ROOT");
pub const MISSING_BROWSER_HALF: Option<&str> = option_env!("GRASP_MISSING_BROWSER_HALF");

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    /// Each after its encoding's name, the smaller first.
    encoded: [(&'static str, &'static [u8]); 2],
}

const ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub async fn serve(Path(name): Path<String>, headers: HeaderMap) -> Response {
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/wasm",
    };
    let common = [
        (CONTENT_TYPE, media_type),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (VARY, "accept-encoding"),
    ];
    let accepted =
        headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_accepted = |name: &str| accepted.split(',').any(|encoding| encoding.trim() == name);
    match asset.encoded.into_iter().find(|(name, _)| is_accepted(name)) {
        Some((name, bytes)) => (common, [(CONTENT_ENCODING, name)], bytes).into_response(),
        None => (common, asset.plain).into_response(),
    }
}
