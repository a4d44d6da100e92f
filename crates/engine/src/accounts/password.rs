use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::{Error, Result, off_thread};

pub const SHORTEST_PASSWORD: usize = 8;
const LONGEST_PASSWORD: usize = 1000;

/// Each hash takes a core and 19 MB, so a flood of sign-ins must not crowd out the students.
static HASHING: Semaphore = Semaphore::const_new(1);

pub async fn hash(password: &str) -> Result<String> {
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Error::Invalid(format!(
            "A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."
        )));
    }
    let password = password.to_owned();
    let hash = in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hash.map_err(Error::internal)?.to_string())
}

/// Takes as long without a stored hash as with one, so timing does not reveal which names exist.
pub async fn verify(password: &str, stored: Option<String>) -> Result<bool> {
    let password = password.as_bytes().to_owned();
    in_turn(move || match stored.and_then(|stored| PasswordHash::new(&stored).ok()) {
        Some(stored) => Argon2::default().verify_password(&password, &stored).is_ok(),
        None => {
            std::hint::black_box(Argon2::default().hash_password(&password).is_ok());
            false
        }
    })
    .await
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await.map_err(Error::internal)?;
    off_thread(move || {
        let _turn = turn;
        work()
    })
    .await
}
