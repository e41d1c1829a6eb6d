//! What reviewers made of a workflow's proposals, in sum and one by one.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc, Weekday};
use futures::TryStreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_engine::{
    Client, Error, GateId, RunId,
    json::{clean_text, optional_time},
    sandbox::LOWEST_PRIORITY,
};

use crate::{
    distance::distance,
    reading::{Review, Verdict},
};

const USUAL_VISITS: u32 = 2000;
const MOST_VISITS: u32 = 20_000;

/// Selects the schema of the decision at the gate `g` of the run `r`.
macro_rules! decision_schema {
    () => {
        "coalesce(g.decision_schema, tidegate.decision_schema(r.workflow, r.version, g.name), 'null')"
    };
}
pub(crate) use decision_schema;

/// Whether a person decided the gate `g`.
macro_rules! is_by_a_person {
    () => {
        "(g.status = 'decided' AND g.decided_by NOT LIKE 'automatic (%')"
    };
}
pub(crate) use is_by_a_person;

/// A visit's calls are those since the gate before. A fork's copies of its original's gates are left out.
const VISITS: &str = concat!(
    "SELECT g.id, g.name AS gate, r.id AS run, r.version, g.payload, g.decision, g.decided_by, g.closed_at AS decided_at,
            extract(epoch FROM g.closed_at - g.opened_at)::float8 AS seconds, calls.*, ",
    is_by_a_person!(),
    " AS is_by_a_person, ",
    decision_schema!(),
    " AS schema,
            (SELECT coalesce(json_object_agg(p.key, p.value -> 'hash'), '{}') FROM tidegate.once_results o, json_each(CASE WHEN o.key LIKE 'prompts:%' THEN o.value END) p
             WHERE (o.run_id, o.step_id) = (r.id, 0)) AS pinned
     FROM (SELECT g.id, r.id AS run_id FROM tidegate.runs r JOIN tidegate.gates g ON g.run_id = r.id
           WHERE (r.tenant, r.workflow) = ($1, $2) AND r.priority >= $3 AND g.decision IS NOT NULL AND g.name <> 'over_budget'
             AND g.opened_at >= r.created_at AND coalesce(g.name = $4, true) AND coalesce(g.closed_at >= $5, true) AND coalesce(g.closed_at < $6, true)
           ORDER BY r.id DESC, g.id DESC LIMIT $7) chosen
     JOIN tidegate.gates g USING (id) JOIN tidegate.runs r ON r.id = chosen.run_id, LATERAL (
         SELECT coalesce(array_agg(DISTINCT service) FILTER (WHERE output_tokens > 0), '{}') AS models,
                coalesce(json_agg(detail -> 'prompts'), '[]') AS used,
                CASE WHEN count(cost_usd) = count(*) THEN coalesce(sum(cost_usd), 0)::float8
                    / (SELECT count(*) FROM tidegate.gates WHERE (run_id, step_id) = (r.id, g.step_id)) END AS cost_usd
         FROM tidegate.usage u WHERE u.run_id = r.id AND u.step_id <= g.step_id
           AND u.step_id > (SELECT coalesce(max(step_id), 0) FROM tidegate.gates WHERE run_id = r.id AND step_id < g.step_id)) calls
     ORDER BY r.id DESC, g.id DESC"
);

/// Which decisions to read. As a query string, it is that of `GET /v1/workflows/{name}/reviews`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewFilter {
    /// Only those at this gate.
    pub gate: Option<String>,
    /// Only those taken at or after this.
    #[serde(deserialize_with = "optional_time")]
    pub from: Option<DateTime<Utc>>,
    /// Only those taken before this.
    #[serde(deserialize_with = "optional_time")]
    pub to: Option<DateTime<Utc>>,
    /// How many, from the newest run back; 2,000 by default.
    pub limit: Option<u32>,
}

/// One proposal, and what a person made of it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Pair {
    /// The run.
    pub run: RunId,
    /// The workflow's version.
    pub version: i32,
    /// The gate's name.
    pub gate: String,
    /// The visit.
    pub gate_id: GateId,
    /// What the reviewer made of it.
    pub verdict: Verdict,
    /// What was proposed.
    pub proposal: String,
    /// What the reviewer accepted, or wrote in refusing.
    #[serde(rename = "final")]
    pub ended_on: Option<String>,
    /// What they said.
    pub note: Option<String>,
    /// The decision as it was given.
    pub decision: Value,
    /// Who they were.
    pub decided_by: String,
    /// When.
    pub decided_at: DateTime<Utc>,
    /// The models that were asked since the gate before.
    pub models: Vec<String>,
    /// The hash of each prompt that they were asked with.
    pub prompts: BTreeMap<String, String>,
}

#[derive(tidegate_derive::FromRow)]
struct Visit {
    id: GateId,
    gate: String,
    run: RunId,
    version: i32,
    payload: Value,
    schema: Value,
    decision: Value,
    decided_by: String,
    decided_at: DateTime<Utc>,
    seconds: f64,
    is_by_a_person: bool,
    models: Vec<String>,
    /// For each call, its prompts or null.
    used: Value,
    #[sqlx(json)]
    pinned: BTreeMap<String, String>,
    cost_usd: Option<f64>,
}

impl Visit {
    fn review(&self) -> Review {
        Review::of(&self.payload, &self.schema, &self.decision)
    }

    fn prompts(&self) -> BTreeMap<String, String> {
        let used = self.used.as_array().into_iter().flatten().filter_map(Value::as_array).flatten();
        used.filter_map(|prompt| Some((prompt["name"].as_str()?.to_owned(), prompt["hash"].as_str()?.to_owned())))
            .collect()
    }
}

/// Gives each visit to `take`, so that the texts need not all be held. Returns whether there are more than the limit.
async fn read(
    client: &Client,
    workflow: &str,
    filter: &ReviewFilter,
    mut take: impl FnMut(Visit),
) -> Result<bool, Error> {
    let limit = filter.limit.unwrap_or(USUAL_VISITS);
    if !(1..=MOST_VISITS).contains(&limit) {
        return Err(Error::invalid("limit", format!("must be from 1 to {MOST_VISITS}")));
    }
    client.manifest(workflow, None).await?;
    let query = sqlx::query_as(VISITS).bind(client.tenant()).bind(workflow).bind(LOWEST_PRIORITY);
    let query =
        query.bind(filter.gate.as_deref().map(clean_text)).bind(filter.from).bind(filter.to).bind(i64::from(limit) + 1);
    let (mut visits, mut count) = (query.fetch(client.pool()), 0);
    while let Some(visit) = visits.try_next().await? {
        count += 1;
        if count <= limit {
            take(visit);
        }
    }
    Ok(count > limit)
}

/// Each proposal that a person decided, from the newest run back; and whether there are more than the limit.
pub async fn pairs(client: &Client, workflow: &str, filter: &ReviewFilter) -> Result<(Vec<Pair>, bool), Error> {
    let mut pairs = Vec::new();
    let take = |visit: Visit| {
        if visit.is_by_a_person {
            let (review, prompts) = (visit.review(), visit.prompts());
            let ended_on = review.accepted().map(str::to_owned).or(review.edited);
            let Visit { run, version, gate, id: gate_id, decision, decided_by, decided_at, models, .. } = visit;
            let Review { verdict, proposal, note, .. } = review;
            pairs.push(Pair {
                run,
                version,
                gate,
                gate_id,
                verdict,
                proposal,
                ended_on,
                note,
                decision,
                decided_by,
                decided_at,
                models,
                prompts,
            });
        }
    };
    let has_more = read(client, workflow, filter, take).await?;
    Ok((pairs, has_more))
}

/// What reviewers made of a workflow's proposals.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reviews {
    /// The workflow.
    pub workflow: String,
    /// Each gate at which a person has decided.
    pub gates: Vec<GateReviews>,
    /// Decisions by `--yes` or a deadline, which count in no share.
    pub automatic: usize,
    /// Whether older decisions were left out by the limit.
    pub has_more: bool,
}

/// The decisions at one gate.
#[derive(Debug, Serialize, JsonSchema)]
pub struct GateReviews {
    /// The gate.
    pub gate: String,
    /// All of them.
    pub all: Shares,
    /// By the workflow's version, the hashes of the prompts that had several, and the models. The latest comes first.
    pub by_version: Vec<Shares>,
    /// By the Monday of their week, in UTC.
    pub by_week: Vec<Shares>,
}

/// Some decisions, counted.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Shares {
    /// What they have in common.
    pub key: String,
    /// How many they are.
    pub decisions: usize,
    /// Accepted as they were.
    pub accepted: usize,
    /// Accepted with changes.
    pub edited: usize,
    /// Sent back, or given up.
    pub refused: usize,
    /// None of these.
    pub other: usize,
    /// Of those that were edited, the median share of the words that changed.
    pub words_changed: Option<f64>,
    /// The median time to a decision.
    pub seconds_to_decide: Option<f64>,
    /// The cost of all these proposals, over the number that were accepted or edited. Null if none was, or a price is unknown.
    pub cost_per_accepted_usd: Option<f64>,
}

struct Decided {
    verdict: Verdict,
    words_changed: Option<f64>,
    /// Less its texts.
    visit: Visit,
}

fn median(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_by(f64::total_cmp);
    Some(numbers.get(numbers.len() / 2)?.midpoint(numbers[(numbers.len() - 1) / 2]))
}

impl Shares {
    fn of(key: String, group: &[&Decided]) -> Self {
        let [accepted, edited, refused, other] = [Verdict::Accepted, Verdict::Edited, Verdict::Refused, Verdict::Other]
            .map(|verdict| group.iter().filter(|decided| decided.verdict == verdict).count());
        let cost: Option<f64> = group.iter().map(|decided| decided.visit.cost_usd).sum();
        Self {
            key,
            decisions: group.len(),
            accepted,
            edited,
            refused,
            other,
            words_changed: median(group.iter().filter_map(|decided| decided.words_changed)),
            seconds_to_decide: median(group.iter().map(|decided| decided.visit.seconds)),
            cost_per_accepted_usd: cost.filter(|_| accepted + edited > 0).map(|cost| cost / (accepted + edited) as f64),
        }
    }

    /// The groups, by their latest decision.
    fn by(all: &[&Decided], key: impl Fn(&Visit) -> String) -> Vec<Self> {
        let mut groups: BTreeMap<String, Vec<&Decided>> = BTreeMap::new();
        all.iter().for_each(|decided| groups.entry(key(&decided.visit)).or_default().push(decided));
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.iter().map(|decided| decided.visit.decided_at).max()));
        groups.into_iter().map(|(key, group)| Self::of(key, &group)).collect()
    }
}

fn of_gate((gate, decided): (String, Vec<Decided>)) -> GateReviews {
    // A visit goes by its run's prompts, whichever it used, so that one which needed no mending is of the same version.
    let used = BTreeSet::from_iter(decided.iter().flat_map(|decided| decided.visit.prompts().into_keys()));
    let varies = |name: &&String| {
        BTreeSet::from_iter(decided.iter().filter_map(|decided| decided.visit.pinned.get(*name))).len() > 1
    };
    let varying = Vec::from_iter(used.iter().filter(varies));
    let version = |visit: &Visit| {
        let prompts = varying.iter().filter_map(|name| Some(format!("{name}@{:.8}", visit.pinned.get(*name)?)));
        Vec::from_iter([format!("v{}", visit.version)].into_iter().chain(prompts).chain(visit.models.clone()))
            .join(", ")
    };
    let all = Vec::from_iter(&decided);
    GateReviews {
        all: Shares::of("all".to_owned(), &all),
        by_version: Shares::by(&all, version),
        by_week: Shares::by(&all, |visit| visit.decided_at.date_naive().week(Weekday::Mon).first_day().to_string()),
        gate,
    }
}

/// The decisions at `workflow`'s gates, in sum.
pub async fn reviews(client: &Client, workflow: &str, filter: &ReviewFilter) -> Result<Reviews, Error> {
    let (mut gates, mut automatic) = (BTreeMap::<String, Vec<Decided>>::new(), 0);
    let take = |visit: Visit| {
        if !visit.is_by_a_person {
            automatic += 1;
            return;
        }
        let Review { verdict, proposal, edited, .. } = visit.review();
        let words_changed = edited.filter(|_| verdict == Verdict::Edited).map(|edited| distance(&proposal, &edited));
        let visit = Visit { payload: Value::Null, schema: Value::Null, decision: Value::Null, ..visit };
        gates.entry(visit.gate.clone()).or_default().push(Decided { verdict, words_changed, visit });
    };
    let has_more = read(client, workflow, filter, take).await?;
    Ok(Reviews { workflow: workflow.to_owned(), gates: gates.into_iter().map(of_gate).collect(), automatic, has_more })
}
