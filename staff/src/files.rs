use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use engine::export::Download;

use app::web::Reply;

/// A failure part of the way breaks the connection, so a cut file is never taken for a whole one.
pub fn streamed(download: Download) -> Body {
    Body::from_stream(futures::stream::try_unfold(download, async |mut download| {
        let part = download
            .next_part()
            .await
            .inspect_err(|error| tracing::error!(%error, "a download broke off"))?;
        Ok::<_, engine::Error>(part.map(|part| (part, download)))
    }))
}

/// By now the engine has recognised every part of `name`, so it holds only plain characters.
pub fn attachment(name: &str, media_type: &str, body: impl Into<Body>) -> Reply {
    let disposition = format!("attachment; filename=\"{name}\"");
    Ok(([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], body.into())
        .into_response())
}
