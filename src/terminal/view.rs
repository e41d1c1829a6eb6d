//! Runs, gates and search results in words.

use chrono::{DateTime, Local, Utc};
use console::{Alignment, measure_text_width, pad_str, truncate_str};
use serde_json::Value;
use tidegate_engine::{
    RunId,
    ops::Stuck,
    runs::{GateVisit, Page, Run, RunStatus, Schedule, Step, WaitKind, Waiting},
    spend::BUDGET_GATE,
};
use tidegate_models::{Hit, StoredDocument, StoredFile};
use tidegate_pipelines::documents::Skipped;

use super::{
    operations,
    timeline::timeline,
    value::{inline, readable},
};
use crate::app::App;

/// The fields of a payload that are worth a line even when nobody is asked.
const REMARKS: [&str; 2] = ["message", "warnings"];

pub fn runs(page: &Page<Run>) -> String {
    let row = |run: &Run| {
        let cells = [
            run.id.to_string(),
            run.workflow.clone(),
            run.status.to_string(),
            run.current_stages.join(", "),
            time(run.created_at),
            brief(&inline(&run.input), 50),
        ];
        cells.to_vec()
    };
    listing(page, "No runs.", &["RUN", "WORKFLOW", "STATUS", "AT", "CREATED", "INPUT"], row)
}

pub fn gates(page: &Page<GateVisit>) -> String {
    let row = |gate: &GateVisit| {
        vec![
            gate.id.to_string(),
            gate.name.clone(),
            gate.workflow.clone(),
            time(gate.opened_at),
            gate.run_id.to_string(),
        ]
    };
    listing(page, "No gate is open.", &["GATE", "NAME", "WORKFLOW", "OPENED", "RUN"], row)
}

pub fn hits(page: &Page<Hit>) -> String {
    let row = |hit: &Hit| {
        vec![
            format!("{:.3}", hit.score),
            brief(&hit.title, 40),
            hit.field("date").unwrap_or_default().to_owned(),
            brief(&hit.text, 90),
        ]
    };
    listing(page, "The collection is empty.", &["SCORE", "TITLE", "DATE", "TEXT"], row)
}

pub fn files(page: &Page<StoredFile>) -> String {
    listing(page, "No files.", &["DOCUMENTS", "FILE"], |file| vec![file.documents.to_string(), file.file.clone()])
}

pub fn documents(page: &Page<StoredDocument>) -> String {
    let row = |document: &StoredDocument| {
        let files = Vec::from_iter(document.files.iter().filter_map(|file| file.rsplit('/').next()));
        vec![
            document.key.clone(),
            brief(&files.join(", "), 30),
            brief(&document.title, 30),
            brief(&document.opening, 60),
        ]
    };
    listing(page, "No documents.", &["KEY", "FILE", "TITLE", "TEXT"], row)
}

pub fn run(app: &App, run: &Run, steps: &[Step], stuck: Option<&Stuck>) -> String {
    let mut text = format!(
        "Run {} of {} version {}: {}\ninput: {}\ncreated: {}\n",
        run.id,
        run.workflow,
        run.version,
        run.status,
        brief(&inline(&run.input), 200),
        time(run.created_at)
    );
    let relations = [("child of", run.parent_id), ("fork of", run.forked_from)];
    text.extend(relations.into_iter().filter_map(|(relation, other)| Some(format!("{relation}: {}\n", other?))));
    text.extend(run.deadline_at.map(|deadline| format!("deadline: {}\n", time(deadline))));
    let cost = run.usage.cost_usd.map_or("cost unknown".to_owned(), |cost| format!("${cost:.4}"));
    text.push_str(&format!("usage: {} tokens in, {} out, {cost}\n", run.usage.input_tokens, run.usage.output_tokens));
    if !run.artifacts.is_empty() {
        text.push_str(&format!(
            "artifacts: {}\n",
            run.artifacts.iter().map(|artifact| artifact.name.as_str()).collect::<Vec<_>>().join(", ")
        ));
    }
    text.push_str(&format!("\n{}\n", timeline(steps)));
    if let Some(error) = &run.error {
        text.push_str(&format!("Failed in `{}`: {}\n", error.node, error.message));
    }
    text.push_str(&outcome(run));
    text.extend(run.gates.iter().take(10).map(|open| format!("Waiting at {}\n{}\n", open.name, gate(open))));
    text + &how_to_go_on(app, run) + &stuck.map(|stuck| format!("\n{}", operations::stuck(stuck))).unwrap_or_default()
}

pub fn outcome(run: &Run) -> String {
    run.output.as_ref().map(readable).unwrap_or_default()
}

/// What a gate shows, less the lists that its questions offer as choices.
pub fn gate(gate: &GateVisit) -> String {
    let mut payload = gate.payload.clone();
    let questions = gate.decision_schema.as_ref().and_then(|schema| schema["properties"].as_object());
    for offered in questions.into_iter().flatten().filter_map(|(_, question)| question["x-tidegate"]["choose"].as_str())
    {
        payload.as_object_mut().map(|fields| fields.shift_remove(offered));
    }
    format!("\n{}", readable(&payload))
}

pub fn gate_remarks(gate: &GateVisit) -> String {
    let remarks = REMARKS.iter().flat_map(|field| {
        gate.payload[field].as_array().map_or(std::slice::from_ref(&gate.payload[field]), Vec::as_slice)
    });
    remarks.filter_map(Value::as_str).map(|remark| format!("  {remark}")).collect::<Vec<_>>().join("\n")
}

/// Names the child that a gate belongs to, if it is not the run's own.
pub fn whose_gate(run: &Run, gate: &GateVisit) -> String {
    if gate.run_id == run.id { String::new() } else { format!("⏸ {} of the child run {}", gate.name, gate.run_id) }
}

/// What an unfinished run waits for, and the commands that move it. Each has a line of its own, to be copied.
pub fn how_to_go_on(app: &App, run: &Run) -> String {
    let command = |arguments: String| format!("  {}\n", app.command(arguments));
    let resume = command(format!("resume {}", run.id));
    match (&run.waiting_for, &run.gates[..]) {
        (_, []) if run.status == RunStatus::Paused => format!("The run is paused. To go on:\n{resume}"),
        (_, gates @ [first, ..]) => {
            let verdict = |gate: &GateVisit| match gate.name.as_str() {
                BUDGET_GATE if gate.payload["budget"]["usd"].is_null() => "raise --tokens N",
                BUDGET_GATE => "raise --usd AMOUNT",
                _ => "approve",
            };
            let decide: String =
                gates.iter().take(10).map(|gate| command(format!("decide {} {}", gate.id, verdict(gate)))).collect();
            format!(
                "The run waits at `{}`. To see what it shows, decide, and go on:\n{}{decide}{resume}",
                first.name,
                command(format!("show {}", run.id))
            )
        }
        (Some(Waiting { kind: WaitKind::Signal, name, .. }), _) => {
            format!(
                "The run waits for the signal `{name}`. To send it, and go on:\n{}{resume}",
                command(format!("signal {} {name} PAYLOAD", run.id))
            )
        }
        (Some(Waiting { kind: WaitKind::Sleep, until: Some(until), .. }), _) => {
            format!("The run sleeps until {}.", time(*until))
        }
        _ => String::new(),
    }
}

pub fn taken_on(app: &App, done: &str, run: RunId) -> String {
    format!("{done}. A worker takes the run on; if none is running:\n  {}", app.command(format_args!("resume {run}")))
}

pub fn schedules(page: &Page<Schedule>) -> String {
    let row = |schedule: &Schedule| {
        let next = if schedule.paused { Some("paused".to_owned()) } else { schedule.next_tick.map(time) };
        let spec = &schedule.spec;
        vec![
            schedule.name.clone(),
            spec.workflow.clone(),
            format!("{} ({})", spec.cron, spec.time_zone),
            format!("missed: {}, overlap: {}", spec.missed, spec.overlap),
            next.unwrap_or_default(),
            schedule.last_run.map(|run| run.to_string()).unwrap_or_default(),
        ]
    };
    listing(page, "No schedules.", &["NAME", "WORKFLOW", "WHEN", "RULES", "NEXT", "LAST RUN"], row)
}

pub fn skipped(skipped: &[Skipped]) -> String {
    skipped.iter().map(|skipped| format!("Skipped {}: {}\n", skipped.path, skipped.reason)).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn listing<T>(page: &Page<T>, when_empty: &str, header: &[&str], row: impl Fn(&T) -> Vec<String>) -> String {
    if page.items.is_empty() {
        return when_empty.to_owned();
    }
    table(header, page.items.iter().map(row).collect()) + &more(page)
}

pub(super) fn more<T>(page: &Page<T>) -> String {
    page.next.as_ref().map(|cursor| format!("There are more: add --cursor {cursor}")).unwrap_or_default()
}

pub(super) fn table(header: &[&str], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, header.iter().map(|name| (*name).to_owned()).collect());
    let widths: Vec<usize> = (0..header.len())
        .map(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| pad_str(cell, width + 2, Alignment::Left, None).into_owned())
            .collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

pub(super) fn brief(text: &str, width: usize) -> String {
    truncate_str(&super::harmless(text).split_whitespace().collect::<Vec<_>>().join(" "), width, "…").into_owned()
}

pub(super) fn time(time: DateTime<Utc>) -> String {
    time.with_timezone(&Local).format("%F %T").to_string()
}
