//! Authenticated encryption, under a secret that the database does not hold.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::{Digest, Sha256};

use crate::{Error, Result, token};

pub struct Cipher(LessSafeKey);

impl Cipher {
    pub fn new(secret: &str) -> Result<Self> {
        let key = UnboundKey::new(&CHACHA20_POLY1305, &Sha256::digest(secret));
        Ok(Self(LessSafeKey::new(key.map_err(Error::internal)?)))
    }

    /// It opens only with the same `context`.
    pub fn seal(&self, mut bytes: Vec<u8>, context: &str) -> Result<String> {
        let nonce = token::random_bytes::<NONCE_LEN>();
        let unique = Nonce::assume_unique_for_key(nonce);
        self.0
            .seal_in_place_append_tag(unique, Aad::from(context), &mut bytes)
            .map_err(Error::internal)?;
        Ok(hex::encode([&nonce[..], &bytes].concat()))
    }

    pub fn open(&self, sealed: &str, context: &str) -> Option<Vec<u8>> {
        let mut bytes = hex::decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_first_chunk_mut()?;
        let unique = Nonce::assume_unique_for_key(*nonce);
        Some(self.0.open_in_place(unique, Aad::from(context), rest).ok()?.to_vec())
    }
}
