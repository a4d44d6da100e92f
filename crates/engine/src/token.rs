//! Secrets, and other values that nobody may predict.

use sha2::{Digest, Sha256};

const BYTES: usize = 24;

pub fn new() -> String {
    hex::encode(random_bytes::<BYTES>())
}

/// A token that is the same for the same secret text.
pub(crate) fn derive(secret: &str) -> String {
    hash(secret)[..2 * BYTES].to_owned()
}

pub(crate) fn is_well_formed(token: &str) -> bool {
    token.len() == 2 * BYTES && token.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn hash(text: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(text))
}

pub fn random_id() -> i64 {
    i64::from_le_bytes(random_bytes()) & i64::MAX
}

pub(crate) fn random_seed() -> u64 {
    random_id() as u64
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system supplies random numbers");
    bytes
}
