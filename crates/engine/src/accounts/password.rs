use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{Error, Result, off_thread};

pub const SHORTEST_PASSWORD: usize = 8;
const LONGEST_PASSWORD: usize = 1000;

/// Each hash takes a core and 19 MB, so a flood of sign-ins must not crowd out the students.
static STRANGERS: Semaphore = Semaphore::const_new(1);
/// Nor may it keep out someone who is signed in, or has been on this browser.
static KNOWN: Semaphore = Semaphore::const_new(1);
const STRANGERS_PATIENCE: Duration = Duration::from_secs(3);

/// Leave to make one hash.
pub struct HashingTurn(SemaphorePermit<'static>);

pub async fn turn(is_known: bool) -> Result<HashingTurn> {
    let turn = match is_known {
        true => KNOWN.acquire().await,
        false => tokio::time::timeout(STRANGERS_PATIENCE, STRANGERS.acquire())
            .await
            .map_err(|_| Error::Crowded)?,
    };
    turn.map(HashingTurn).map_err(Error::internal)
}

pub async fn hash(password: &str) -> Result<String> {
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Error::Invalid(format!(
            "A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."
        )));
    }
    let password = password.to_owned();
    let hashing = move || Argon2::default().hash_password(password.as_bytes());
    let hash = in_turn(turn(true).await?, hashing).await?;
    Ok(hash.map_err(Error::internal)?.to_string())
}

/// Takes as long without a stored hash as with one, so timing does not reveal which names exist.
pub async fn verify(turn: HashingTurn, password: &str, stored: Option<String>) -> Result<bool> {
    let password = password.as_bytes().to_owned();
    in_turn(turn, move || match stored.and_then(|stored| PasswordHash::new(&stored).ok()) {
        Some(stored) => Argon2::default().verify_password(&password, &stored).is_ok(),
        None => {
            std::hint::black_box(Argon2::default().hash_password(&password).is_ok());
            false
        }
    })
    .await
}

async fn in_turn<T: Send + 'static>(
    HashingTurn(turn): HashingTurn,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    off_thread(move || {
        let _turn = turn;
        work()
    })
    .await
}
