//! Forms that may carry a file, or a text as long as a study file.

use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use engine::tables::FILE_LIMIT;
use multer::{Constraints, Multipart, SizeLimit};

use super::{App, Fields, Problem};

/// Room for the other fields beside the largest file.
pub(super) const BODY_LIMIT: u64 = FILE_LIMIT as u64 + 1024 * 1024;

/// Put it after the `Account` or `Permit`, so that nobody else can make the server take in this much.
#[derive(Clone)]
pub struct Upload {
    pub fields: Fields,
    /// Missing if none was chosen.
    pub file: Option<Vec<u8>>,
}

impl FromRequest<App> for Upload {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        Self::read(request, app, FILE_LIMIT, BODY_LIMIT).await
    }
}

impl Upload {
    /// A longer file is cut off just past `file_limit`, so that the form's text still arrives.
    pub async fn read(
        mut request: Request,
        app: &App,
        file_limit: usize,
        text_limit: u64,
    ) -> Result<Self, Problem> {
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
        read_parts(parts, file_limit, text_limit).await.map_err(|error| match error {
            multer::Error::StreamSizeExceeded { .. } => Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!(
                    "A file may be at most {} MB. Go back, and choose a smaller one.",
                    file_limit >> 20
                ),
            ),
            _ => Problem::incomplete_form(),
        })
    }
}

async fn read_parts(
    mut parts: Multipart<'_>,
    file_limit: usize,
    text_limit: u64,
) -> multer::Result<Upload> {
    let (mut upload, mut text_size) = (Upload { fields: Fields::default(), file: None }, 0);
    while let Some(mut part) = parts.next_field().await? {
        let (name, mut bytes) = (part.name().unwrap_or_default().to_owned(), Vec::new());
        let file_name = part.file_name().map(str::to_owned);
        text_size += name.len() as u64 + 1;
        while let Some(chunk) = part.chunk().await? {
            text_size += if file_name.is_none() { chunk.len() as u64 } else { 0 };
            if bytes.len() <= file_limit {
                bytes.extend_from_slice(&chunk);
            }
        }
        if text_size > text_limit {
            return Err(multer::Error::StreamSizeExceeded { limit: text_limit });
        }
        match file_name {
            Some(file_name) if file_name.is_empty() => {}
            Some(file_name) => {
                upload.fields.set("file_name", file_name);
                upload.file = Some(bytes);
            }
            None => upload.fields.0.push((name, String::from_utf8_lossy(&bytes).into_owned())),
        }
    }
    Ok(upload)
}
