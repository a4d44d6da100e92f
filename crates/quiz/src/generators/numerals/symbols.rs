//! What morphemes and operators are replaced by.

use serde::Deserialize;

use crate::Random;

/// Each is one token in both of OpenAI's vocabularies `cl100k_base` and `o200k_base`, and no English word.
const SYLLABLES: &str = "bab bak baz beb bef bek bel buf dal dap deg dek dep dez dif dob duk dup dur faf fav fid geb gis gom \
    kad kal kap kar kas kes kir kol kom kor kos kov kul kur lav lek lem lep lev lig liv lov lut maf mak mal mek mez mov moz mun \
    nak nav nek nen nes nez nid nim nin nof nop pek pez pir ral rar rek rer rez rif rik ril rir rit riv riz rog rok rop rov roz \
    ruk rup ruz sav seg sek tek tep tid tok tol vak vel vez vig vik vil vit vod vor zan zar zas zek zel zem zer zet zik zin zos zug";
/// Without those that look like digits, or like the sign for times.
const LETTERS: &str = "A B C D E F G H J K L M N P Q R S T U V W Y Z";
/// Without those that have a usual meaning in arithmetic.
const GREEK: &str = "α β γ ζ η θ κ λ ξ ρ τ φ ψ ω";

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Variables {
    Letters,
    Nonsense,
}

/// Different symbols, in random order. All three kinds are drawn, so that conditions with one seed share them.
pub struct Symbols {
    pub letters: Vec<String>,
    pub greek: Vec<String>,
    /// Two syllables each, and no syllable twice.
    pub words: Vec<String>,
}

impl Symbols {
    pub fn draw(random: &mut Random) -> Self {
        let [letters, greek, syllables] = [LETTERS, GREEK, SYLLABLES].map(|list| {
            let mut symbols: Vec<String> = list.split_whitespace().map(str::to_owned).collect();
            random.shuffle(&mut symbols);
            symbols
        });
        Self { letters, greek, words: syllables.chunks_exact(2).map(<[String]>::concat).collect() }
    }

    pub fn variables(&self, kind: Variables) -> &[String] {
        match kind {
            Variables::Letters => &self.letters,
            Variables::Nonsense => &self.words,
        }
    }
}
