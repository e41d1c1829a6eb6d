//! The names that users and their configs know.

/// The workflow's name.
pub const NAME: &str = "validate";
/// The name of the workflow that starts a run for each page of a sitemap.
pub const SITE_NAME: &str = "validate_site";
/// The collection that pages' claims are checked against.
pub const MEDICAL: &str = "medical";
/// The role of the model that the checkers ask.
pub const CHECKER_ROLE: &str = "checker";
/// The role of the model that recommends.
pub const JUDGE_ROLE: &str = "judge";
