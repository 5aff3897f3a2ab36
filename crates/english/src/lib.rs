//! The built-in English model: data only, compiled in and read in place.

/// Model files are read in place, so their bytes need the alignment that a mapped file has.
#[repr(C, align(64))]
struct Aligned<Bytes: ?Sized>(Bytes);

/// Declares a part of the model: a whole model file in `model/`.
macro_rules! part {
    ($(#[$doc:meta])* $name:ident, $file:literal) => {
        $(#[$doc])*
        pub static $name: &[u8] = {
            static BYTES: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!("../model/", $file)));
            &BYTES.0
        };
    };
}

part!(
    /// The tagger, the chunker and the name finder, with their word classes.
    TAGGERS,
    "taggers.sentval"
);
part!(
    /// Small models of technical, conversational and encyclopaedic text, under the section prefix `categories`.
    CATEGORIES,
    "categories.sentval"
);
part!(
    /// The parser, which reads the word classes of [`TAGGERS`].
    PARSER,
    "parser.sentval"
);
part!(
    /// The checker's lexicon.
    LEXICON,
    "lexicon.sentval"
);
part!(
    /// The word n-grams, under the section prefix `words`.
    WORDS,
    "words.sentval"
);
part!(
    /// The checker's network, patterns, trees and messages.
    JUDGE,
    "judge.sentval"
);
part!(
    /// The checker's encoder.
    ENCODER,
    "encoder.sentval"
);
part!(
    /// The chunked-off, entity–relation and expected-parse models, and every signal's percentiles.
    SIGNALS,
    "signals.sentval"
);

/// The whole model.
pub static ALL: &[&[u8]] = &[LEXICON, WORDS, JUDGE, ENCODER, SIGNALS, CATEGORIES, TAGGERS, PARSER];
