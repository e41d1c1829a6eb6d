//! The names that users and their configs know.

/// The workflow's name.
pub const NAME: &str = "research";
/// The name of the workflow that only judges claims.
pub const CLAIMS_NAME: &str = "check_claims";
/// The role of the model that plans the searches, the outline and the experiments.
pub const PLAN_ROLE: &str = "plan";
/// The role of the model that writes and corrects the report.
pub const REPORT_ROLE: &str = "report";
