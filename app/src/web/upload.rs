//! Forms that may carry a file, or a text as long as a study file.

use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use engine::tables::FILE_LIMIT;
use multer::{Constraints, Multipart, SizeLimit};

use super::{App, Fields, Problem};

/// Room for the other fields beside the largest file.
const BODY_LIMIT: u64 = FILE_LIMIT as u64 + 1024 * 1024;

/// Put it after the `Account` or `Permit`, so that nobody else can make the server take in this much.
#[derive(Clone)]
pub struct Upload {
    pub fields: Fields,
    /// Missing if none was chosen.
    pub file: Option<Vec<u8>>,
}

impl FromRequest<App> for Upload {
    type Rejection = Problem;

    async fn from_request(mut request: Request, app: &App) -> Result<Self, Problem> {
        if let Some(read_already) = request.extensions_mut().remove() {
            return Ok(read_already);
        }
        let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let Some(boundary) = kind.and_then(|kind| multer::parse_boundary(kind).ok()) else {
            return Ok(Self { fields: Fields::from_request(request, app).await?, file: None });
        };
        let limit = Constraints::new().size_limit(SizeLimit::new().whole_stream(BODY_LIMIT));
        let parts =
            Multipart::with_constraints(request.into_body().into_data_stream(), boundary, limit);
        read(parts).await.map_err(|error| match error {
            multer::Error::StreamSizeExceeded { .. } => Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "A file may be at most 200 MB. Go back, and choose a smaller one.",
            ),
            _ => Problem::new(
                StatusCode::BAD_REQUEST,
                "The form arrived incomplete. Go back, and send it again.",
            ),
        })
    }
}

async fn read(mut parts: Multipart<'_>) -> multer::Result<Upload> {
    let mut upload = Upload { fields: Fields::default(), file: None };
    while let Some(part) = parts.next_field().await? {
        match (part.file_name(), part.name().unwrap_or_default().to_owned()) {
            (Some(""), _) => {}
            (Some(name), _) => {
                upload.fields.set("file_name", name);
                upload.file = Some(part.bytes().await?.into());
            }
            (None, name) => upload.fields.0.push((name, part.text().await?)),
        }
    }
    Ok(upload)
}
