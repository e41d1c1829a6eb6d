//! All that can be known and refused before anything is spent.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tidegate_engine::{
    Client, Error, Graph, NodeKind, RunId, closest,
    runs::Submitted,
    sandbox::{BACKTEST, EVERY_NODE, SandboxTerms},
    spend::Budget,
};

use crate::{
    gateway::Gateway,
    request::{Change, Request},
    selecting::{self, Skipped},
};

/// What a judge writes, and is told beside the texts.
const TOKENS_OF_A_JUDGEMENT: u32 = 200;

pub(crate) const NEEDS_A_JUDGE: &str = "Distance cannot rate a text that is only worded anew, or one that no person accepted. \
To have those rated, name a model as the judge (on the command line, `--judge MODEL`).";

/// What a backtest will do. It is the input of the backtest's run.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// The workflow.
    pub workflow: String,
    /// The version that the cases run in.
    pub version: i32,
    /// The runs that are played again.
    pub cases: Vec<RunId>,
    /// Those that were asked for and cannot be.
    pub skipped: Vec<Skipped>,
    /// What is tried. `version` is set if any case is of another.
    pub change: Change,
    /// The nodes that the user calls safe, and that run in every case.
    pub safe: Vec<String>,
    /// The nodes that the change touches.
    pub affected: Vec<String>,
    /// The workflows that are known to be safe as a whole.
    pub trusted: Vec<String>,
    /// The model that judges.
    pub judge: Option<String>,
    /// What it may spend.
    pub budget: Option<Budget>,
    /// What it would spend if each model call from the first one touched were made again, at its old length.
    pub estimate: Estimate,
    /// What the user should know before it starts.
    pub warnings: Vec<String>,
}

/// Calls that a backtest may make.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Estimate {
    /// How many.
    pub calls: usize,
    /// Sent and received.
    pub tokens: u64,
    /// Null if a price is unknown.
    pub usd: Option<f64>,
}

/// A model's answer in a past run or its descendants.
#[derive(tidegate_derive::FromRow)]
struct PastCall {
    case: RunId,
    node: String,
    service: String,
    input_tokens: i32,
    output_tokens: i32,
    cost_usd: Option<f64>,
    /// Each as `name@hash`.
    prompts: Vec<String>,
    has_record: bool,
}

/// The runs `$1` and their descendants, each with the one of `$1` that it belongs to.
macro_rules! family {
    () => {
        "WITH family AS (SELECT id, top FROM unnest($1::uuid[]) top, tidegate.tree(top) id) "
    };
}
pub(crate) use family;

const PAST_CALLS: &str = concat!(
    family!(),
    r#"SELECT top AS "case", node, service, least(input_tokens, 1e9)::int AS input_tokens, least(output_tokens, 1e9)::int AS output_tokens, cost_usd::float8,
              ARRAY(SELECT concat(p ->> 'name', '@', p ->> 'hash') FROM json_array_elements(
                  CASE WHEN json_typeof(detail -> 'prompts') = 'array' THEN detail -> 'prompts' END) p) AS prompts,
              EXISTS (SELECT FROM tidegate.once_results o WHERE (o.run_id, o.step_id) = (u.run_id, u.step_id)) AS has_record
       FROM family JOIN tidegate.usage u ON u.run_id = family.id
       WHERE (output_tokens > 0 OR detail -> 'answer' IS NOT NULL) AND detail -> 'error' IS NULL ORDER BY top, u.id"#
);

/// Checks `request`, chooses its cases and estimates its cost. It spends nothing, and stores nothing but a set to be saved.
#[tidegate_engine::compiled_once]
pub async fn plan(client: &Client, gateway: &dyn Gateway, request: &Request) -> Result<Plan, Error> {
    let (workflow, safe, trusted) = (&request.workflow, &request.safe, gateway.trusted());
    if workflow == BACKTEST {
        return Err(Error::invalid("workflow", "is that of backtests themselves; name one of your own"));
    }
    request.save_set.iter().try_for_each(|name| selecting::check_name(name))?;
    let graph = client.manifest(workflow, request.change.version).await?;
    check_models(gateway, &graph, request).await?;
    check_safe(client, &graph, safe).await?;
    let (mut cases, mut skipped) = selecting::choose(client, request).await?;
    require_some(workflow, &cases, &skipped)?;

    let (mut change, mut warnings) = (request.change.clone(), Vec::new());
    let pinned = pinned_prompts(client, &cases).await?;
    change.prompts = named_prompts(&pinned, change.prompts, &mut warnings)?;
    let hash = |(name, source): (&String, &String)| match gateway.prompt_hash(name, source) {
        Ok(hash) => Ok((name.clone(), hash)),
        Err(fault) => Err(Error::invalid("change.prompts", fault)),
    };
    let hashes: BTreeMap<String, String> = change.prompts.iter().map(hash).collect::<Result<_, _>>()?;
    let of_another_version =
        sqlx::query_scalar("SELECT EXISTS (SELECT FROM tidegate.runs WHERE id = ANY($1) AND version <> $2)");
    change.version = of_another_version
        .bind(&cases)
        .bind(graph.version)
        .fetch_one(client.pool())
        .await
        .map(|differs: bool| differs.then_some(graph.version))?;

    let mut calls: Vec<PastCall> = sqlx::query_as(PAST_CALLS).bind(&cases).fetch_all(client.pool()).await?;
    // The code of a workflow that we cannot see into may have changed anywhere.
    let is_unknown = !trusted.contains(workflow) && safe.is_empty();
    let has_changed = |prompt: &String| {
        prompt.rsplit_once('@').is_some_and(|(name, old)| hashes.get(name).is_some_and(|new| new != old))
    };
    let is_touched = |call: &PastCall| {
        is_unknown || !change.models.is_empty() || change.version.is_some() || call.prompts.iter().any(has_changed)
    };
    let mut affected = BTreeSet::from_iter(calls.iter().filter(|call| is_touched(call)).map(|call| call.node.clone()));
    if change.version.is_some() && trusted.contains(workflow) {
        affected.extend(nodes_from_the_first_call(client, &cases, false).await?);
    }
    let untried = Vec::from_iter(
        pinned
            .iter()
            .filter(|prompt| has_changed(prompt))
            .filter(|old| !calls.iter().any(|call| call.prompts.contains(old))),
    );
    let untried =
        Vec::from_iter(BTreeSet::from_iter(untried.iter().filter_map(|prompt| Some(prompt.rsplit_once('@')?.0))))
            .join(", ");
    if affected.is_empty() && (!untried.is_empty() || !change.models.is_empty()) {
        let what = if untried.is_empty() { "a model" } else { &untried };
        return Err(Error::invalid(
            "runs",
            format!("no call of these used {what}, so they cannot show the change; choose others"),
        ));
    }
    warnings.extend((!untried.is_empty()).then(|| format!("Some of these runs made no call with {untried}.")));

    let terms = SandboxTerms { safe: safe.clone(), affected: Vec::from_iter(affected), ..SandboxTerms::default() };
    let lacking = BTreeSet::from_iter(
        calls.iter().filter(|call| !call.has_record && terms.wants_played(&call.node)).map(|call| call.case),
    );
    let reason =
        "its answers were not kept: `models.log_messages` was off, or it ran before records outlived their steps";
    skipped.extend(lacking.iter().map(|run| Skipped { run: *run, reason: reason.to_owned() }));
    cases.retain(|run| !lacking.contains(run));
    require_some(workflow, &cases, &skipped)?;

    if is_unknown {
        let nodes = nodes_from_the_first_call(client, &cases, true).await?.join(",").replace('+', ",");
        warnings.push(format!(
            "A node of `{workflow}` may have effects that Tidegate cannot see, so none will run. Name those that have none as `safe` (on the command line, perhaps `--safe {}`).",
            if nodes.is_empty() { "NODE" } else { &nodes }
        ));
    } else if !trusted.contains(workflow) {
        let copied =
            BTreeSet::from_iter(calls.iter().filter(|call| !terms.wants_played(&call.node)).map(|call| &call.node));
        warnings.extend(copied.iter().map(|node| {
            format!("`{node}` asks a model and is not named as safe, so a change to its code will not show.")
        }));
    }

    let mut begun = BTreeSet::new();
    calls.retain(|call| {
        begun.extend((!is_unknown && terms.wants_played(&call.node)).then_some(call.case));
        begun.contains(&call.case) && !lacking.contains(&call.case)
    });
    let estimate = estimate(gateway, request, &calls, judged_sizes(client, request, &cases).await?)?;
    if request.judge.is_none() && estimate.calls > 0 && !(change.prompts.is_empty() && change.models.is_empty()) {
        warnings.push(NEEDS_A_JUDGE.to_owned());
    }
    if let Some(name) = &request.save_set {
        selecting::save(client, workflow, name, &cases).await?;
    }
    let (SandboxTerms { safe, affected, .. }, judge, budget) = (terms, request.judge.clone(), request.budget);
    Ok(Plan {
        workflow: graph.name,
        version: graph.version,
        cases,
        skipped,
        change,
        safe,
        affected,
        trusted,
        judge,
        budget,
        estimate,
        warnings,
    })
}

impl Plan {
    /// Starts the backtest. Unless it is `for_workers`, only a worker for that one run takes its steps.
    pub async fn start(
        &self,
        client: &Client,
        idempotency_key: Option<String>,
        for_workers: bool,
    ) -> Result<Submitted, Error> {
        let Self { change, estimate, .. } = self;
        if self.budget.is_none()
            && (!change.prompts.is_empty() || !change.models.is_empty() || self.judge.is_some())
            && estimate.calls > 0
        {
            let cost = estimate.usd.map_or(format!("{} tokens", estimate.tokens), |usd| format!("${usd:.2}"));
            let fault = format!(
                "this change needs paid calls, of about {cost}; give a budget (on the command line, `--budget-usd` or `--budget-tokens`)"
            );
            return Err(Error::invalid("budget", fault));
        }
        let Self { workflow, version, trusted, safe, affected, .. } = self.clone();
        let terms = SandboxTerms { workflow, version, trusted, safe, affected, change: json!(change) };
        let budget = self.budget.unwrap_or(Budget::new(None, Some(0)));
        client.start_sandbox(json!(self), &terms, budget, idempotency_key, !for_workers).await
    }
}

fn require_some(workflow: &str, cases: &[RunId], skipped: &[Skipped]) -> Result<(), Error> {
    let fault = match skipped.first() {
        _ if !cases.is_empty() => return Ok(()),
        None => {
            format!("no run of `{workflow}` that has succeeded matches; widen the filter, or finish some runs first")
        }
        Some(Skipped { run, reason }) => {
            format!("none of the {} can be played again; choose others. Of {run}, {reason}", skipped.len())
        }
    };
    Err(Error::invalid("runs", fault))
}

fn unknown<'a>(field: &str, kind: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
    let remedy = match closest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of: {}", Vec::from_iter(known).join(", ")),
    };
    Error::invalid(field, format!("there is no {kind} {name:?}; {remedy}"))
}

async fn check_models(gateway: &dyn Gateway, graph: &Graph, request: &Request) -> Result<(), Error> {
    let models = &request.change.models;
    if graph.dynamic && !models.is_empty() {
        let fault = format!(
            "`{}` makes its own model clients; change the model in its code, and name its nodes as `safe`",
            graph.name
        );
        return Err(Error::invalid("change.models", fault));
    }
    if let Some(roles) = gateway.roles(&graph.name)
        && let Some(role) = models.keys().find(|role| *role != "*" && !roles.contains(role))
    {
        return Err(unknown("change.models", "role", role, roles.iter().map(String::as_str)));
    }
    let chains = Vec::from_iter(
        models
            .values()
            .map(|chain| ("change.models", chain))
            .chain(request.judge.as_ref().map(|chain| ("judge", chain))),
    );
    for (field, chain) in chains {
        gateway.check_model(chain).await.map_err(|fault| Error::invalid(field, fault))?;
    }
    Ok(())
}

async fn check_safe(client: &Client, graph: &Graph, safe: &[String]) -> Result<(), Error> {
    let (mut nodes, mut seen, mut place) = (graph.nodes.clone(), BTreeSet::from([graph.name.clone()]), 0);
    while let Some(node) = nodes.get(place) {
        if let Some(child) = node.workflow.clone().filter(|child| seen.insert(child.clone())) {
            nodes.extend(client.manifest(&child, None).await?.nodes);
        }
        place += 1;
    }
    let names =
        nodes.iter().filter(|node| node.kind != NodeKind::Child).map(|node| node.name.as_str()).chain([EVERY_NODE]);
    match safe.iter().find(|node| !names.clone().any(|name| name == *node)) {
        Some(node) => Err(unknown("safe", "node", node, names)),
        None => Ok(()),
    }
}

/// Each version of a prompt that the runs kept to, as `name@hash`.
async fn pinned_prompts(client: &Client, runs: &[RunId]) -> Result<Vec<String>, Error> {
    let query = sqlx::query_scalar(concat!(
        family!(),
        "SELECT DISTINCT concat(p.key, '@', p.value ->> 'hash') FROM family JOIN tidegate.once_results o ON (o.run_id, o.step_id) = (family.id, 0),
         json_each(CASE WHEN o.key LIKE 'prompts:%' THEN o.value END) p"
    ));
    Ok(query.bind(runs).fetch_all(client.pool()).await?)
}

/// `given` under the whole names of the `pinned` prompts. A folder may hold those of other workflows too.
fn named_prompts(
    pinned: &[String],
    given: BTreeMap<String, String>,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, String>, Error> {
    let known = BTreeSet::from_iter(pinned.iter().filter_map(|prompt| Some(prompt.rsplit_once('@')?.0.to_owned())));
    let (mut named, count) = (BTreeMap::new(), given.len());
    if known.is_empty() && count > 0 {
        return Err(Error::invalid(
            "change.prompts",
            "these runs used no template; change the prompt in the code, and name its nodes as `safe`",
        ));
    }
    for (place, (name, source)) in (1..).zip(given) {
        let is_foreign = name
            .split_once('/')
            .is_some_and(|(set, _)| !known.iter().any(|known| known.starts_with(&format!("{set}/"))));
        match known.iter().find(|known| **known == name || known.ends_with(&format!("/{name}"))) {
            Some(_) if source.trim().is_empty() => {
                return Err(Error::invalid("change.prompts", format!("`{name}` is empty; give its template")));
            }
            Some(whole) => drop(named.insert(whole.clone(), source)),
            None if is_foreign && (place < count || !named.is_empty()) => {
                warnings.push(format!("`{name}` is no prompt of these runs, and is left out."))
            }
            None => return Err(unknown("change.prompts", "prompt", &name, known.iter().map(String::as_str))),
        }
    }
    Ok(named)
}

/// Those before it only read the world, which has moved on. Those after the last gate are the likeliest to act on it.
async fn nodes_from_the_first_call(
    client: &Client,
    runs: &[RunId],
    to_the_last_gate: bool,
) -> Result<Vec<String>, Error> {
    let query = sqlx::query_scalar(concat!(
        family!(),
        ", calls AS (SELECT run_id, min(step_id) AS first, max(step_id) AS last FROM family JOIN tidegate.usage ON run_id = family.id
                     WHERE output_tokens > 0 GROUP BY run_id)
         SELECT node FROM calls JOIN tidegate.steps USING (run_id) WHERE step_id >= first AND kind <> 'child'
           AND (NOT $2 OR step_id <= greatest(last, (SELECT max(step_id) FROM tidegate.gates WHERE run_id = calls.run_id)))
         GROUP BY node ORDER BY min(step_id), node"
    ));
    Ok(query.bind(runs).bind(to_the_last_gate).fetch_all(client.pool()).await?)
}

/// The bytes of each payload and output that a judge may be shown.
async fn judged_sizes(client: &Client, request: &Request, runs: &[RunId]) -> Result<Vec<i32>, Error> {
    let query = sqlx::query_scalar(concat!(
        family!(),
        "SELECT octet_length(payload::text) FROM family JOIN tidegate.gates g ON g.run_id = family.id WHERE $2 AND step_id > 0
         UNION ALL SELECT coalesce(octet_length(output::text), 0) FROM tidegate.runs WHERE id = ANY($1) AND $2"
    ));
    Ok(query.bind(runs).bind(request.judge.is_some()).fetch_all(client.pool()).await?)
}

/// Refuses a model with no price under a budget in money. The ledger knows no roles, so a call counts at the dearest model that it may go to.
fn estimate(
    gateway: &dyn Gateway,
    request: &Request,
    calls: &[PastCall],
    judged_sizes: Vec<i32>,
) -> Result<Estimate, Error> {
    let (models, mut prices, mut tokens) = (&request.change.models, Vec::<Vec<(&str, Option<f64>)>>::new(), 0);
    for call in calls {
        let (input, output) = (call.input_tokens.unsigned_abs(), call.output_tokens.unsigned_abs());
        let as_it_was = (!models.contains_key("*"))
            .then(|| (call.service.as_str(), gateway.cost(&call.service, input, output).or(call.cost_usd)));
        prices.push(
            models
                .values()
                .map(|chain| (chain.as_str(), gateway.cost(chain, input, output)))
                .chain(as_it_was)
                .collect(),
        );
        tokens += u64::from(input) + u64::from(output);
    }
    for (size, judge) in judged_sizes.into_iter().zip(request.judge.iter().cycle()) {
        // Two texts at four bytes a token, in both orders.
        let input = size.unsigned_abs() / 2 + TOKENS_OF_A_JUDGEMENT;
        prices.extend(vec![vec![(judge.as_str(), gateway.cost(judge, input, TOKENS_OF_A_JUDGEMENT))]; 2]);
        tokens += 2 * u64::from(input + TOKENS_OF_A_JUDGEMENT);
    }
    let unpriced = prices.iter().flatten().find(|(_, cost)| cost.is_none()).map(|(model, _)| *model);
    if let Some(model) = unpriced.filter(|_| request.budget.is_some_and(|budget| budget.usd.is_some())) {
        let fault = format!(
            "{model} has no known price, so a budget in money cannot hold it; give it one under `[models.known]`, or budget in tokens"
        );
        return Err(Error::invalid("budget", fault));
    }
    let dearest = |call: &Vec<(&str, Option<f64>)>| call.iter().filter_map(|(_, cost)| *cost).fold(0.0, f64::max);
    Ok(Estimate {
        calls: prices.len(),
        tokens,
        usd: unpriced.is_none().then(|| prices.iter().map(dearest).fold(0.0, |sum, cost| sum + cost)),
    })
}
