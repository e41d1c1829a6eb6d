//! How long the API takes to list, find, get and explain runs, in a small database and in a large one.

use std::time::{Duration, Instant};

use serde_json::Value;
use tidegate_engine::{Ctx, END, Engine, Gate, Next, Node, Role, Workflow, runs::RunStatus, sqlx, testing::TestKit};

type Fault = Box<dyn std::error::Error>;

const ASK: Node = Node::new("ask");
const REVIEW: Gate<u32, bool> = Gate::new("review");
const TRIALS: usize = 15;
const FINISHED: i32 = 1_000_000;
const PARKED: i32 = 100_000;

/// Copies the run `$1` and its gates `$2` times, a second apart and ending `$3` seconds ago. One in a
/// thousand gets the project `rare`, and one in a hundred a thread.
const COPY: &str = "
    WITH copies AS MATERIALIZED (
        SELECT tidegate.new_id() AS id, tidegate.new_id() AS gate, n, now() - make_interval(secs => $2 - n + $3) AS at
        FROM generate_series(1, $2) n
    ), runs AS (
        INSERT INTO tidegate.runs (id, tenant, project, workflow, version, priority, status, input, input_checked, output, error,
                                   ancestors, root_id, standing, last_event, wait, created_at, started_at, finished_at, thread)
        SELECT c.id, tenant, CASE WHEN n % 1000 = 0 THEN 'rare' END, workflow, version, priority, status, input, input_checked, output, error,
               ancestors, c.id, standing, last_event, replace(wait::text, wait ->> 'id', gate::text)::json,
               at, at, CASE WHEN finished_at IS NOT NULL THEN at END,
               CASE WHEN n % 100 = 0 THEN 'ticket-' || n / 1000 END
        FROM tidegate.runs r, copies c WHERE r.id = $1
    )
    INSERT INTO tidegate.gates (id, run_id, root_id, tenant, step_id, name, payload, groups, opened_at, status, decision, decided_by, closed_at)
    SELECT gate, c.id, c.id, tenant, step_id, name, payload, groups, at, status, decision, decided_by, closed_at
    FROM tidegate.gates, copies c WHERE run_id = $1";

/// Gives every run a title of five words, from 20,000 of which the first are far more common, and one in fifty an outcome of its
/// own. The oldest tenth also have `legacy`, a word that has fallen out of use.
const CAPTION: &str = "
    INSERT INTO tidegate.captions (run_id, tenant, title, outcome, words)
    SELECT id, tenant, array_to_string(words, ' '), CASE WHEN n % 50 = 0 THEN 'rejected' ELSE 'approved' END, array_to_tsvector(words)
    FROM (SELECT id, tenant, row_number() OVER (ORDER BY id) AS n FROM tidegate.runs) r, LATERAL (
        SELECT ARRAY(SELECT 'w' || floor(20000 ^ random()) || 'x' FROM generate_series(1, 5) WHERE n > 0)
               || CASE WHEN n <= 110000 THEN ARRAY['legacy'] END AS words) title";

async fn median(url: &str, key: &str, http: &reqwest::Client) -> Result<(Duration, usize), Fault> {
    let (mut times, mut items) = (Vec::new(), 0);
    for _ in 0..TRIALS {
        let began = Instant::now();
        let answer: Value = http.get(url).bearer_auth(key).send().await?.error_for_status()?.json().await?;
        times.push(began.elapsed());
        items = answer["items"].as_array().map_or(1, Vec::len);
    }
    times.sort();
    Ok((times[TRIALS / 2], items))
}

#[tokio::main]
async fn main() -> Result<(), Fault> {
    let workflow =
        Workflow::<(), (), ()>::new("review", 1, |()| ())
            .node(ASK, async |_: Ctx, ()| Ok(Next::gate(REVIEW, 1, ())))
            .to(REVIEW)
            .gate(REVIEW, async |_: Ctx, (), approved| {
                if approved { Ok(Next::end((), ())) } else { Err(tidegate_engine::StepError::fatal("rejected")) }
            })
            .to(END);
    let engine = Engine::builder()
        .workflow(workflow.build()?)
        .connect(&tidegate_embedded::testing::fresh_database().await?)
        .await?;
    let kit = TestKit::new(engine.clone()).await?;
    let failed = kit.answer(&kit.start("review", ()).await?.gates[0], false).await?;
    let succeeded = kit.answer(&kit.start("review", ()).await?.gates[0], true).await?;
    let parked = kit.start("review", ()).await?;
    assert_eq!(
        [failed.status, succeeded.status, parked.status],
        [RunStatus::Failed, RunStatus::Succeeded, RunStatus::Waiting]
    );

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let (base, key) = (
        format!("http://{}", listener.local_addr()?),
        engine.client().create_key("bench", Role::Viewer, &[]).await?.key,
    );
    tokio::spawn(tidegate_api::serve(engine.clone(), listener, std::future::pending()));
    let (http, week_ago) =
        (reqwest::Client::builder().no_proxy().build()?, (chrono::Utc::now() - chrono::Days::new(7)).date_naive());
    let paths = [
        "/v1/runs".to_owned(),
        "/v1/runs?status=waiting".to_owned(),
        "/v1/runs?status=succeeded".to_owned(),
        "/v1/runs?status=failed".to_owned(),
        "/v1/runs?status=running".to_owned(),
        "/v1/runs?project=rare".to_owned(),
        "/v1/runs?workflow=other".to_owned(),
        format!("/v1/runs?created_before={week_ago}"),
        "/v1/runs?search=w1x".to_owned(),
        "/v1/runs?search=w300x".to_owned(),
        "/v1/runs?search=w19000x".to_owned(),
        "/v1/runs?search=w1x+w19000x".to_owned(),
        "/v1/runs?search=w20x+w30x".to_owned(),
        "/v1/runs?search=legacy".to_owned(),
        "/v1/runs?search=nothing".to_owned(),
        "/v1/runs?search=ticket-7".to_owned(),
        format!("/v1/runs?search={}", &succeeded.id.to_string()[28..]),
        "/v1/runs?outcome=rejected".to_owned(),
        "/v1/runs?outcome=unheard_of".to_owned(),
        "/v1/runs?search=w1x&status=failed".to_owned(),
        "/v1/runs?search=w1x&outcome=rejected".to_owned(),
        "/v1/runs?search=w300x&outcome=rejected".to_owned(),
        "/v1/runs?search=w300x&workflow=review".to_owned(),
        "/v1/runs?search=legacy&workflow=review".to_owned(),
        "/v1/runs?search=legacy&outcome=approved".to_owned(),
        "/v1/runs?search=nothing&workflow=review".to_owned(),
        format!("/v1/runs/{}", parked.id),
        "/v1/gates".to_owned(),
        "/v1/stuck".to_owned(),
        "/v1/stuck?reason=waiting_for_decision".to_owned(),
        "/v1/stuck?reason=waiting_for_decision&older_than=9999999".to_owned(),
    ];
    let mut small = Vec::new();
    for path in &paths {
        small.push(median(&format!("{base}{path}"), &key, &http).await?.0);
    }
    let copies = [
        (failed.id, FINISHED / 100, FINISHED + PARKED),
        (succeeded.id, FINISHED / 100 * 99, PARKED),
        (parked.id, PARKED, 0),
    ];
    for (run, times, ago) in copies {
        sqlx::query(COPY).bind(run).bind(times).bind(ago).execute(engine.pool()).await?;
    }
    sqlx::query(CAPTION).execute(engine.pool()).await?;
    sqlx::raw_sql("VACUUM ANALYZE").execute(engine.pool()).await?;
    println!("Medians of {TRIALS} requests, with 3 runs and with {FINISHED} finished and {PARKED} parked ones:");
    for (path, small) in paths.iter().zip(small) {
        let (large, items) = median(&format!("{base}{path}"), &key, &http).await?;
        println!("{path:60} {small:7.1?} {large:7.1?} {:5.1} times, {items} items", large.div_duration_f64(small));
    }
    Ok(())
}
