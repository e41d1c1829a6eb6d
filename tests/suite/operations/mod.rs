mod access;
mod blogs;
mod doctor;
mod notifications;
mod observability;
mod results;
mod stuck;
mod teams;

use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Gate, GateTerms, Next, StepError};

use crate::support::{
    http::{Api, run_path},
    process::{Finished, Process, Shell, example},
    *,
};

const REVIEW: Gate<Doc, Doc> = Gate::new("review");

/// Fails if the input says `fail`. Else it shows its input at a gate, for the input's `group`, and ends with the decision.
pub fn reviewed() -> Flow {
    let first = async |ctx: Ctx, state: Doc| {
        if let Some(message) = state.get("fail").and_then(Value::as_str).filter(|_| ctx.attempt() == 1) {
            return Err(StepError::fatal(message));
        }
        ctx.artifact("note.txt", "text/plain", "A note.")?;
        let terms = state.get("group").and_then(Value::as_str).into_iter().fold(GateTerms::new(), GateTerms::group);
        Ok(Next::gate_with(REVIEW, state.clone(), terms, state))
    };
    flow()
        .node(FIRST, first)
        .to(REVIEW)
        .gate(REVIEW, async |_: Ctx, state, decision| Ok(Next::end(decision.into(), state)))
        .to(END)
}

/// The example `drill` as real processes.
pub struct Drill {
    pub shell: Shell,
    pub api: Api,
    pub server: Process,
}

impl Drill {
    pub async fn serve(shell: Shell, workers: &str) -> Self {
        let server =
            shell.spawn_program(&example("drill"), &["serve", "--listen", "127.0.0.1:0", "--workers", workers]);
        let base = server.logged("listening on ").await.split('"').next().unwrap().to_owned();
        let key = shell.run(&["keys", "create", "--role", "admin"]).await.expect(0).to_owned();
        Self { shell, api: Api { base, key }, server }
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        self.shell.spawn_program(&example("drill"), arguments)
    }

    pub async fn run(&self, arguments: &[&str]) -> Finished {
        self.spawn(arguments).finish().await
    }

    pub async fn submit(&self, trouble: &str) -> Value {
        let request = json!({ "workflow": "drill", "input": { "trouble": trouble }, "budget": { "tokens": 10 } });
        self.api.post("/v1/runs", request).await.expect(201)
    }

    pub async fn until_status(&self, run: &Value, status: &str) {
        until(&format!("the run is {status}"), async || {
            self.api.get(&run_path(run)).await.expect(200)["status"] == status
        })
        .await;
    }
}
