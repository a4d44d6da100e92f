//! Encrypts providers' keys under a secret that the database does not hold.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::error::ensure;
use crate::sealing::Cipher;
use crate::{Engine, Error, Result, token};

const VARIABLE: &str = "GRASP_SECRET_KEY";
const FILE: &str = "secret.key";

/// The address is authenticated too, so that a key cannot be pointed elsewhere by editing a row.
pub fn seal(engine: &Engine, key: &str, base_url: &str) -> Result<String> {
    cipher(engine)?.seal(key.into(), base_url)
}

pub fn unseal(engine: &Engine, sealed: &str, base_url: &str) -> Result<String> {
    let opened = cipher(engine)?.open(sealed, base_url);
    opened.and_then(|key| String::from_utf8(key).ok()).ok_or_else(|| {
        Error::Invalid(format!(
            "This provider's key was stored under another secret. Restore \
            {VARIABLE} or the file {FILE}, or have an admin add the provider again."
        ))
    })
}

fn cipher(engine: &Engine) -> Result<Cipher> {
    let secret = match (
        engine.environment.get(VARIABLE).filter(|value| !value.is_empty()),
        &engine.folder,
    ) {
        (Some(secret), _) => secret.clone(),
        (None, Some(folder)) => from_file(&folder.join(FILE)).map_err(|cause| {
            Error::Invalid(format!(
                "The file {FILE} in the data folder cannot be used: {cause}. \
                Mend that, or set {VARIABLE}."
            ))
        })?,
        (None, None) => String::new(),
    };
    ensure(
        secret.trim().len() >= 32,
        "To store providers' keys, set GRASP_SECRET_KEY to at least 32 random characters, the same on every server.",
    )?;
    Cipher::new(secret.trim())
}

fn from_file(path: &Path) -> std::io::Result<String> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Ok(mut file) => file.write_all(token::new().as_bytes()).and_then(|()| file.sync_all())?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    std::fs::read_to_string(path)
}
