use std::{collections::BTreeMap, time::Duration};

use serde_json::json;
use tidegate_engine::{
    Client, Error,
    runs::{Missed, Overlap, Run, ScheduleSpec},
    testing::advance_clock,
};

use super::gates::reviewed;
use crate::support::{by_hand::ByHand, *};

fn daily() -> ScheduleSpec {
    // Half a day away from now, so that no tick comes by the real clock.
    let hour = (chrono::Timelike::hour(&chrono::Utc::now()) + 12) % 24;
    ScheduleSpec::new(format!("0 {hour} * * *"), "flow", json!({ "from": "schedule" }))
}

async fn runs_of(client: &Client, schedule: &str) -> Vec<Run> {
    client.runs(&serde_json::from_value(json!({ "schedule": schedule })).unwrap()).await.unwrap().items
}

#[tokio::test(flavor = "multi_thread")]
async fn each_tick_gets_one_run_however_many_workers_see_it() {
    let engine = engine(one_step(async |_, state| Ok(json!(state)))).await;
    let client = engine.tenant("blog");
    client.set_schedule("daily", daily()).await.unwrap();
    let _workers = futures::future::join_all((0..3).map(|_| worker(&engine))).await;
    let rivals = futures::future::join_all((0..3).map(|_| ByHand::join(&engine))).await;
    for day in 1..=5 {
        advance_clock(&engine, DAY).await.unwrap();
        futures::future::try_join_all(rivals.iter().map(|rival| rival.queue.do_chores())).await.unwrap();
        until("the tick's run has ended", async || {
            count(&engine, "tidegate.runs WHERE status = 'succeeded'").await >= day
        })
        .await;
    }
    let (runs, schedule) = (runs_of(&client, "daily").await, client.schedule("daily").await.unwrap());
    assert_eq!(
        (runs.len(), &runs[0].output, schedule.last_run),
        (5, &Some(json!({ "from": "schedule" })), Some(runs[0].id))
    );
    assert_eq!((schedule.next_tick.unwrap() - schedule.last_tick.unwrap()).num_hours(), 24);
}

#[tokio::test]
async fn a_schedule_that_cannot_be_read_holds_up_no_other() {
    let engine = engine(reviewed()).await;
    for name in ["foreign", "sound"] {
        engine.client().set_schedule(name, daily()).await.unwrap();
    }
    execute(&engine, "UPDATE tidegate.schedules SET time_zone = 'Moon/Tycho' WHERE name = 'foreign'").await;
    advance_clock(&engine, DAY).await.unwrap();
    ByHand::join(&engine).await.queue.do_chores().await.unwrap();
    assert_eq!(
        [runs_of(&engine.client(), "foreign").await.len(), runs_of(&engine.client(), "sound").await.len()],
        [0, 1]
    );
}

#[tokio::test]
async fn ticks_that_were_missed_follow_their_rule() {
    let engine = engine(reviewed()).await;
    for (name, missed) in [("latest", Missed::Latest), ("all", Missed::All), ("skip", Missed::Skip)] {
        let mut spec = daily();
        spec.missed = missed;
        engine.client().set_schedule(name, spec).await.unwrap();
    }
    advance_clock(&engine, DAY * 4).await.unwrap();
    ByHand::join(&engine).await.queue.do_chores().await.unwrap();
    for (name, runs) in [("latest", 1), ("all", 4), ("skip", 0)] {
        assert_eq!(runs_of(&engine.client(), name).await.len(), runs, "{name}");
        assert_eq!(engine.client().schedule(name).await.unwrap().last_skipped_tick.is_some(), runs < 4);
    }
}

#[tokio::test]
async fn ticks_that_overlap_a_parked_run_follow_their_rule() {
    let kit = kit(reviewed()).await;
    let client = kit.client();
    for (name, overlap) in [("allow", Overlap::Allow), ("skip", Overlap::Skip), ("wait", Overlap::Wait)] {
        let mut spec = daily();
        spec.overlap = overlap;
        client.set_schedule(name, spec).await.unwrap();
    }
    kit.advance(DAY * 3).await.unwrap();
    for (name, while_parked, once_ended) in [("allow", 3, 3), ("skip", 1, 1), ("wait", 1, 2)] {
        let runs = runs_of(&client, name).await;
        kit.answer(&runs[0].gates[0], json!({ "approve": true })).await.unwrap();
        assert_eq!((runs.len(), runs_of(&client, name).await.len()), (while_parked, once_ended), "{name}");
    }
}

#[tokio::test]
async fn a_paused_schedule_makes_up_for_nothing() {
    let kit = kit(reviewed()).await;
    kit.client().set_schedule("daily", daily()).await.unwrap();
    kit.client().pause_schedule("daily", true).await.unwrap();
    kit.advance(DAY * 3).await.unwrap();
    kit.client().pause_schedule("daily", false).await.unwrap();
    for (time, runs) in [(Duration::ZERO, 0), (DAY, 1)] {
        kit.advance(time).await.unwrap();
        assert_eq!(runs_of(&kit.client(), "daily").await.len(), runs);
    }
}

#[tokio::test]
async fn a_config_owns_its_schedules_and_a_restart_loses_no_tick() {
    let engine = engine(reviewed()).await;
    let (client, spec) = (engine.client(), daily());
    let config = |names: &[&str]| BTreeMap::from_iter(names.iter().map(|name| ((*name).to_owned(), spec.clone())));
    client.set_schedule("by api", daily()).await.unwrap();
    client.sync_schedules(&config(&["kept", "dropped"])).await.unwrap();
    assert!(matches!(client.set_schedule("kept", daily()).await, Err(Error::Conflict(_))));
    assert!(matches!(client.remove_schedule("kept").await, Err(Error::Conflict(_))));

    advance_clock(&engine, DAY).await.unwrap();
    client.sync_schedules(&config(&["kept"])).await.unwrap();
    ByHand::join(&engine).await.queue.do_chores().await.unwrap();
    let schedules = client.schedules().await.unwrap();
    assert_eq!(
        Vec::from_iter(schedules.iter().map(|schedule| (&*schedule.name, schedule.last_run.is_some()))),
        [("by api", true), ("kept", true)]
    );
}
