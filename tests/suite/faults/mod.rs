//! Real processes under a seeded schedule of faults, and a checker of what came of it.

mod checker;
mod clients;
mod cluster;
mod locks;
mod provider;
mod rogues;
mod wire;

use futures::future::join_all;
use rand::{
    Rng, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::support::{assert_mentions, execute, is_full_size, world::PIPELINES};
use cluster::{Cluster, FAULTS, FAULTS_OF_APPS, Fault};

const SHAPES: [&str; 6] = ["plain", "branches", "children", "gate", "sleep", "cancel"];

/// Each fault strikes a wave of runs at a random point. Returns the broken guarantees.
///
/// A wave is led by a run of the next of the `pipelines`, and begins once that has called its model.
async fn storm(
    mut cluster: Cluster,
    faults: &[Fault],
    runs_per_fault: usize,
    pipelines: &[&'static str],
    rng: &mut StdRng,
) -> Vec<String> {
    let (clients, mut told) = (cluster.clients(), Vec::new());
    for (wave, fault) in faults.iter().enumerate() {
        let (pipeline, name) = (pipelines.iter().cycle().nth(wave), format!("{wave}-pipeline"));
        let (runs_per_fault, calls_before) = (runs_per_fault - pipeline.iter().count(), cluster.provider.expect(&name));
        let leader = join_all(pipeline.map(|pipeline| clients.drive(name.clone(), pipeline)));
        let language = |run: usize| if cluster.has_python && run % 4 != 3 { clients::IN_PYTHON } else { "" };
        let named = |run: usize| format!("{wave}-{run}{}", language(run));
        let runs = (0..runs_per_fault).map(|run| clients.drive(named(run), SHAPES.choose(rng).unwrap()));
        let runs = join_all(Vec::from_iter(runs));
        let (victim, after_requests) = (rng.random_range(0..6), rng.random_range(1..=runs_per_fault * 2));
        println!("wave {wave}: {fault:?}");
        let followers = async {
            cluster.provider.until(calls_before, |seen| (pipeline.is_none() || !seen.is_empty()).then_some(())).await;
            cluster.prepare(*fault);
            tokio::join!(runs, cluster.strike(*fault, victim, after_requests)).0
        };
        let (leader, followers) = tokio::join!(leader, followers);
        told.extend(leader.into_iter().chain(followers));
    }
    checker::check(&cluster, &told).await
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|number| number.parse().unwrap())
}

/// The variables make it the long run of `docs/guarantees.md`.
async fn findings_of(cluster: Cluster, kinds: &[Fault], pipelines: &[&'static str]) -> Vec<String> {
    let seed = setting("TIDEGATE_SEED").unwrap_or_else(rand::random);
    println!("TIDEGATE_SEED={seed}");
    let (mut rng, count) =
        (StdRng::seed_from_u64(seed), setting("TIDEGATE_FAULTS").map_or(kinds.len(), |count| count as usize));
    let mut faults = Vec::from_iter(kinds.iter().copied().cycle().take(count));
    faults.shuffle(&mut rng);
    let runs_per_fault = setting("TIDEGATE_RUNS").map_or(12, |runs| runs as usize / count);
    storm(cluster, &faults, runs_per_fault, pipelines, &mut rng).await
}

#[tokio::test(flavor = "multi_thread")]
async fn no_fault_breaks_a_guarantee() {
    let cluster = Cluster::start().await;
    cluster.stock().await;
    assert_eq!(findings_of(cluster, &FAULTS, &PIPELINES).await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Python, with pydantic and openai"]
async fn python_workflows_keep_every_guarantee() {
    let shared = FAULTS.into_iter().step_by(if is_full_size() { 1 } else { 3 });
    let kinds = Vec::from_iter(shared.chain(FAULTS_OF_APPS));
    assert_eq!(findings_of(Cluster::with_python().await, &kinds, &[]).await, [""; 0]);
}

/// What the checker finds once a trigger has done `sabotage` to every row that is written to `table`.
async fn findings_after(table: &str, sabotage: &str, faults: &[Fault]) -> String {
    let cluster = Cluster::start().await;
    let trigger = format!(
        "CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {sabotage}; RETURN NEW; END';
         CREATE TRIGGER sabotage BEFORE INSERT OR UPDATE ON tidegate.{table} FOR EACH ROW EXECUTE FUNCTION sabotage();
         ALTER TABLE tidegate.attempts DROP CONSTRAINT attempts_pkey"
    );
    execute(&cluster.database, &trigger).await;
    storm(cluster, faults, 12, &[], &mut StdRng::seed_from_u64(1)).await.join("\n")
}

#[tokio::test(flavor = "multi_thread")]
async fn the_checker_fails_without_fencing() {
    let findings = findings_after("jobs", "NEW.epoch := least(NEW.epoch, 1)", &[Fault::WakeATakenOverWorker; 3]).await;
    assert_mentions(&findings, &["G2", "had lost its lease"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_checker_fails_without_the_record_of_calls() {
    let findings =
        findings_after("once_results", "NEW.key := gen_random_uuid()", &[Fault::KillWorkersBetweenCalls]).await;
    assert_mentions(&findings, &["G5", "after its answer was recorded"]);
}
