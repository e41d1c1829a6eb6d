//! One case against its original.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_engine::{
    Client, RunError, RunId, StepContext, StepResult,
    runs::RunStatus,
    sandbox::{NOT_SAFE, STOPPED},
};

use crate::{
    distance::{Piece, difference, distance, has_strayed},
    gateway::Gateway,
    judging::{Question, judge},
    planning::family,
    reading::{self, Review, Verdict, failed_checks},
    report::{CaseSummary, Rating},
    reviews::{decision_schema, is_by_a_person},
};

/// A smaller change in distance is a word or two in a hundred, and says nothing.
const MARGIN: f64 = 0.02;

#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub number: usize,
    pub original: RunId,
    pub run: RunId,
    pub judge: Option<String>,
    /// Whether a case in which no node ran shows anything.
    pub is_trusted: bool,
    pub affected: Vec<String>,
}

/// One case with its texts.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Case {
    /// Its figures.
    #[serde(flatten)]
    pub summary: CaseSummary,
    /// Each visit to a gate, in order, and then the output.
    pub comparisons: Vec<Comparison>,
}

/// An old proposal or output, and the new one.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// A gate's name, `output`, or `state before NODE` for a case that was stopped ahead of any gate.
    pub at: String,
    /// What a person made of the old one.
    pub verdict: Option<Verdict>,
    /// What they said.
    pub note: Option<String>,
    /// Null if the original did not come here.
    pub old: Option<String>,
    /// Null if the case did not.
    pub new: Option<String>,
    /// What the reviewer ended on at this gate, at this visit or a later one.
    #[serde(rename = "final")]
    pub ended_on: Option<String>,
    /// From the old to the final, from 0 to 1.
    pub old_distance: Option<f64>,
    /// From the new to the final.
    pub new_distance: Option<f64>,
    /// From the old to the new, if they differ.
    pub difference: Vec<Piece>,
    /// From the old to the final, if they differ.
    pub edits: Vec<Piece>,
    /// The workflow's checks that the old one failed, if it shows any.
    pub old_failed_checks: Option<Vec<String>>,
    /// Those that the new one fails.
    pub new_failed_checks: Option<Vec<String>>,
    /// The judge's rating.
    pub by_judge: Option<Rating>,
    /// Its reasons, or why it gave none.
    pub judge_says: Option<String>,
}

impl Comparison {
    fn new(
        at: &str,
        [old, new]: [Option<(String, &Value)>; 2],
        review: Option<&Review>,
        ended_on: Option<&str>,
    ) -> Self {
        let [old_failed_checks, new_failed_checks] = [&old, &new].map(|side| failed_checks(side.as_ref()?.1));
        let [old, new] = [old, new].map(|side| side.map(|(text, _)| text));
        let [old_distance, new_distance] = [&old, &new].map(|text| Some(distance(text.as_ref()?, ended_on?)));
        let from_the_old = |text: Option<&str>| {
            old.as_deref().zip(text).filter(|(old, text)| old != text).map(|(old, text)| difference(old, text))
        };
        Self {
            at: at.to_owned(),
            verdict: review.map(|review| review.verdict),
            note: review.and_then(|review| review.note.clone()),
            difference: from_the_old(new.as_deref()).unwrap_or_default(),
            edits: from_the_old(ended_on).unwrap_or_default(),
            old,
            new,
            ended_on: ended_on.map(str::to_owned),
            old_distance,
            new_distance,
            old_failed_checks,
            new_failed_checks,
            by_judge: None,
            judge_says: None,
        }
    }

    /// Whether the new one is other than the old.
    pub fn differs(&self) -> bool {
        self.old != self.new
    }

    /// `None` without a text of the reviewer's.
    fn by_distance(&self) -> Option<Rating> {
        let (old, new, ended_on) = (self.old.as_deref()?, self.new.as_deref()?, self.ended_on.as_deref()?);
        Some(match self.old_distance? - self.new_distance? {
            gain if gain > MARGIN => Rating::Better,
            gain if gain >= 0.0 => Rating::Same,
            gain if gain < -MARGIN && has_strayed(old, new, ended_on) => Rating::Worse,
            _ => Rating::Changed,
        })
    }
}

/// Each visit of the case's runs or of their originals, beside the same visit to that gate on the other side.
const VISITS: &str = concat!(
    family!(),
    ", pairs AS (SELECT run_id, original_run FROM family JOIN tidegate.replays ON (run_id, step_id) = (family.id, 0)),
     visits AS (
         SELECT pairs.run_id AS pair, r.id = pairs.run_id AS is_new, g.name, g.step_id, g.place, g.payload,
                row_number() OVER (PARTITION BY pairs.run_id, r.id, g.name ORDER BY g.step_id, g.place) AS visit, CASE WHEN ",
    is_by_a_person!(),
    " THEN g.decision END AS decision, ",
    decision_schema!(),
    " AS schema
         FROM pairs JOIN tidegate.runs r ON r.id IN (pairs.run_id, original_run) JOIN tidegate.gates g ON g.run_id = r.id
         WHERE g.name <> 'over_budget' AND g.status IN ('decided', 'expired'))
     SELECT pair, name, old.payload AS old, new.payload AS new, old.decision, coalesce(old.schema, new.schema) AS schema,
            coalesce(old.step_id, new.step_id) AS step, coalesce(old.place, new.place) AS place
     FROM (SELECT * FROM visits WHERE NOT is_new) old FULL JOIN (SELECT * FROM visits WHERE is_new) new USING (pair, name, visit)
     ORDER BY pair, step, place"
);

#[derive(tidegate_derive::FromRow)]
struct Visit {
    pair: RunId,
    name: String,
    old: Option<Value>,
    new: Option<Value>,
    decision: Option<Value>,
    schema: Value,
    step: i32,
    place: i32,
}

/// The old figures are those of the nodes that ran again.
const FIGURES: &str = concat!(
    family!(),
    ", played AS (
         SELECT DISTINCT p.run_id, p.original_run, s.node FROM family JOIN tidegate.replays p ON p.run_id = family.id AND is_played
         JOIN tidegate.steps s USING (run_id, step_id)
     ), sides AS (SELECT run_id, node, true AS is_new FROM played UNION SELECT original_run, node, false FROM played),
     calls AS (SELECT is_new, service, cost_usd FROM sides JOIN tidegate.usage USING (run_id, node)),
     times AS (SELECT is_new, extract(epoch FROM finished_at - started_at)::float8 AS seconds FROM sides JOIN tidegate.steps USING (run_id, node))
     SELECT ARRAY(SELECT DISTINCT node FROM played ORDER BY 1), ARRAY(SELECT DISTINCT service FROM calls WHERE is_new ORDER BY 1),
            (SELECT count(*) FROM calls WHERE is_new),
            (SELECT CASE WHEN count(cost_usd) = count(*) THEN coalesce(sum(cost_usd), 0)::float8 END FROM calls WHERE NOT is_new),
            (SELECT CASE WHEN count(cost_usd) = count(*) THEN coalesce(sum(cost_usd), 0)::float8 END FROM calls WHERE is_new),
            (SELECT coalesce(sum(seconds), 0) FROM times WHERE NOT is_new), (SELECT coalesce(sum(seconds), 0) FROM times WHERE is_new)"
);

/// The error of a call that no answer had begun for, and that no later one of its step made up for.
const UNANSWERED: &str = concat!(
    family!(),
    "SELECT error FROM (
         SELECT DISTINCT ON (run_id, step_id) detail ->> 'error' AS error, detail ->> 'finish_reason' AS ending
         FROM family JOIN tidegate.usage u ON u.run_id = family.id JOIN tidegate.steps s USING (run_id, step_id)
         WHERE s.status <> 'cancelled' ORDER BY run_id, step_id, u.id DESC) last
     WHERE error IS NOT NULL AND ending IS NULL LIMIT 1"
);

/// A case's rating, from those of its parts.
fn together(ratings: &[Rating]) -> Rating {
    let count = |wanted| ratings.iter().filter(|rating| **rating == wanted).count();
    match Rating::by(count(Rating::Better), count(Rating::Worse)) {
        Rating::Better | Rating::Same if count(Rating::Changed) > 0 => Rating::Changed,
        rating => rating,
    }
}

fn at_gates(visits: &[Visit]) -> Vec<Comparison> {
    let review = |visit: &Visit| Some(Review::of(visit.old.as_ref()?, &visit.schema, visit.decision.as_ref()?));
    let reviews = Vec::from_iter(visits.iter().map(review));
    let compare = |(number, visit): (usize, &Visit)| {
        let review = reviews[number].as_ref();
        let is_a_later_round = |other: &Visit| {
            (other.pair, &other.name, other.place) == (visit.pair, &visit.name, visit.place) && other.step > visit.step
        };
        let later = visits
            .iter()
            .zip(&reviews)
            .filter(|(other, _)| is_a_later_round(other))
            .find_map(|(_, review)| review.as_ref()?.accepted());
        let ended_on = review.and_then(|review| match review.verdict {
            Verdict::Refused => later.or(review.edited.as_deref()),
            _ => review.accepted(),
        });
        let sides = [&visit.old, &visit.new]
            .map(|side| side.as_ref().map(|payload| (reading::proposal(payload, &visit.schema), payload)));
        Comparison::new(&visit.name, sides, review, ended_on)
    };
    visits.iter().enumerate().map(compare).collect()
}

/// What the node that was not run would have acted on, if the original came to it at the same step.
async fn before_an_effect(
    client: &Client,
    [original, run]: [RunId; 2],
    stop: &RunError,
) -> StepResult<Option<Comparison>> {
    if !client.all_steps(original).await?.iter().any(|step| (step.id, &step.node) == (stop.step, &stop.node)) {
        return Ok(None);
    }
    let states =
        [client.state(original, Some(stop.step - 1)).await?, client.state(run, None).await?].map(Value::Object);
    let sides = states.each_ref().map(|state| Some((reading::result(state, &Value::Null), state)));
    Ok(Some(Comparison::new(&format!("state before {}", stop.node), sides, None, None)))
}

pub(crate) async fn compare(ctx: &StepContext, gateway: &dyn Gateway, assignment: Assignment) -> StepResult<Case> {
    let (Assignment { number, original, run, judge: model, is_trusted, affected }, client) = (assignment, ctx.client());
    let (case, past) = (client.run(run).await?, client.runs_by_id(&[original]).await?.pop());
    let (played, models, paid_calls, old_cost_usd, new_cost_usd, old_seconds, new_seconds): (
        Vec<String>,
        _,
        _,
        _,
        _,
        _,
        _,
    ) = sqlx::query_as(FIGURES).bind([run]).fetch_one(ctx.pool()).await?;
    // An outage or a wrong key says nothing of the change, whether the node failed or made do without.
    let unanswered: Option<String> = sqlx::query_scalar(UNANSWERED).bind([run]).fetch_optional(ctx.pool()).await?;
    let is_void = past.is_none() || unanswered.is_some();
    let (stopped, error) = match (&case.error, case.status) {
        _ if past.is_none() => (Some("its run has been pruned".to_owned()), None),
        _ if is_void => (unanswered.map(|fault| format!("a call got no answer: {fault}")), None),
        (_, RunStatus::Succeeded) if played.is_empty() && !is_trusted => (Some("no node ran".to_owned()), None),
        (_, RunStatus::Succeeded) => (None, None),
        (None, _) => (Some("it was cancelled".to_owned()), None),
        (Some(error), _) => match error.message.split_once(STOPPED) {
            Some((_, reason)) => (Some(reason.to_owned()), None),
            None => (None, Some(format!("`{}` failed: {}", error.node, error.message))),
        },
    };

    let mut visits: Vec<Visit> = sqlx::query_as(VISITS).bind([run]).fetch_all(ctx.pool()).await?;
    visits.retain(|_| !is_void);
    let has_ended = case.status == RunStatus::Succeeded && !is_void;
    // Such a stop comes whatever the change does, so what came before it is a fair sample.
    let is_at_an_effect = |error: &&RunError| {
        let is_untried = affected.iter().any(|node| error.message.contains(&format!("`{node}` {NOT_SAFE}")));
        error.message.ends_with(NOT_SAFE) && !is_untried && !played.is_empty()
    };
    let effect = case.error.as_ref().filter(is_at_an_effect).filter(|_| !is_void);
    let mut comparisons = at_gates(&visits);
    comparisons.retain(|comparison| has_ended || comparison.new.is_some());
    if let Some(effect) = effect.filter(|_| comparisons.is_empty()) {
        comparisons.extend(before_an_effect(&client, [original, run], effect).await?);
    }
    let has_shown = has_ended && stopped.is_none() || effect.is_some() && !comparisons.is_empty();
    if let Some(past) = past.as_ref().filter(|_| has_ended) {
        let (schema, null) = (client.manifest(&case.workflow, Some(case.version)).await?.output_schema, Value::Null);
        let sides = [past, &case]
            .map(|run| run.output.as_ref().unwrap_or(&null))
            .map(|output| Some((reading::result(output, &schema), output)));
        comparisons.push(Comparison::new("output", sides, None, None));
    }
    if let Some(model) = &model {
        ask_the_judge(ctx, gateway, model, &case.input, &mut comparisons).await?;
    }

    let differing = || comparisons.iter().filter(|comparison| comparison.differs());
    let rate = |measure: fn(&Comparison) -> Option<Rating>| match Vec::from_iter(differing().filter_map(measure)) {
        _ if error.is_some() => Rating::Worse,
        ratings if !ratings.is_empty() => together(&ratings),
        _ if differing().next().is_some() => Rating::Changed,
        _ if has_shown => Rating::Same,
        _ => Rating::NotCompared,
    };
    let failed = comparisons.iter().filter_map(|comparison| {
        Some((comparison.old_failed_checks.as_ref()?.len(), comparison.new_failed_checks.as_ref()?.len()))
    });
    let failed = failed.reduce(|(old, new), more| (old + more.0, new + more.1));
    let summary = CaseSummary {
        number,
        original,
        title: past.and_then(|past| past.title),
        run,
        differs: error.is_some() || differing().next().is_some(),
        by_distance: rate(Comparison::by_distance),
        by_judge: model.map(|_| rate(|comparison| comparison.by_judge)),
        by_checks: failed.map(|(old, new)| Rating::by(old, new)),
        stopped,
        error,
        played,
        old_cost_usd,
        new_cost_usd,
        old_seconds,
        new_seconds,
        paid_calls,
        models,
    };
    Ok(Case { summary, comparisons })
}

async fn ask_the_judge(
    ctx: &StepContext,
    gateway: &dyn Gateway,
    model: &str,
    input: &Value,
    comparisons: &mut [Comparison],
) -> StepResult<()> {
    for comparison in comparisons {
        let (Some(old), Some(new)) = (comparison.old.as_deref(), comparison.new.as_deref()) else { continue };
        if old != new {
            let edited = comparison.ended_on.as_deref().filter(|text| *text != old);
            let question = Question { input, note: comparison.note.as_deref(), edited, old, new };
            (comparison.by_judge, comparison.judge_says) = match judge(ctx, gateway, model, question).await {
                Ok((rating, reasons)) => (Some(rating), Some(reasons)),
                // What the cases have paid for is worth a report without the judge.
                Err(error) if error.is_fatal() || error.is_retryable() && ctx.failures() >= 2 => {
                    (None, Some(format!("Not judged: {error}")))
                }
                Err(error) => return Err(error),
            };
        }
    }
    Ok(())
}
