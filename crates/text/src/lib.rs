//! Input, prose, sentences and tokens, each with its place in the source.
