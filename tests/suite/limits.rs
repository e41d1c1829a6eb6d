//! Each default limit, at its edge and far past it, in processes whose memory and processor time are capped.

use std::{convert::Infallible, path::Path};

use axum::{Router, body::Body, routing::get};
use serde_json::{Value, json};
use tidegate_engine::{
    Engine,
    runs::{Run, RunStatus},
};

use crate::support::{
    process::{Finished, Process, Shell, example},
    receiver::serve,
    *,
};

const MIB: usize = 1024 * 1024;
/// 2 GiB, and five minutes.
const CAPPED: &str = r#"ulimit -d 2097152 && ulimit -t 300 && exec "$0" "$@""#;

struct Capped {
    shell: Shell,
    engine: Engine,
    _worker: Process,
}

fn capped(shell: &Shell, arguments: &[&str]) -> Process {
    let program = example("storm");
    shell.spawn_program(Path::new("/bin/sh"), &[&["-c", CAPPED, program.to_str().unwrap()], arguments].concat())
}

impl Capped {
    async fn start() -> Self {
        let url = database().await;
        let shell = Shell::on(&url);
        let config = "worker = { concurrency = 512, lease_seconds = 240 }\nfetch.allow_hosts = ['127.0.0.1']\ndigest.embeddings = false";
        let lowered = if is_full_size() { "" } else { "limits = { steps = 200, branches = 2_000 }" };
        shell.write("tidegate.toml", format!("{config}\n{lowered}"));
        Self { _worker: capped(&shell, &["worker"]), engine: Engine::builder().connect(&url).await.unwrap(), shell }
    }

    async fn submit(&self, arguments: &[&str], input: String) -> Finished {
        self.shell.write("input.json", input);
        capped(&self.shell, &[&["submit", "--input", "@input.json"], arguments].concat()).finish().await
    }

    async fn run(&self, workflow: &str, input: Value) -> Run {
        ended(&self.engine, self.submit(&[workflow], input.to_string()).await.expect(0).parse().unwrap()).await
    }

    async fn holds(&self, deed: &str, most: usize, far_over: usize, setting: &str) {
        let within = self.run("strain", json!({ deed: most })).await;
        assert_eq!(within.status, RunStatus::Succeeded, "{:?}", within.error);
        assert_mentions(&self.run("strain", json!({ deed: far_over })).await.error.unwrap().message, &[setting]);
    }
}

#[tokio::test]
async fn what_is_submitted() {
    let tidegate = Capped::start().await;
    let taking = |json: String| format!(r#"{{"take":{json}}}"#);
    let text = |bytes: usize| taking(format!("\"{}\"", "x".repeat(bytes - r#"{"take":""}"#.len())));
    let nested = |levels: usize| taking("[".repeat(levels - 1) + &"]".repeat(levels - 1));
    for input in [text(4 * MIB), nested(100)] {
        assert_eq!(tidegate.run("strain", serde_json::from_str(&input).unwrap()).await.status, RunStatus::Succeeded);
    }
    for (input, setting) in [
        (text(4 * MIB + 1), "limits.input_bytes"),
        (taking(format!("[{}0]", "0,".repeat(3 * MIB))), "limits.input_bytes"),
        (nested(101), "limits.json_depth"),
        (nested(1_000_000), "limits.json_depth"),
    ] {
        assert_mentions(tidegate.submit(&["strain"], input).await.refusal(2), &[setting]);
    }
    let endless = capped(&tidegate.shell, &["submit", "strain", "--input", "@/dev/zero"]).finish().await;
    assert_mentions(endless.refusal(2), &["limits.input_bytes"]);

    let batch = async |runs| tidegate.submit(&["strain", "--batch"], "\"behave\"\n".repeat(runs)).await;
    assert_mentions(batch(1_000_000).await.refusal(2), &["limits.batch"]);
    assert_eq!(batch(10_000).await.expect(0).lines().count(), 10_000);
}

#[tokio::test]
async fn what_a_step_does() {
    let tidegate = Capped::start().await;
    tidegate.holds("write_bytes", 16 * MIB - 100, 160 * MIB, "limits.output_bytes").await;
    tidegate.holds("nest", 20, usize::MAX, "limits.child_depth").await;
    let (steps, branches) = if is_full_size() { (10_000, 100_000) } else { (200, 2_000) };
    tidegate.holds("take_steps", steps, usize::MAX, "limits.steps").await;
    tidegate.holds("branch", branches, usize::MAX, "limits.branches").await;
}

#[tokio::test]
async fn what_is_fetched() {
    let feed = crate::digest::rss(&[]);
    let full = format!("{feed}{}", " ".repeat(20 * MIB - feed.len()));
    let endless = async || Body::from_stream(futures::stream::repeat(Ok::<_, Infallible>(&[b' '; 65_536][..])));
    let site = serve(Router::new().route("/full", get(async || full)).route("/endless", get(endless))).await;
    let feeds = json!({ "feeds": [format!("{site}/full"), format!("{site}/endless")] });
    let digest = Capped::start().await.run("digest", feeds).await.output.unwrap();
    let errors = digest["errors"].as_array().unwrap_or_else(|| panic!("{digest:#}"));
    assert_eq!(errors.len(), 1, "{errors:#?}");
    assert_mentions(&errors[0].to_string(), &["/endless", "limits.fetched_bytes"]);
}
