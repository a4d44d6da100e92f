use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::{Error, Result};

/// The text with LF for every line end, and a remark if its encoding had to be guessed.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Option<String>)> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, has_errors) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if has_errors || text.contains('\0') {
        return Err(Error("This is not text in a known encoding. Save it as CSV UTF-8.".into()));
    }
    let remark = (![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding)).then(|| {
        format!(
            "The file is not UTF-8, so it was read as {}. Check any accented names.",
            encoding.name()
        )
    });
    // A large file that needs no change is not copied.
    if !text.contains(['\r', '\u{feff}', '\u{1a}']) {
        return Ok((text, remark));
    }
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    let mut plain = String::with_capacity(text.len());
    for (index, part) in text.split('\r').enumerate() {
        plain.extend((index > 0 && !part.starts_with('\n')).then_some('\n'));
        plain += part;
    }
    Ok((plain.into(), remark))
}

/// The same, so that a large file that needs no change is never held twice.
pub fn decode_owned(mut bytes: Vec<u8>) -> Result<(String, Option<String>)> {
    let (mark, remark) = match decode(&bytes)? {
        (Cow::Owned(text), remark) => return Ok((text, remark)),
        (Cow::Borrowed(text), remark) => (bytes.len() - text.len(), remark),
    };
    bytes.drain(..mark);
    Ok((String::from_utf8(bytes).map_err(|error| Error(error.to_string()))?, remark))
}
