//! The names that users and their configs know.

/// The workflow's name.
pub const NAME: &str = "study";
/// The collection that holds translations and cross-references.
pub const BIBLE: &str = "bible";
/// The roles, or tiers, that it asks for, the cheapest first.
pub const TIERS: [&str; 3] = [LITE, FLASH, TOP];

pub(crate) const LITE: &str = "lite";
pub(crate) const FLASH: &str = "flash";
pub(crate) const TOP: &str = "top";
