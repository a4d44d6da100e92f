use crate::{Error, Result, STUDY_FILE_LIMIT, ensure};

/// The text of a study file: UTF-8, or UTF-16 with a byte-order mark. Any other encoding would
/// have to be guessed, so it is refused.
pub fn decode(bytes: &[u8]) -> Result<String> {
    ensure(bytes.len() <= STUDY_FILE_LIMIT, || "a study file may be at most 5 MB".into())?;
    let utf_16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        String::from_utf16(&pairs.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
            .ok()
            .filter(|_| odd.is_empty())
            .ok_or_else(|| Error::new("it begins as UTF-16 but is damaged; save it as UTF-8"))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf_16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf_16(rest, u16::from_be_bytes),
        _ => std::str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            Error::new(format!("line {line} is not UTF-8; save the file as UTF-8"))
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn utf_16_is_read_and_other_encodings_are_refused_with_the_line() {
        assert_eq!(decode(b"\xff\xfea\0\xc6\x03").unwrap(), "aφ");
        assert_eq!(decode(b"\xfe\xff\0a\x03\xc6").unwrap(), "aφ");
        assert!(decode(b"a\nMaster\x92s").unwrap_err().to_string().starts_with("line 2 "));
    }
}
