//! How two manifests of one version differ, in words.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::model::graph::Graph;

/// One way in which a manifest differs from the stored one.
pub(crate) struct Difference {
    pub words: String,
    /// Whether a step that the stored one leads to cannot be run under this one.
    pub loses_a_node: bool,
}

/// Where `own` breaks with `stored`: in nodes, edges or schemas. Queues, retries, time limits and wording are no part of that.
pub(crate) fn differences(stored: &Graph, own: &Graph) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut note = |words: String, loses_a_node: bool| {
        found.push(Difference { words, loses_a_node: loses_a_node && !own.dynamic })
    };
    for node in &stored.nodes {
        let (name, kind) = (&node.name, node.kind);
        let Some(now) = own.node(name).filter(|now| now.kind == kind) else {
            note(format!("it lacks the {kind} `{name}`"), true);
            continue;
        };
        if BTreeSet::from_iter(&node.edges) != BTreeSet::from_iter(&now.edges) {
            note(format!("`{name}` leads to [{}], not to [{}]", now.edges.join(", "), node.edges.join(", ")), false);
        }
        for (what, before, after) in [
            ("payload", &node.payload_schema, &now.payload_schema),
            ("decision", &node.decision_schema, &now.decision_schema),
        ] {
            changed_at(before.as_ref(), after.as_ref())
                .into_iter()
                .for_each(|at| note(format!("the {what} of `{name}` differs{at}"), false));
        }
    }
    for node in own.nodes.iter().filter(|node| stored.node(&node.name).is_none_or(|before| before.kind != node.kind)) {
        note(format!("it adds the {} `{}`", node.kind, node.name), false);
    }
    if let Some((before, now)) =
        stored.nodes.first().zip(own.nodes.first()).filter(|(before, now)| before.name != now.name)
    {
        note(format!("it begins at `{}`, not at `{}`", now.name, before.name), false);
    }
    for (what, before, after) in [
        ("input", Some(&stored.input_schema), Some(&own.input_schema)),
        ("state", stored.state_schema.as_ref(), own.state_schema.as_ref()),
        ("output", Some(&stored.output_schema), Some(&own.output_schema)),
    ] {
        changed_at(before, after).into_iter().for_each(|at| note(format!("its {what} differs{at}"), false));
    }
    found
}

/// The first place at which two schemas ask for different values.
fn changed_at(before: Option<&Value>, after: Option<&Value>) -> Option<String> {
    let is_wording = |path: &str| {
        let parts = Vec::from_iter(path.split('/'));
        parts.windows(2).any(|pair| {
            pair[0] != "properties" && ["title", "description", "examples", "x-tidegate"].contains(&pair[1])
        })
    };
    let changes = json_patch::diff(before?, after?);
    let mut paths =
        Vec::from_iter(changes.iter().map(|change| change.path().as_str()).filter(|path| !is_wording(path)));
    paths.sort_by_key(|path| !path.contains("/properties/"));
    paths.first().map(|path| format!(" at `{path}`"))
}
