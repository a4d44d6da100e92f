use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::{Error, Result, ensure};

/// A question's picture. It is part of the study file, so that a study stays one file.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct Image {
    /// What screen readers and models get in its place.
    pub alt: String,
    /// In Base64.
    pub data: String,
    pub media_type: String,
    pub hash: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    alt: String,
    data: Option<String>,
    file: Option<String>,
}

impl TryFrom<Written> for Image {
    type Error = Error;

    fn try_from(Written { alt, data, file }: Written) -> Result<Self> {
        ensure(file.is_none(), || {
            "only `grasp study add` can read an image's `file`; here, upload it in the question's form"
                .into()
        })?;
        ensure(!alt.trim().is_empty(), || {
            "an image needs alternative text, in `alt`: models and screen readers get nothing else"
                .into()
        })?;
        let data: String = data.unwrap_or_default().split_whitespace().collect();
        let bytes = STANDARD.decode(&data).unwrap_or_default();
        let media_type = match bytes.as_slice() {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', ..] => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            _ => return Err(Error::new("an image must be a PNG, JPEG, GIF or WebP file")),
        };
        let hash = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { alt, data, media_type: media_type.to_owned(), hash })
    }
}

impl crate::Definition {
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.questions.iter().filter_map(|question| question.image.as_ref())
    }
}

pub(crate) fn encode(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}
