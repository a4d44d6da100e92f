use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// Seeded draws. They use ChaCha's raw stream alone, because `rand` may change how it samples
/// ranges, and a published seed must give the same items in every release.
pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// An independent seed for one purpose. It is below 2⁵³, so JSON readers keep it exact.
    pub fn derive(seed: u64, purpose: &str, index: u64) -> u64 {
        let digest = Sha256::new()
            .chain_update(seed.to_le_bytes())
            .chain_update(index.to_le_bytes())
            .chain_update(purpose)
            .finalize();
        digest.iter().take(8).fold(0, |value, &byte| value << 8 | u64::from(byte)) >> 11
    }

    /// A number from 0 up to, not including, `bound`. The bias is at most `bound` in 2⁶⁴.
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    pub fn between(&mut self, [low, high]: [u32; 2]) -> u64 {
        u64::from(low) + self.below(u64::from(high - low) + 1)
    }

    pub fn choose<'a, T>(&mut self, options: &'a [T]) -> Option<&'a T> {
        options.get(self.below(options.len() as u64) as usize)
    }

    pub fn shuffle<T>(&mut self, values: &mut [T]) {
        for last in (1..values.len()).rev() {
            values.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}
