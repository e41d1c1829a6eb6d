//! A row of the table: how surprising the last letter of a run is in each language, a byte for each.

/// ISO 639-1 codes, in the order of a row's bytes.
pub const LANGUAGES: [&str; 7] = ["en", "pl", "pt", "es", "de", "fr", "it"];
/// A byte is minus the natural logarithm of a probability, times this.
pub const STEPS_PER_NAT: f64 = 12.0;

/// The first letter of `run`, its first two, and so on.
pub fn beginnings(run: &str) -> impl DoubleEndedIterator<Item = &str> {
    run.char_indices().map(|(place, letter)| &run[..place + letter.len_utf8()])
}
