use std::time::Duration;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use tidegate_delivery::{Courier, CourierHandle};
use tidegate_engine::{
    Engine, RunId, Submission,
    outbox::{Delivery, DeliveryFilter, DeliveryStatus},
    testing::advance_clock,
};

use super::{Drill, reviewed};
use crate::support::{
    by_hand::ByHand,
    process::Shell,
    receiver::Receiver,
    tools::{Port, Smtp},
    *,
};

const SECRET: &[u8] = b"thirty-two bytes of webhook key!";

pub async fn courier(engine: &Engine, settings: Value) -> CourierHandle {
    Courier::new(&serde_json::from_value(settings).unwrap(), "default").unwrap().start(engine).await.unwrap()
}

fn hook(receiver: &Receiver, mut more: Value) -> Value {
    (more["webhook"], more["secret"]) =
        (json!(format!("{}/token-in-path", receiver.url)), json!(format!("whsec_{}", STANDARD.encode(SECRET))));
    json!({ "public_url": "https://tide.example/", "notify": { "hook": more } })
}

pub async fn deliveries(engine: &Engine) -> Vec<Delivery> {
    engine.client().deliveries(&DeliveryFilter::default()).await.unwrap().items
}

pub async fn parked(engine: &Engine, input: Value) -> RunId {
    let run = submit(engine, input).await;
    ByHand::join(engine).await.finish_all().await;
    run
}

pub async fn approve(engine: &Engine, run: RunId) {
    let gate = engine.client().run(run).await.unwrap().gates[0].id;
    engine.client().decide(gate, json!({ "action": "approve" }), "editor").await.unwrap();
    ByHand::join(engine).await.finish_all().await;
}

#[tokio::test]
async fn notices_that_were_written_while_nobody_delivered_arrive_signed() {
    let (engine, receiver) = (engine(reviewed()).await, Receiver::start().await);
    let settings = hook(&receiver, json!({ "on": ["gate_opened", "run_succeeded", "run_failed"] }));
    courier(&engine, settings.clone()).await.stop().await;
    let run = parked(&engine, json!({})).await;
    approve(&engine, run).await;
    parked(&engine, json!({ "fail": "it broke" })).await;
    engine.tenant("other").submit(Submission::new("flow", json!({}))).await.unwrap();
    ByHand::join(&engine).await.finish_all().await;
    assert!(receiver.all().is_empty());
    assert_eq!(engine.client().prune(Duration::ZERO).await.unwrap(), 0, "unsent notices would be lost");

    courier(&engine, settings).await.stop().await;
    let mut requests = receiver.all();
    requests.sort_by_key(|request| request.json()["type"].to_string());
    let [opened, failed, succeeded] = [0, 1, 2].map(|place| requests[place].json());
    assert_eq!(
        (requests.len(), &opened["type"], &succeeded["type"]),
        (3, &json!("gate_opened"), &json!("run_succeeded"))
    );
    assert_eq!(
        opened["data"]["gate"]["review_url"],
        format!("https://tide.example/gates/{}", opened["data"]["gate"]["id"].as_str().unwrap())
    );
    assert_eq!((&succeeded["data"]["run_id"], &failed["data"]["error"]["message"]), (&json!(run), &json!("it broke")));
    for request in requests {
        let signed = [
            format!("{}.{}.", request.header("webhook-id"), request.header("webhook-timestamp")).as_bytes(),
            &request.body,
        ]
        .concat();
        let signature = STANDARD.decode(request.header("webhook-signature").strip_prefix("v1,").unwrap()).unwrap();
        Hmac::<sha2::Sha256>::new_from_slice(SECRET).unwrap().chain_update(signed).verify_slice(&signature).unwrap();
    }
}

#[tokio::test]
async fn a_notice_that_cannot_be_written_takes_its_transition_with_it() {
    let (engine, receiver) = (engine(reviewed()).await, Receiver::start().await);
    courier(&engine, hook(&receiver, json!({ "on": ["run_cancelled"] }))).await.stop().await;
    let run = parked(&engine, json!({})).await;
    execute(&engine, "ALTER TABLE tidegate.deliveries ADD CHECK (false)").await;
    assert!(engine.client().cancel(run, "operator").await.is_err());
    assert_eq!((engine.client().run(run).await.unwrap().gates.len(), count(&engine, "tidegate.audit").await), (1, 0));
}

#[tokio::test]
async fn a_failing_webhook_is_tried_under_one_id_for_three_days_and_one_that_is_gone_no_more() {
    let (engine, receiver) = (engine(reviewed()).await, Receiver::start().await);
    let settings = hook(&receiver, json!({ "on": ["gate_opened"] }));
    let deliver = async || courier(&engine, settings.clone()).await.stop().await;
    deliver().await;
    receiver.answer_with(302);
    parked(&engine, json!({})).await;
    let mut last_try = None;
    while let Some(due) = deliveries(&engine).await[0].due_at {
        let now: chrono::DateTime<chrono::Utc> =
            sqlx::query_scalar("SELECT tidegate.now()").fetch_one(engine.pool()).await.unwrap();
        advance_clock(&engine, (due - now).to_std().unwrap_or_default() + Duration::from_millis(1)).await.unwrap();
        deliver().await;
        last_try = Some(due);
    }
    let given_up = &deliveries(&engine).await[0];
    assert_eq!(
        (given_up.status, given_up.error.as_deref()),
        (DeliveryStatus::Failed, Some("the webhook answered 302 Found"))
    );
    assert_eq!((last_try.unwrap() - given_up.created_at).num_days(), 3);

    receiver.answer_with(204);
    assert_eq!(engine.client().retry_deliveries().await.unwrap(), 1);
    deliver().await;
    assert_eq!(deliveries(&engine).await[0].status, DeliveryStatus::Delivered);
    let requests = receiver.all();
    assert!(
        requests.len() == 16
            && requests.iter().all(|request| request.header("webhook-id") == requests[0].header("webhook-id"))
    );

    receiver.answer_with(410);
    parked(&engine, json!({})).await;
    deliver().await;
    parked(&engine, json!({})).await;
    assert_eq!(
        Vec::from_iter(deliveries(&engine).await.iter().map(|delivery| delivery.status)),
        [DeliveryStatus::Failed, DeliveryStatus::Delivered]
    );
}

#[tokio::test]
async fn slack_hears_only_of_its_own_groups_gates_that_are_still_open_when_overdue() {
    let (engine, receiver) = (engine(reviewed()).await, Receiver::start().await);
    let settings = hook(
        &receiver,
        json!({ "on": ["gate_overdue"], "format": "slack", "groups": ["editors"], "overdue_hours": 2 }),
    );
    let deliver = async || courier(&engine, settings.clone()).await.stop().await;
    deliver().await;
    parked(&engine, json!({ "group": "lawyers" })).await;
    approve(&engine, parked(&engine, json!({ "group": "editors" })).await).await;
    let forgotten =
        parked(&engine, json!({ "group": "editors", "message": "<!channel> & <https://evil.example|click>" })).await;
    deliver().await;
    assert!(receiver.all().is_empty());

    advance_clock(&engine, DAY / 8).await.unwrap();
    let _courier = courier(&engine, settings.clone()).await;
    let text = receiver.at_least(1).await[0].json()["text"].to_string();
    assert_mentions(
        &text,
        &[
            "Overdue: flow still waits at review",
            &forgotten.to_string(),
            "&lt;!channel&gt; &amp; &lt;https",
            "|Review it>",
        ],
    );
    assert_eq!(deliveries(&engine).await.len(), 1);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_dead_mail_server_holds_up_no_run_and_gets_its_mail_when_it_is_back() {
    let (mut shell, port) = (Shell::on(&database().await), Port::reserve());
    shell.set("SMTP_HOST", "127.0.0.1").set("SMTP_PORT", port.number.to_string());
    shell.set("HITL_REVIEWER_EMAIL", "desk@example.com, chief@example.com");
    let drill = Drill::serve(shell, "2").await;
    let run =
        drill.api.submit("drill", json!({ "trouble": "decision", "x": "\r\nBcc: spy@example.com\r\n.\r\n" })).await;
    let is_failing =
        async || drill.api.get("/v1/deliveries?failing=true").await.text.contains("the mail server 127.0.0.1");
    until("the mail has failed", is_failing).await;
    assert_eq!(drill.api.submit("drill", json!({ "trouble": "none" })).await["status"], "succeeded");
    assert_mentions(drill.run(&["doctor"]).await.expect(1), &["FAILED  mail", "deliveries --retry"]);

    let smtp = Smtp::start(port).await;
    drill.run(&["deliveries", "--retry"]).await.expect(0);
    let mail = &smtp.at_least(1).await[0];
    assert_eq!(
        (&*mail.to, &*mail.subject),
        ("desk@example.com, chief@example.com", "[Tidegate] drill waits for a decision at review")
    );
    let link = mail.text.lines().find_map(|line| line.trim().strip_prefix(&drill.api.base)).unwrap();
    assert_mentions(&drill.api.with_key("").get(link).await.text, &["main.js"]);
    assert_eq!(drill.api.of_run(&run, "").await.expect(200)["gates"], run["gates"]);
    assert_mentions(drill.run(&["doctor"]).await.expect(0), &["ok      mail"]);

    // A run that is worked at a terminal sends its mail before the command ends.
    let Drill { shell, server, .. } = drill;
    drop(server);
    shell
        .spawn_program(&process::example("drill"), &["run", "drill", "--input", r#"{"trouble": "decision"}"#])
        .finish()
        .await
        .expect(3);
    assert_eq!(smtp.mails().len(), 2);
}

#[tokio::test]
async fn bad_settings_stop_start_up_and_name_their_key() {
    for (config, expected) in [
        ("[mail]\nreviewers = [\"desk@example.com\"]", "set SMTP_HOST"),
        ("[mail]\nhost = \"h\"\nreviewers = [\"desk\"]", "line 3: mail.reviewers"),
        ("[notify.a]\nwebhook = \"https://a.example/hunter2\"", "notify.a.secret"),
        ("[notify.a]\nwebhook = \"hunter2\"\nformat = \"slack\"", "notify.a.webhook"),
        ("[notify.a]\non = [\"gate_open\"]", "did you mean `gate_opened`"),
        ("[notify.a]", "either `mail` or `webhook`"),
        ("[traces]\nexport = \"gs://bucket\"", "s3://bucket/prefix"),
    ] {
        let shell = Shell::new();
        shell.write("tidegate.toml", config);
        let refused = shell.run(&["worker"]).await;
        assert!(refused.refusal(2).contains(expected) && !refused.stderr.contains("hunter2"), "{}", refused.stderr);
    }
}
