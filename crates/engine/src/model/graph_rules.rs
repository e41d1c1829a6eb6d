//! The rules that a graph must meet.

use std::collections::BTreeSet;

use crate::model::{
    budget::BUDGET_GATE,
    error::closest,
    graph::{Graph, GraphNode, NodeKind},
    handles::END_NAME,
    limits::check_label,
};

impl Graph {
    /// The first thing wrong with the graph, with its remedy.
    pub(crate) fn fault(&self) -> Option<String> {
        let names = || self.nodes.iter().map(|node| node.name.as_str());
        let is_plain = |name: &str| {
            (1..=100).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        let may_be_a_node = |name: &str| is_plain(name) || (self.dynamic && check_label("name", name).is_ok());
        let others = self.nodes.iter().flat_map(|node| node.workflow.iter().chain([&node.queue])).chain([&self.name]);
        if let Some(name) =
            others.map(String::as_str).find(|name| !is_plain(name)).or(names().find(|name| !may_be_a_node(name)))
        {
            return Some(format!("{name:?} cannot be a name; use up to 100 letters, digits, `_`, `-` and `.`"));
        }
        if self.node(BUDGET_GATE).is_some() {
            return Some(format!("`{}` is the name of the engine's own gate; rename that node", BUDGET_GATE));
        }
        if let Some(fault) = self.template_fault() {
            return Some(fault);
        }
        if self.version < 1 {
            return Some("versions start at 1".to_owned());
        }
        let Some(entry) = self.nodes.first().filter(|entry| entry.kind == NodeKind::Node) else {
            return Some("a run needs a place to begin; add an ordinary node first".to_owned());
        };
        let mut seen = BTreeSet::new();
        if let Some(name) = names().find(|name| !seen.insert(*name)) {
            return Some(format!("two nodes are named `{name}`; rename one"));
        }
        for node in &self.nodes {
            if let Some(target) =
                node.edges.iter().find(|target| **target != END_NAME && !seen.contains(target.as_str()))
            {
                let remedy =
                    closest(target, names()).map_or("add it".to_owned(), |name| format!("did you mean `{name}`?"));
                return Some(format!("`{}` leads to `{target}`, which is not in the workflow; {remedy}", node.name));
            }
        }
        let hooks = || self.nodes.iter().filter(|node| node.kind == NodeKind::Hook);
        if hooks().count() > 1
            || self.nodes.iter().any(|node| self.hook().is_some_and(|hook| node.edges.iter().any(|edge| edge == hook)))
        {
            return Some("a workflow has one failure hook, and no edge leads to it; remove the extra one".to_owned());
        }
        let leads_to_its_join = |node: &GraphNode| {
            matches!(&node.edges[..], [join] if self.node(join).is_some_and(|join| join.kind == NodeKind::Join))
                && node.workflow.is_some() == (node.kind == NodeKind::Child)
                && node.at_once != Some(0)
        };
        let mut branches = self.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Branch | NodeKind::Child));
        if let Some(GraphNode { name, .. }) = branches.find(|node| !leads_to_its_join(node)) {
            return Some(format!(
                "`{name}` cannot be a branch; give it its join as its one edge, an `at_once` above 0, and a workflow if it is a child"
            ));
        }
        if self.dynamic {
            return None;
        }
        let reached = self.reachable_from(&entry.name);
        let names = || names().filter(|name| Some(*name) != self.hook());
        if let Some(name) = names().find(|name| !reached.contains(name)) {
            return Some(format!("no path leads to `{name}`; add an edge to it with `.to(…)`, or remove it"));
        }
        let trapped = names().rev().find(|name| !self.reachable_from(name).contains(END_NAME))?;
        Some(format!("no path leads from `{trapped}` to the end; add an edge with `.to(…)` or `.to(END)`"))
    }

    fn reachable_from<'a>(&'a self, start: &'a str) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::from([start]);
        let mut frontier = vec![start];
        while let Some(name) = frontier.pop() {
            let edges = self.node(name).into_iter().flat_map(|node| &node.edges);
            frontier.extend(edges.map(String::as_str).filter(|target| reached.insert(*target)));
        }
        reached
    }
}
