//! Clients count in UTF-16 units, and the checker in bytes.

/// How many bytes of `characters` fit in so many UTF-16 units.
pub(crate) fn bytes_within(characters: impl Iterator<Item = char>, mut units: usize) -> usize {
    let fits = |character: &char| units.checked_sub(character.len_utf16()).map(|left| units = left).is_some();
    characters.take_while(fits).map(char::len_utf8).sum()
}
