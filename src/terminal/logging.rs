//! Logs, on standard error.

use std::io;

use serde::Deserialize;
use tracing_subscriber::{EnvFilter, layer::SubscriberExt, util::SubscriberInitExt};

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogFormat {
    #[default]
    Text,
    /// An object to a line. Within a step it has `run`, `step`, `node`, `attempt`, `worker` and `tenant`.
    Json,
}

/// A service logs what it does; any other command logs only warnings, as plain lines. `RUST_LOG` replaces both.
pub fn start_logging(is_service: bool, format: LogFormat) {
    let default = if is_service { "off,tidegate=info" } else { "off,tidegate=warn" };
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default));
    // async-openai logs the bodies that it cannot read, in which a provider may have echoed its key.
    let filter = "async_openai=off".parse().into_iter().fold(filter, EnvFilter::add_directive);
    if is_service && format == LogFormat::Json {
        let json = json_subscriber::layer()
            .with_writer(io::stderr)
            .flatten_event(true)
            .with_current_span(false)
            .with_span_list(false);
        return tracing_subscriber::registry().with(filter).with(json.flatten_span_list_on_top_level(true)).init();
    }
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(console::colors_enabled_stderr())
        .with_target(false);
    if is_service { logger.init() } else { logger.without_time().with_level(false).init() }
}
