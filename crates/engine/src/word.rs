/// Defines an enum whose variants are stored, exported and parsed as fixed words.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(word: &str) -> crate::Result<Self> {
                Self::ALL.iter().copied().find(|known| known.word() == word).ok_or_else(|| {
                    crate::Error::Invalid(format!("`{word}` is not one of: {}.", [$($word),+].join(", ")))
                })
            }
        }

        impl From<$name> for crate::db::Value {
            fn from(value: $name) -> Self {
                value.word().into()
            }
        }
    };
}
