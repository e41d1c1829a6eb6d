//! Who may decide a gate.

use serde_json::Value;

use crate::{
    client::{
        gates::GateVisit,
        handle::Client,
        keys::{ApiKey, Role},
    },
    model::{budget::BUDGET_GATE, error::Error, status::GateStatus},
};

/// Which gates a caller may decide.
pub(super) enum Right {
    Any,
    /// Those that need no person.
    Automatic,
    /// Those of the key's groups. With it come the groups that may raise a budget.
    Key(ApiKey, Vec<String>),
}

impl Client {
    pub(super) async fn check_right(&self, right: &Right, gate: &GateVisit, decision: &Value) -> Result<(), Error> {
        let refusal = match right {
            Right::Any => None,
            Right::Automatic => self
                .objection(gate)
                .await?
                .filter(|_| gate.status == GateStatus::Open)
                .map(|why| format!("`{}` needs a person: {why}", gate.name)),
            Right::Key(key, budget_groups) => refusal_of(key, budget_groups, gate, decision),
        };
        refusal.map_or(Ok(()), |refusal| Err(Error::Forbidden(refusal)))
    }

    /// Why only a person may decide.
    async fn objection(&self, gate: &GateVisit) -> Result<Option<String>, Error> {
        if gate.name == BUDGET_GATE {
            Ok(Some("a budget is used up".to_owned()))
        } else if gate.four_eyes.is_some() {
            Ok(Some("its terms ask for a second pair of eyes".to_owned()))
        } else {
            self.catalog.for_run(&gate.workflow, gate.version).await?.needs_person(&gate.name, &gate.payload).await
        }
    }
}

fn refusal_of(key: &ApiKey, budget_groups: &[String], gate: &GateVisit, decision: &Value) -> Option<String> {
    let is_raise = key.role != Role::Admin && gate.name == BUDGET_GATE && decision["action"] == "raise";
    if !gate.groups.is_empty() && !key.is_among(&gate.groups) {
        let (id, groups) = (gate.id, gate.groups.join(" or "));
        Some(format!("gate {id} is for {groups}, and this key is in no such group; ask an admin for one that is"))
    } else if is_raise && gate.payload["scope"] == "tenant" {
        Some("only an admin raises a tenant's budget; ask one, or end the run".to_owned())
    } else if is_raise && !key.is_among(budget_groups) {
        let who = "only an admin, or a key in a group that `server.budget_groups` names, raises a run's budget";
        Some(format!("{who}; ask one, or end the run"))
    } else {
        None
    }
}
