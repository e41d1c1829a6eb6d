//! What a delivery says, to a person and to a program.

use serde_json::{Value, json};
use tidegate_engine::{
    Client, DEFAULT_TENANT,
    outbox::{Delivery, Occasion, Undelivered},
    runs::{ArtifactInfo, GateStatus, GateVisit, Run},
};

use crate::Letter;

const QUOTED_CHARACTERS: usize = 600;

pub(crate) struct Notice<'a> {
    pub delivery: &'a Delivery,
    run: Run,
    gate: Option<GateVisit>,
    public_url: &'a str,
}

impl<'a> Notice<'a> {
    pub async fn read(client: &Client, delivery: &'a Delivery, public_url: &'a str) -> Result<Self, Undelivered> {
        let gate = match delivery.gate_id {
            Some(id) => Some(client.gate(id).await?),
            None => None,
        };
        Ok(Self { delivery, run: client.run(delivery.run_id).await?, gate, public_url })
    }

    /// One line, with the run's outcome and title.
    pub fn headline(&self) -> String {
        let (workflow, gate) = (&self.run.workflow, self.gate.as_ref().map_or("", |gate| &gate.name));
        let outcome = self.run.outcome.as_ref().map(|outcome| format!(" ({outcome})")).unwrap_or_default();
        let what = match self.delivery.occasion {
            Occasion::GateOpened => format!("{workflow} waits for a decision at {gate}"),
            Occasion::GateOverdue => format!("Overdue: {workflow} still waits at {gate}"),
            Occasion::RunSucceeded => format!("{workflow} has finished{outcome}"),
            Occasion::RunFailed => format!("{workflow} has failed"),
            Occasion::RunCancelled => format!("{workflow} was cancelled"),
            _ => format!("{workflow} is waiting"),
        };
        self.run.title.iter().fold(what, |what, title| format!("{what}: {title}"))
    }

    /// The page that shows the gate. It asks for a key, and decides nothing by being opened.
    pub fn review_url(&self) -> Option<String> {
        self.gate.as_ref().map(|gate| format!("{}/gates/{}", self.public_url, gate.id))
    }

    /// What it is about, a line for each fact.
    pub fn facts(&self) -> Vec<String> {
        let Self { run, gate, delivery, .. } = self;
        let mut lines = vec![format!("Run: {}", run.id)];
        lines.extend((delivery.tenant != DEFAULT_TENANT).then(|| format!("Tenant: {}", delivery.tenant)));
        lines.push(format!("Input: {}", brief(&run.input.to_string())));
        lines.extend(run.error.iter().map(|error| format!("Failed in {}: {}", error.node, brief(&error.message))));
        if let Some(gate) = gate {
            lines.extend(gate.payload["message"].as_str().map(|message| format!("Note: {}", brief(message))));
            lines.extend(gate.deadline_at.map(|deadline| format!("Closes: {}", deadline.format("%F %R UTC"))));
            lines.extend((gate.status != GateStatus::Open).then(|| "The gate has closed in the meantime.".to_owned()));
        }
        lines
    }

    pub fn letter(&self) -> Letter {
        let review = self.review_url().map(|url| format!("Review it here:\n{url}\n\n")).unwrap_or_default();
        let text = format!("{}.\n\n{review}{}\n", self.headline(), self.facts().join("\n"));
        Letter::new(self.delivery.id.to_string(), format!("[Tidegate] {}", self.headline()), text)
    }

    /// The body of a Standard Webhook. It leaves payloads to the API, where the reader's key is checked.
    pub fn document(&self) -> Value {
        let Self { run, delivery, .. } = self;
        let gate = self.gate.as_ref().map(|gate| {
            json!({
                "id": gate.id, "name": gate.name, "status": gate.status, "groups": gate.groups,
                "opened_at": gate.opened_at, "deadline_at": gate.deadline_at, "review_url": self.review_url(),
            })
        });
        let run_url = format!("{}/v1/runs/{}", self.public_url, run.id);
        let artifacts = Vec::from_iter(run.artifacts.iter().map(|ArtifactInfo { name, media_type, size, .. }| {
            json!({ "name": name, "media_type": media_type, "size": size, "url": format!("{run_url}/artifacts/{name}") })
        }));
        json!({
            "type": delivery.occasion,
            "timestamp": delivery.created_at,
            "data": {
                "tenant": delivery.tenant, "run_id": run.id, "workflow": run.workflow, "project": run.project,
                "status": run.status, "error": run.error, "event_id": delivery.event_id, "gate": gate,
                "title": run.title, "outcome": run.outcome, "artifacts": artifacts, "run_url": run_url,
            },
        })
    }
}

/// The subject is the first line of the Markdown.
pub(crate) async fn artifact_as_letter(
    client: &Client,
    delivery: &Delivery,
    name: &str,
) -> Result<Letter, Undelivered> {
    let read = async |extension: &str| {
        let artifact = client.artifact(delivery.run_id, &format!("{name}.{extension}")).await;
        artifact.map(|artifact| String::from_utf8_lossy(&artifact.content).into_owned())
    };
    let text = read("md").await?;
    let subject = brief(text.lines().next().unwrap_or_default().trim_start_matches('#'));
    let html = match read("html").await {
        Err(tidegate_engine::Error::NotFound(_)) => None,
        other => Some(other?),
    };
    Ok(Letter { html, ..Letter::new(delivery.id.to_string(), subject, text) })
}

fn brief(text: &str) -> String {
    let line = text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    let line = line.collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
