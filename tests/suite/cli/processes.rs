//! Real processes, killed for real.

use rustix::process::Signal;
use serde_json::json;
use tidegate_embedded::testing::TemporaryHome;
use tidegate_engine::Engine;

use super::mock_services;
use crate::{
    author::newsroom::{failed_checks, log, text},
    support::{
        blog::*,
        http::{Api, payload, run_path, waiting},
        process::{Process, Shell, example},
        *,
    },
};

struct Cluster {
    api: Api,
    server: Process,
    workers: Vec<Process>,
}

impl Cluster {
    async fn start(shell: &Shell, key: &str) -> Self {
        let server = shell.spawn(&["serve", "--workers", "0", "--listen", "127.0.0.1:0"]);
        let workers = vec![shell.spawn(&["worker"]), shell.spawn(&["worker"])];
        for worker in &workers {
            worker.logged("the worker is ready").await;
        }
        Self { api: Api { base: server.logged("listening on ").await, key: key.to_owned() }, server, workers }
    }

    /// Sends `signal` to every process, and returns their exit codes.
    async fn end(self, signal: Signal) -> Vec<Option<i32>> {
        let mut codes = Vec::new();
        for process in self.workers.into_iter().chain([self.server]) {
            process.signal(signal);
            codes.push(process.finish().await.code);
        }
        codes
    }
}

#[tokio::test]
async fn a_run_outlives_a_killed_worker_and_a_restart_of_everything_and_repeats_no_recorded_call() {
    let (home, mut shell) = (TemporaryHome::create().unwrap(), Shell::new());
    shell.set("TIDEGATE_HOME", home.path());
    let (mut provider, exa) = mock_services(&mut shell).await;
    let key = shell.run(&["keys", "create", "--role", "admin"]).await.expect(0).to_owned();
    let database = Engine::builder().connect(&home.postgres().start().await.unwrap()).await.unwrap();
    let mut cluster = Cluster::start(&shell, &key).await;
    let run = cluster.api.approve(&cluster.api.submit("author", ENGLISH.input()).await).await;
    payload(&run, "corpus_warning");

    // Three sections are written and recorded, and the answer for the fourth has begun.
    let (hanging, release) = provider.hang_next(|call| is_for(call, ENGLISH.subheading)).await;
    let decision = format!("/v1/gates/{}/decision", text(&run["gates"][0]["id"]));
    cluster.api.post(&decision, json!({ "action": "approve" })).await.expect(200);
    hanging.reached(1).await;
    let owner =
        "SELECT w.name FROM tidegate.jobs j JOIN tidegate.workers w ON w.id = j.worker_id WHERE j.node = 'write'";
    let owner: String = sqlx::query_scalar(owner).fetch_one(database.pool()).await.unwrap();
    let place = cluster.workers.iter().position(|worker| owner.ends_with(&format!(":{}", worker.id()))).unwrap();
    let victim = cluster.workers.remove(place);
    victim.signal(Signal::KILL);
    victim.finish().await;
    drop(release);

    let run = cluster.api.get(&waiting(&run_path(&run))).await.expect(200);
    let review = payload(&run, "draft_review");
    assert!(failed_checks(review).is_empty() && !text(&review["draft"]).contains("UNFINISHED"), "{review:#}");
    let steps = cluster.api.of_run(&run, "/steps").await.expect(200);
    let attempts = &steps["items"].as_array().unwrap().iter().find(|step| step["node"] == "write").unwrap()["attempts"];
    assert_eq!([&attempts[0]["outcome"], &attempts[1]["outcome"]], ["crashed", "succeeded"]);
    assert_ne!(attempts[0]["worker_id"], attempts[1]["worker_id"]);

    assert_eq!(cluster.end(Signal::KILL).await, [None, None]);
    home.crash().await.unwrap();
    let cluster = Cluster::start(&shell, &key).await;
    assert_eq!(cluster.api.of_run(&run, "").await.expect(200), run);
    let watcher = shell.spawn(&["watch", text(&run["id"]), "--yes", "--json"]);
    assert_eq!(watcher.finish().await.json(0)["output"]["outcome"], "published");

    assert_eq!(log(&database).await.len(), 1);
    let calls = unjudged(&provider);
    let repeated: Vec<_> = (0..calls.len()).filter(|place| calls[..*place].contains(&calls[*place])).collect();
    assert!(
        repeated.len() == 1 && is_for(&calls[repeated[0]], ENGLISH.subheading),
        "only the call in flight: {repeated:?}"
    );
    assert_eq!((calls.len(), exa.searches().len()), (CALLS_TO_PLAN + CALLS_TO_WRITE + 1, 1));
    let events = cluster.api.events(&run, None).await.through("run_finished").await;
    assert!(events.iter().zip(1..).all(|(event, number)| event["id"] == number));
    assert_eq!(cluster.end(Signal::TERM).await, [Some(0); 3]);
}

#[tokio::test]
async fn the_example_serves_its_workflow() {
    let shell = Shell::on(&database().await);
    let example = shell.spawn_program(&example("announcement"), &["127.0.0.1:0"]);
    let printed = example.printed("URL=").await;
    let (base, key) = printed.split_once(" KEY=").unwrap();
    let api = Api { base: base.to_owned(), key: key.to_owned() };

    let run = api.submit("announcement", json!({ "text": "We ship.", "teams": ["sales", "support"] })).await;
    assert_eq!(payload(&run, "review"), &json!(["Dear sales: We ship.", "Dear support: We ship."]));
    assert_eq!(api.decide(&run, json!({ "send": true })).await["output"], true);
}

#[tokio::test]
async fn serve_puts_no_sign_in_link_in_a_log() {
    let shell = Shell::on(&database().await);
    let server = shell.spawn(&["serve", "--workers", "0", "--listen", "127.0.0.1:0"]);
    server.logged("tidegate keys link").await;
    server.signal(Signal::TERM);
    let log = server.finish().await;
    assert!(!log.stderr.contains("sign-in#") && log.expect(0).is_empty(), "{log:?}");
    assert_mentions(shell.run(&["keys", "link"]).await.expect(0), &["/sign-in#"]);
}
