//! The workflows that an app holds, as the engine takes them.

use std::{sync::Arc, time::SystemTime};

use tidegate_engine::{Definition, Graph, Upgrade, json};
use tidegate_models::Models;

use crate::{
    Error,
    code::Hosted,
    hello::{Held, HeldUpgrade, Hello},
    pool::Pool,
};

pub fn definitions(hello: &Hello, pool: &Arc<Pool>, models: &Models) -> Result<Vec<Definition>, Error> {
    let written = hello.times.iter().flatten().max().copied().unwrap_or_else(SystemTime::now);
    hello.workflows.iter().map(|held| Ok(definition(held, pool, models)?.written_at(written))).collect()
}

fn definition(held: &Held, pool: &Arc<Pool>, models: &Models) -> Result<Definition, Error> {
    let defined = json::decode::<Graph>("workflow", &held.manifest).and_then(|graph| {
        let code = Hosted::new(&graph, pool, models);
        let upgrades = held.upgrades.iter().map(|held| upgrade(held, &code)).collect();
        Definition::foreign(graph, Arc::new(code), upgrades)
    });
    defined.map_err(|error| {
        let fault = if let tidegate_engine::Error::Graph { fault, .. } = &error { fault } else { "" };
        // A refusal quotes the node at fault first.
        let place = held.place(fault.split('`').nth(1).unwrap_or_default());
        Error(format!("{place}{error}").replace("`.to(…)`", "`to=[…]`").replace("`.to(END)`", "`to=[END]`"))
    })
}

fn upgrade(held: &HeldUpgrade, code: &Hosted) -> Upgrade {
    let rewrite = |part, branch| code.rewrite(held.from, part, branch);
    let branches =
        held.branches.iter().map(|name| (name.clone(), rewrite("item", Some(name)), rewrite("result", Some(name))));
    let state = held.state.then(|| rewrite("state", None));
    Upgrade::foreign(held.from, state, held.nodes.clone().into_iter().collect(), branches.collect())
}
