use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, Result};

/// The text with LF for every line end, and a remark if its encoding had to be assumed.
pub fn decode(bytes: &[u8]) -> Result<(String, Option<String>)> {
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error(
            "This workbook is in Excel's old format, or has a password. Save it as \
            .xlsx or as CSV UTF-8."
                .into(),
        ));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).map_or_else(|| Ok((guess(bytes)?, 0)), Ok)?;
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
        .filter(|text| !text.contains('\0'))
        .ok_or_else(|| {
            Error("This is not text in a known encoding. Save it as CSV UTF-8.".into())
        })?;
    let remark = (encoding == WINDOWS_1252).then(|| {
        "The file is not UTF-8, so it was read as Windows-1252. Check any accented names.".into()
    });
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok((text.replace("\r\n", "\n").replace('\r', "\n"), remark))
}

fn guess(bytes: &[u8]) -> Result<&'static Encoding> {
    match (bytes, std::str::from_utf8(bytes)) {
        ([_, 0, ..], _) => Ok(UTF_16LE),
        ([0, ..], _) => Ok(UTF_16BE),
        (_, Ok(_)) => Ok(UTF_8),
        // Reading all of it as Windows-1252 would garble the parts that are sound.
        (_, Err(error)) if is_mostly_utf_8(bytes) => {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            Err(Error(format!(
                "Line {line} is not UTF-8, though the rest is. Save the whole file as CSV UTF-8."
            )))
        }
        _ => Ok(WINDOWS_1252),
    }
}

fn is_mostly_utf_8(bytes: &[u8]) -> bool {
    let sound = |text: &str| text.chars().filter(|letter| !letter.is_ascii()).count();
    let (good, bad) = bytes.utf8_chunks().fold((0, 0), |(good, bad), chunk| {
        (good + sound(chunk.valid()), bad + chunk.invalid().len())
    });
    good >= bad
}
