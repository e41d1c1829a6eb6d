//! From the question to the queries that are searched for.

use std::collections::{BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;
use tidegate_models::Error;

use crate::{
    evidence,
    names::{PLAN_ROLE, REPORT_ROLE},
    nodes::RETRIEVE,
    prompts,
    scholarly::keywords,
    services::Ctx,
    state::{Next, State},
};

const MOST_QUERIES: usize = 20;
/// With as many of the question's keywords as leave room for them, for an angle that no model gave a query for.
const ANGLE_WORDS: [(usize, &str); 7] = [
    (2, "survey"),
    (4, "case study"),
    (3, "methods"),
    (3, "applications"),
    (3, "evaluation"),
    (3, "limitations"),
    (3, "open problems"),
];

#[derive(Default, Deserialize, JsonSchema)]
struct Angles {
    broader: Vec<String>,
    narrower: Vec<String>,
    methods: Vec<String>,
    applications: Vec<String>,
    evaluation: Vec<String>,
    limitations: Vec<String>,
    open_problems: Vec<String>,
}

pub(crate) async fn questions(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let models = &ctx.services().models;
    // A missing key should show before a search is spent.
    models.role(REPORT_ROLE).prepare().await.map_err(Error::in_step)?;
    let standing = evidence::of_the_project(&ctx).await?.filter(|name| !state.input.collections.contains(name));
    state.input.collections.extend(standing);
    let mut angles = Angles::default();
    if !state.input.offline && !models.role(PLAN_ROLE).is_builtin() {
        let data = json!({ "question": state.input.query, "goal": state.input.research_goal });
        let chat = prompts::ask(&ctx, models, PLAN_ROLE, prompts::QUESTIONS, &data).await?;
        match chat.try_checked(&ctx, |_: &Angles| Ok(())).await? {
            Ok(reply) => angles = reply.value,
            Err(fault) => state.warn(&ctx, format!("The queries are made from the question's own words: {fault}")),
        }
    }
    state.queries = queries(&state.input.query, angles);
    Ok(Next::node(RETRIEVE, state))
}

/// The question, then the first query of every angle, then the second: an early stop still covers the angles.
fn queries(question: &str, angles: Angles) -> Vec<String> {
    let Angles { broader, narrower, methods, applications, evaluation, limitations, open_problems } = angles;
    let mut angles =
        [broader, narrower, methods, applications, evaluation, limitations, open_problems].map(Vec::into_iter);
    let mut seen = HashSet::from([BTreeSet::new(), BTreeSet::from_iter(keywords(question))]);
    let mut is_new = |query: &String| seen.insert(BTreeSet::from_iter(keywords(query)));
    let mut queries = vec![question.to_owned()];
    for (angle, (kept, words)) in angles.iter_mut().zip(ANGLE_WORDS) {
        let own = Vec::from_iter(keywords(question).into_iter().take(kept).chain([words.to_owned()])).join(" ");
        queries.extend(angle.chain([own]).find(&mut is_new));
    }
    for _ in 0..2 {
        queries.extend(angles.iter_mut().filter_map(|angle| angle.find(&mut is_new)));
    }
    queries.truncate(MOST_QUERIES);
    queries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_five_to_twenty_distinct_queries_whatever_the_model_says() {
        let many = |angle: &str| Vec::from_iter((0..30).map(|number| format!("{angle} q{number}")));
        let flood = Angles {
            broader: many("b"),
            narrower: many("n"),
            methods: many("m"),
            applications: many("a"),
            evaluation: many("e"),
            limitations: many("l"),
            open_problems: many("o"),
        };
        let echo = Angles { broader: vec!["SLEEP, memory?".into(), "???".into()], ..Angles::default() };
        assert_eq!(queries("Memory and sleep?", flood).len(), 20);
        assert_eq!(
            queries("Memory and sleep?", echo)[..3],
            ["Memory and sleep?", "memory sleep survey", "memory sleep case study"]
        );
        assert_eq!(queries("What is it?", Angles::default()).len(), 8);
    }
}
