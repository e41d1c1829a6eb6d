//! The operator's pages, on the real binary.

use rustix::process::Signal;
use serde_json::json;

use super::{
    SCRIPT,
    browser::{Browser, ENTER},
};
use crate::{
    operations::Drill,
    support::{
        http::run_path,
        process::{Process, Shell, example},
        *,
    },
};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_printed_link_opens_an_empty_console_that_takes_files_and_schedules_and_outlives_its_server() {
    let drill = Drill::serve(Shell::on(&database().await), "0").await;
    let printed = drill.run(&["--json", "keys", "link"]).await.json(0);
    let link = format!("/sign-in#{}", printed["link"].as_str().unwrap().split_once("/sign-in#").unwrap().1);
    let browser = Browser::start(&drill.api.base).await;
    browser.go(&link).await;
    browser.see("Nothing waits").await;
    let cookie = browser.cookie().await;
    assert!(cookie["httpOnly"] == true && cookie["sameSite"] == "Strict", "{cookie}");
    browser.inspect("empty-inbox").await;
    for (page, shown) in [
        ("Runs", "There are no runs yet"),
        ("Start a run", "Choose a workflow"),
        ("Stuck", "Nothing is stuck"),
        ("Workers", "No worker is running"),
        ("Usage", "No model was called"),
        ("Schedules", "There are no schedules"),
        ("Collections", "empty"),
    ] {
        browser.press_in("nav", page).await;
        browser.see(shown).await;
    }
    browser.inspect("collections").await;

    drill.shell.write("tides.txt", format!("The moon pulls the sea, and so the tide rises twice a day. {SCRIPT}"));
    drill.shell.write("photo.png", "not a text");
    let [text, photo] = ["tides.txt", "photo.png"].map(|file| drill.shell.path(file).display().to_string());
    browser.press("sources").await;
    browser.type_in("[name=files]", &format!("{photo}\n{text}")).await;
    browser.press("Upload").await;
    browser.see("tides.txt: 1 added").await;
    browser.see_in(".notice.bad", "it is not Markdown, text, HTML, PDF, Word").await;
    browser.type_in("[name=q]", &format!("why the sea level changes{ENTER}")).await;
    browser.see_in("blockquote", "the tide rises").await;
    browser.inspect("collection").await;
    browser.type_in("[name=files]", &text).await;
    browser.press("Upload").await;
    browser.see("0 added, 0 updated, 1 unchanged").await;
    assert_eq!(drill.api.get("/v1/collections/sources/search?q=sea").await.expect(200)["items"][0]["key"], "tides.txt");

    browser.press_in("nav", "Collections").await;
    browser.type_in("[name=name]", &format!("new{ENTER}")).await;
    browser.type_in("[name=files]", &text).await;
    browser.press("Upload").await;
    browser.see("tides.txt: 1 added").await;
    browser.go("/collections/medicaid").await;
    browser.type_in("[name=files]", &text).await;
    browser.press("Upload").await;
    browser.press_in(".rows", "tides.txt").await;
    browser.see_in(".rows", "The moon pulls").await;
    browser.press("Remove").await;
    browser.press_in("dialog", "Yes").await;
    browser.see("0 documents").await;

    drill.shell.write("log.csv", "title,date\nSpring tides,03/04/2025\n");
    browser.go("/collections/topics").await;
    let log = drill.shell.path("log.csv").display().to_string();
    browser.type_in("[name=files]", &log).await;
    browser.press("Upload").await;
    browser.see_in(".notice.bad", "03/04/2025").await;
    browser.type_in("[name=date_order]", "Day").await;
    browser.type_in("[name=files]", &log).await;
    browser.press("Upload").await;
    browser.see("log.csv: 1 added").await;

    browser.press_in("nav", "Schedules").await;
    browser.press("New schedule").await;
    browser.type_in("[name=name]", "morning").await;
    browser.type_in("[name=workflow]", "drill").await;
    browser.type_in("[name=cron]", &format!("at dawn{ENTER}")).await;
    browser.see_in("[data-path=cron] .fault", "give minute, hour").await;
    browser.inspect("schedule-refused").await;
    browser.retype("[name=cron]", &format!("0 7 1 1 *{ENTER}")).await;
    browser.see("No worker holds drill").await;
    browser.press("Pause").await;
    browser.see("Paused").await;
    let schedule = drill.api.get("/v1/schedules/morning").await.expect(200);
    assert_eq!([&schedule["paused"], &schedule["input"]], [&json!(true), &json!({ "trouble": "none" })]);
    browser.press("Remove").await;
    browser.press_in("dialog", "Yes").await;
    browser.see("There are no schedules").await;

    for workflow in ["check_claims", "digest", "research", "study", "validate", "validate_site"] {
        browser.go(&format!("/start?workflow={workflow}")).await;
        browser.see("Start the run").await;
        if workflow == "digest" {
            browser.inspect("start-digest").await;
        }
    }
    let _server = a_live_page_catches_up_after_its_server_was_down(&drill, &browser).await;
    browser.press_in("header", "Sign out").await;
    browser.see("Your key").await;
    browser.go(&link).await;
    browser.see("has been used").await;
    browser.inspect("sign-in").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn each_stuck_run_is_moved_on_by_its_button() {
    let drill = Drill::serve(Shell::on(&database().await), "2").await;
    let browser = Browser::signed_in(&drill.api, "/stuck").await;
    let remedies = [
        ("failed", "failed", "Retry"),
        ("retrying", "retrying", "Try now"),
        ("rate_limited", "rate_limited", "Try now"),
        ("signal", "waiting_for_signal", "Send the signal"),
        ("costly", "over_budget", "Review"),
    ];
    let mut runs = Vec::new();
    for (trouble, reason, button) in remedies {
        runs.push(drill.submit(trouble).await);
        browser.see_in(&format!("[data-reason={reason}]"), button).await;
    }
    browser.press_in("nav", "Workers").await;
    browser.see("of 2 busy").await;
    browser.inspect("workers").await;
    browser.press_in("nav", "Runs").await;
    browser.see("failed in begin").await;
    browser.inspect("runs").await;
    browser.type_in("[name=status]", "Failed").await;
    browser.press("Filter").await;
    browser.wait_for("location.search && document.querySelectorAll('.row').length == 1").await;
    browser.press("failed in begin").await;
    browser.press_in(".step", "begin").await;
    browser.see_in(".step[open] table", "the service refused the key").await;
    browser.inspect("run-failed").await;

    browser.press_in("nav", "Stuck").await;
    for ((trouble, reason, button), run) in remedies.into_iter().zip(&runs) {
        browser.press_in(&format!("[data-reason={reason}]"), button).await;
        if trouble == "signal" {
            browser.press_in("dialog", "Send").await;
        } else if trouble == "costly" {
            browser.type_in("[name='decision.tokens']", "5000").await;
            browser.press_in("form >", "Raise").await;
        }
        drill.until_status(run, "succeeded").await;
    }
    browser.see("Timeline").await;
    browser.press_in("nav", "Stuck").await;
    browser.see("Nothing is stuck").await;
}

/// Returns the new server.
async fn a_live_page_catches_up_after_its_server_was_down(drill: &Drill, browser: &Browser) -> Process {
    let run = drill.submit("decision").await;
    browser.go(&run_path(&run).replace("/v1", "")).await;
    browser.see_in("[data-node=begin]", "queued").await;
    browser.eval("window.isSamePage = true").await;

    drill.server.signal(Signal::KILL);
    browser.see("The server cannot be reached").await;
    let _worker = drill.spawn(&["worker"]);
    let is_parked = async || drill.run(&["--json", "runs"]).await.json(0)["items"][0]["status"] == "waiting";
    until("the run has reached its gate", is_parked).await;
    let again = ["serve", "--workers", "0", "--listen", drill.api.base.trim_start_matches("http://")];
    let server = drill.shell.spawn_program(&example("drill"), &again);
    browser.see_in("[data-node=review]", "waiting").await;
    browser.wait_for("!document.body.innerText.includes('cannot be reached')").await;

    drill.api.approve(&drill.api.get(&run_path(&run)).await.expect(200)).await;
    browser.see_in(".heading", "Succeeded").await;
    let steps = browser
        .eval("[window.isSamePage, ...Array.from(document.querySelectorAll('.step b'), b => b.innerText)]")
        .await;
    assert_eq!(steps, json!([true, "begin", "review"]));
    server
}
