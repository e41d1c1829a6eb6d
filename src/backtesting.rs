//! This program's models and pipelines, as a backtest sees them.

use std::collections::HashMap;

use futures::future::BoxFuture;
use serde_json::Value;
use tidegate_backtest::{Gateway, Preference};
use tidegate_engine::{StepContext, StepResult};
use tidegate_models::{Error, Models, PromptVersion, Text};
use tidegate_pipelines::Pipeline;

pub struct Backtesting {
    pub models: Models,
    /// By the name of a workflow.
    pub owners: HashMap<String, Pipeline>,
    /// The pipelines that are ours, and whose code is known to keep to the sandbox.
    pub built_in: Vec<&'static str>,
}

impl Gateway for Backtesting {
    fn trusted(&self) -> Vec<String> {
        let built_in = self.owners.iter().filter(|(_, owner)| self.built_in.contains(&owner.name));
        let mut names = Vec::from_iter(built_in.map(|(workflow, _)| workflow.clone()));
        names.sort();
        names
    }

    fn roles(&self, workflow: &str) -> Option<Vec<String>> {
        Some(self.owners.get(workflow)?.roles.iter().map(|role| (*role).to_owned()).collect())
    }

    fn check_model<'a>(&'a self, chain: &'a str) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(
            async move { async { self.models.named(chain)?.prepare().await }.await.map_err(|error| error.to_string()) },
        )
    }

    fn cost(&self, chain: &str, input_tokens: u32, output_tokens: u32) -> Option<f64> {
        self.models.named(chain).ok()?.cost(input_tokens, output_tokens)
    }

    fn prompt_hash(&self, name: &str, source: &str) -> Result<String, String> {
        PromptVersion::on_trial(name, source).map(|version| version.hash).map_err(|error| error.to_string())
    }

    fn prefer<'a>(
        &'a self,
        ctx: &'a StepContext,
        chain: &'a str,
        instructions: &'a str,
        question: Value,
    ) -> BoxFuture<'a, StepResult<Preference>> {
        Box::pin(async move {
            let model = self.models.named(chain).map_err(Error::in_step)?;
            model.ask(Text::json(&question)).system(instructions).temperature(0.0).typed(ctx).await
        })
    }
}
