//! A run's events, as they come.

use std::io::{self, IsTerminal, Write};

use console::style;
use tidegate_engine::runs::{Event, EventKind};

use crate::terminal::harmless;

#[derive(Default)]
pub struct EventPrinter {
    /// Streamed text has left the cursor inside a line.
    is_mid_line: bool,
}

impl EventPrinter {
    pub fn print(&mut self, event: &Event) {
        let text = |field: &str| harmless(event.text(field));
        let line = match event.kind {
            // A log would only be cluttered by text that the result repeats.
            EventKind::Token if io::stderr().is_terminal() => {
                self.is_mid_line = !text("text").ends_with('\n');
                let _ = write!(io::stderr(), "{}", style(text("text")).dim().for_stderr());
                return;
            }
            EventKind::StageStart => {
                let attempt = event
                    .data
                    .get("attempt")
                    .filter(|attempt| **attempt != 1)
                    .map(|attempt| format!(" (attempt {attempt})"));
                style(format!("▸ {}{}", text("stage"), attempt.unwrap_or_default())).bold()
            }
            EventKind::Progress => style(format!("  {}", text("message"))),
            // An error that ends the run is reported once, at the end.
            EventKind::Error if !event.text("retry_at").is_empty() => {
                style(format!("  {}. It will be tried again.", text("message").trim_end_matches('.'))).yellow()
            }
            EventKind::Error if !event.text("limit").is_empty() => style(format!("  {}", text("message"))),
            EventKind::GateOpened => style(format!("⏸ {}", text("name"))).cyan().bold(),
            EventKind::GateDecided => {
                let action =
                    event.data.get("decision").and_then(|decision| decision["action"].as_str()).unwrap_or("decided");
                style(format!("  {}, by {}", harmless(action), text("decided_by")))
            }
            EventKind::RunWaiting => {
                let until = Some(text("until"))
                    .filter(|until| !until.is_empty())
                    .map(|until| format!(", until {:.19}Z", until));
                style(format!("⏸ {} {}", text("for"), text("name")).trim_end().to_owned() + &until.unwrap_or_default())
                    .cyan()
            }
            EventKind::GateEscalated => style(format!("  escalated to {}", text("group"))),
            EventKind::GateClosed => style(format!("  {}", text("status"))),
            EventKind::SignalReceived => style(format!("  signal {}, from {}", text("name"), text("sent_by"))),
            kind if event.data.contains_key("by") => {
                style(format!("{}, by {}", kind.to_string().trim_start_matches("run_"), text("by"))).yellow()
            }
            _ => return,
        };
        let gap = if std::mem::take(&mut self.is_mid_line) { "\n" } else { "" };
        let _ = writeln!(io::stderr(), "{gap}{}", line.for_stderr());
    }
}
