//! Every size limit.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{error::Error, json};

/// The most gates that one step opens. All of them are in the run's row.
pub(crate) const GATES_AT_ONCE: usize = 1000;

const MIB: usize = 1024 * 1024;

tokio::task_local! {
    /// The limit on branches, for the node that runs on this task.
    pub(crate) static BRANCHES: usize;
}

/// The most that Tidegate accepts. Past a limit, the refusal names it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// A run's input or a gate's decision, as JSON.
    pub input_bytes: usize,
    /// All that one step stores: changed state, payloads, results and artifacts.
    pub output_bytes: usize,
    /// The results of all branches of one fan-out, which its join holds at once.
    pub joined_bytes: usize,
    /// A fetched body, after decompression.
    pub fetched_bytes: usize,
    /// Branches in one fan-out.
    pub branches: usize,
    /// Steps of one run, branches not counted.
    pub steps: usize,
    /// How deep child runs may nest.
    pub child_depth: usize,
    /// Runs in one batch.
    pub batch: usize,
    /// Levels of nesting in any stored JSON.
    pub json_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            input_bytes: 4 * MIB,
            output_bytes: 16 * MIB,
            joined_bytes: 128 * MIB,
            fetched_bytes: 20 * MIB,
            branches: 100_000,
            steps: 10_000,
            child_depth: 20,
            batch: 10_000,
            json_depth: 100,
        }
    }
}

/// serde_json reads 128 levels, and stored values are read back inside a few levels of our own.
const READABLE_DEPTH: usize = 120;

impl Limits {
    /// Cleans and measures an input or a decision.
    pub(crate) fn admit_input(&self, what: &str, value: &mut Value) -> Result<(), Error> {
        let size = self.admit(what, value)?;
        within(what, size, self.input_bytes, "input_bytes")
    }

    pub(crate) fn admit_output_size(&self, what: &str, size: usize) -> Result<(), Error> {
        within(what, size, self.output_bytes, "output_bytes")
    }

    pub(crate) fn admit_joined_size(&self, size: usize) -> Result<(), Error> {
        within("the sum of the branches' results", size, self.joined_bytes, "joined_bytes")
    }

    pub(crate) fn json_levels(&self) -> usize {
        self.json_depth.min(READABLE_DEPTH)
    }

    /// The one boundary that JSON crosses into the database. Returns the value's size.
    pub(crate) fn admit(&self, what: &str, value: &mut Value) -> Result<usize, Error> {
        if !json::clean(value, self.json_levels()) {
            return Err(self.too_deep(what));
        }
        Ok(json::size(value))
    }

    /// The refusal that names the limit, if the parser gave up on `what` because of its depth.
    #[doc(hidden)]
    pub fn depth_refusal(&self, what: &str, error: &serde_json::Error) -> Option<Error> {
        error.to_string().starts_with("recursion limit").then(|| self.too_deep(what))
    }

    fn too_deep(&self, what: &str) -> Error {
        let levels = self.json_levels();
        Error::invalid(
            what,
            format!("is nested deeper than the limit of {levels} levels (`limits.json_depth`); flatten it"),
        )
    }
}

fn within(what: &str, size: usize, limit: usize, setting: &'static str) -> Result<(), Error> {
    if size > limit {
        return Err(Error::TooLarge { what: what.to_owned(), size, limit, setting });
    }
    Ok(())
}

/// Names and keys go into indexes, whose entries are limited in size.
pub(crate) fn check_label(field: &str, label: &str) -> Result<(), Error> {
    if label.trim().is_empty() || label.len() > 255 || label.contains(char::is_control) {
        return Err(Error::invalid(field, "must be 1 to 255 bytes of text, without control characters"));
    }
    Ok(())
}
