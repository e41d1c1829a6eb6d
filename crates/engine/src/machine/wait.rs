//! What a run waits for. Its JSON is a stored format.

use std::{collections::VecDeque, time::Duration};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::{
    graph::NodeKind,
    ids::{GateId, RunId},
    route::{FanPlan, Terms, with_way_out},
    time::later,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
pub(crate) enum Wait {
    Decision(OpenGates),
    Sleep {
        source: i32,
        node: String,
        until: DateTime<Utc>,
    },
    /// At `until`, it gives up and goes on to `otherwise`.
    Signal {
        source: i32,
        node: String,
        until: Option<DateTime<Utc>>,
        otherwise: Option<String>,
    },
    Branches(Fan),
}

/// The gates that are still open. SQL reads the first as if it were the only one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OpenGates {
    #[serde(flatten)]
    first: OpenGate,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<OpenGate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    panel: Option<Panel>,
}

/// Gates that were opened together, and the node that gets their decisions.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Panel {
    pub node: String,
    pub gates: Vec<GateId>,
}

impl OpenGates {
    /// `None` if there are none.
    pub fn of(mut gates: Vec<OpenGate>, panel: Option<Panel>) -> Option<Self> {
        (!gates.is_empty()).then(|| Self { first: gates.remove(0), others: gates, panel })
    }

    pub fn iter(&self) -> impl Iterator<Item = &OpenGate> {
        std::iter::once(&self.first).chain(&self.others)
    }

    pub fn into_parts(mut self) -> (Vec<OpenGate>, Option<Panel>) {
        self.others.insert(0, self.first);
        (self.others, self.panel)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OpenGate {
    pub source: i32,
    pub node: String,
    pub id: GateId,
    /// What has come to pass is taken out.
    pub terms: Terms,
    pub opened_at: DateTime<Utc>,
    pub reminded_at: DateTime<Utc>,
    /// The deadline, for those who read the JSON.
    pub until: Option<DateTime<Utc>>,
}

/// How long a run has had at least one step executing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Meter {
    pub used: Duration,
    pub executing: i32,
    pub counted_to: DateTime<Utc>,
}

impl Wait {
    pub fn is_parked(&self) -> bool {
        if let Self::Branches(fan) = self { fan.is_parked() } else { true }
    }

    pub fn is_at(&self, id: GateId) -> bool {
        matches!(self, Self::Decision(gates) if gates.iter().any(|gate| gate.id == id))
    }

    /// The step that began the wait.
    pub fn source(&self) -> i32 {
        match self {
            Self::Decision(gates) => gates.first.source,
            Self::Sleep { source, .. } | Self::Signal { source, .. } => *source,
            Self::Branches(fan) => fan.source,
        }
    }

    /// Every node that the wait may still lead to, the likeliest first.
    pub fn nodes(&self) -> Vec<(&str, NodeKind)> {
        match self {
            Self::Sleep { node, .. } => vec![(node, NodeKind::Node)],
            Self::Signal { node, otherwise, .. } => with_way_out(node, NodeKind::Signal, otherwise.as_deref()),
            Self::Decision(gates) => {
                let of_a_panel = gates.panel.as_ref().map(|panel| (&panel.node, NodeKind::Gates));
                let (node, kind) = of_a_panel.unwrap_or((&gates.first.node, NodeKind::Gate));
                with_way_out(node, kind, gates.iter().filter_map(|gate| gate.terms.way_out()))
            }
            Self::Branches(fan) => fan.plan.nodes(),
        }
    }
}

impl OpenGate {
    pub fn new(source: i32, node: &str, id: GateId, terms: Terms, opened_at: DateTime<Utc>) -> Self {
        let until = terms.deadline.as_ref().map(|(after, _)| later(opened_at, *after));
        Self { source, node: node.to_owned(), id, terms, opened_at, reminded_at: opened_at, until }
    }

    pub fn escalates_at(&self) -> Option<DateTime<Utc>> {
        self.terms.escalation.as_ref().map(|(after, _)| later(self.opened_at, *after))
    }

    pub fn reminds_at(&self) -> Option<DateTime<Utc>> {
        self.terms.remind_every.map(|every| later(self.reminded_at, every))
    }

    pub fn event(&self, more: &[(&str, Value)]) -> Value {
        let mut data = json!({ "gate_id": self.id, "name": self.node });
        more.iter().for_each(|(field, value)| data[field] = value.clone());
        data
    }
}

/// Starting a run costs far more than adding a job, and its family is locked meanwhile.
const CHILDREN_AT_A_TIME: u32 = if cfg!(test) { 2 } else { 1000 };

/// A fan-out in progress, which the step `source` began.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Fan {
    pub source: i32,
    pub plan: FanPlan,
    /// The steps that have not been started, as inclusive ranges.
    pub unstarted: VecDeque<(i32, i32)>,
    /// Branches that have been started and have not ended, and how many of them are parked children.
    pub live: u32,
    pub parked: u32,
    /// What steps that are tried again had before: their last epoch, or their child run.
    pub earlier: Vec<(i32, i32, Option<RunId>)>,
}

impl Fan {
    pub fn is_parked(&self) -> bool {
        self.live > 0 && self.parked == self.live
    }

    pub fn join_step(&self) -> i32 {
        self.plan.after + self.plan.count + 1
    }

    /// Children that are parked leave room for others, unless it is a pause that has parked them.
    pub fn next_to_start(&mut self, is_paused: bool) -> Option<i32> {
        let moving = if is_paused { self.live } else { self.live.saturating_sub(self.parked) };
        if self.plan.at_once.is_some_and(|cap| self.live >= cap)
            || (self.plan.child.is_some() && moving >= CHILDREN_AT_A_TIME)
        {
            return None;
        }
        let (first, last) = self.unstarted.pop_front()?;
        if first < last {
            self.unstarted.push_front((first + 1, last));
        }
        self.live += 1;
        Some(first)
    }

    pub fn earlier(&self, step: i32) -> (i32, Option<RunId>) {
        let found = self.earlier.binary_search_by_key(&step, |(step, ..)| *step).ok();
        found.map_or((0, None), |place| (self.earlier[place].1, self.earlier[place].2))
    }
}
