//! The names that users and their configs know.

/// The workflow's name.
pub const NAME: &str = "digest";
/// The name of the workflow that gives the address of an Atom feed.
pub const FEED_NAME: &str = "digest_feed";
/// The collection that holds every item that was ever summarised.
pub const NEWS: &str = "news";
/// The role of the model that summarises.
pub const SUMMARY_ROLE: &str = "summary";
