//! Which past runs become cases, and the sets that keep such a choice.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Client, Error, RunId, json::clean_text, sandbox::LOWEST_PRIORITY};

use crate::request::Request;

const USUAL_CASES: u32 = 50;
const MOST_CASES: u32 = 1000;
const LONGEST_NAME: usize = 100;

/// A run that was asked for and cannot be a case.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    /// The run.
    pub run: RunId,
    /// Why not.
    pub reason: String,
}

/// The runs that `request` asks for and that can be replayed, the newest first, and those that cannot.
pub(crate) async fn choose(client: &Client, request: &Request) -> Result<(Vec<RunId>, Vec<Skipped>), Error> {
    let query = sqlx::query_as(
        "SELECT wanted, CASE WHEN r.id IS NULL THEN 'it was pruned, or is no run of this workflow'
                             WHEN status <> 'succeeded' THEN 'it has not succeeded'
                             WHEN forked_from IS NOT NULL THEN 'it is a fork, whose first records are with another run'
                             WHEN cached_from IS NOT NULL THEN 'it took its result from the cache' END
         FROM (SELECT DISTINCT unnest($1::uuid[]) AS wanted) asked
         LEFT JOIN tidegate.runs r ON (r.id, r.tenant, r.workflow) = (wanted, $2, $3) AND priority >= $4 ORDER BY wanted DESC",
    );
    let query =
        query.bind(wanted(client, request).await?).bind(client.tenant()).bind(&request.workflow).bind(LOWEST_PRIORITY);
    let (found, mut runs, mut skipped): (Vec<(RunId, Option<String>)>, _, _) =
        (query.fetch_all(client.pool()).await?, Vec::new(), Vec::new());
    for (run, fault) in found {
        match fault {
            Some(reason) => skipped.push(Skipped { run, reason }),
            None => runs.push(run),
        }
    }
    Ok((runs, skipped))
}

async fn wanted(client: &Client, request: &Request) -> Result<Vec<RunId>, Error> {
    let Request { workflow, last, project, from, to, runs, set, .. } = request;
    let has_filter = last.is_some() || project.is_some() || from.is_some() || to.is_some();
    if [has_filter, !runs.is_empty(), set.is_some()].into_iter().filter(|is_given| *is_given).count() > 1 {
        return Err(Error::invalid("runs", "are chosen in two ways; give a filter, or `runs`, or `set`"));
    }
    if last.is_some_and(|last| !(1..=MOST_CASES).contains(&last)) || runs.len() > MOST_CASES as usize {
        return Err(Error::invalid(
            if runs.is_empty() { "last" } else { "runs" },
            format!("give from 1 to {MOST_CASES} runs"),
        ));
    }
    if !runs.is_empty() {
        return Ok(runs.clone());
    }
    if let Some(set) = set {
        let query = sqlx::query_as(
            "SELECT name, runs FROM tidegate.backtest_sets WHERE (tenant, workflow) = ($1, $2) ORDER BY name",
        );
        let mut sets: Vec<(String, Vec<RunId>)> =
            query.bind(client.tenant()).bind(workflow).fetch_all(client.pool()).await?;
        let names = Vec::from_iter(sets.iter().map(|(name, _)| name.as_str())).join(", ");
        let remedy =
            if sets.is_empty() { "keep one with `save_set`".to_owned() } else { format!("use one of: {names}") };
        sets.retain(|(name, _)| name == set);
        return sets
            .pop()
            .map(|(_, runs)| runs)
            .ok_or_else(|| Error::invalid("set", format!("`{workflow}` has no set {set:?}; {remedy}")));
    }
    let query = sqlx::query_scalar(
        "SELECT id FROM tidegate.runs WHERE (tenant, workflow, status) = ($1, $2, 'succeeded') AND priority >= $3
           AND ($4::text IS NULL OR project = $4) AND coalesce(created_at >= $5, true) AND coalesce(created_at < $6, true) ORDER BY id DESC LIMIT $7",
    );
    let query =
        query.bind(client.tenant()).bind(workflow).bind(LOWEST_PRIORITY).bind(project.as_deref().map(clean_text));
    Ok(query.bind(from).bind(to).bind(i64::from(last.unwrap_or(USUAL_CASES))).fetch_all(client.pool()).await?)
}

pub(crate) fn check_name(set: &str) -> Result<(), Error> {
    if set.trim().is_empty() || set.len() > LONGEST_NAME || set.contains(char::is_control) {
        return Err(Error::invalid("save_set", format!("give a name of 1 to {LONGEST_NAME} bytes, on one line")));
    }
    Ok(())
}

pub(crate) async fn save(client: &Client, workflow: &str, set: &str, runs: &[RunId]) -> Result<(), Error> {
    let query = sqlx::query(
        "INSERT INTO tidegate.backtest_sets VALUES ($1, $2, $3, $4) ON CONFLICT (tenant, workflow, name) DO UPDATE SET runs = $4",
    );
    query.bind(client.tenant()).bind(workflow).bind(set).bind(runs).execute(client.pool()).await?;
    Ok(())
}
