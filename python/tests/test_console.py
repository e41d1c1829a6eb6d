"""A team in the console, in Chromium, behind a proxy that serves it under a path."""

import os
import subprocess
from pathlib import Path

import psycopg
import pytest
from browser import PHONE, TOOLS, WIDE
from proxy import Proxy
from selenium.webdriver import ActionChains, Keys
from shell import until
from tidegate.client import Client

HERE = Path(__file__).parent
NOTE, BODY = "decision.note", "decision.body"


@pytest.fixture
def proxy(monkeypatch):
    with Proxy() as proxy:
        monkeypatch.setenv("TIDEGATE_PUBLIC_URL", proxy.url)
        yield proxy
        assert proxy.strays == []


@pytest.fixture
def issuer(proxy):
    command = ["node", HERE / "identity.mjs", TOOLS, f"{proxy.url}/sign-in"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as node:
        yield next(line.split()[1] for line in node.stdout if line.startswith("issuer "))
        node.kill()


def serve(shell, proxy):
    _, client = shell.serve("--app", str(HERE / "desk.py"))
    proxy.behind = shell.url
    return client


def listed(client, path):
    return client.http.get(f"/v1/{path}").json()["items"]


def test_a_reviewer_loses_nothing_and_decides_only_on_purpose(browser, shell, proxy, issuer):
    shell.write(
        "tidegate.toml",
        f"""
        [server.oidc]
        issuer = "{issuer}"
        client_id = "tidegate"
        client_secret = "a secret: 100%+"
        reviewers = ["desk"]
        submitters = ["writers"]
        """,
    )
    admin = serve(shell, proxy)
    twin_key = admin.http.post("/v1/keys", json={"name": "ann@a.example", "role": "reviewer", "groups": ["desk"]})
    twin = Client(shell.url, twin_key.json()["key"])
    inputs = [
        {"topic": "Tides"},
        {"topic": "Taken"},
        {"topic": "Joint", "four_eyes": True},
        {"topic": "Law", "group": "legal"},
    ]
    tides, taken, joint, law = (admin.wait(admin.submit("essay", each)).gates[0] for each in inputs)

    def sign_in(login):
        browser.press("organisation")
        browser.fill("login", login)
        browser.fill("password", f"any{Keys.ENTER}")
        browser.press("Continue", "body")

    def gate(visit):
        return admin.http.get(f"/v1/gates/{visit.id}").json()

    def send(verb):
        browser.press(verb, ".verdict form >")

    # The provider's groups give the role, and the link that was followed is kept.
    browser.go(f"{proxy.url}/?whose=all")
    browser.see("Your key")
    browser.inspect("sign-in-provider")
    sign_in("guest")
    browser.see("has no role here")
    browser.driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
    sign_in("ann")
    browser.see("editor in default")
    browser.see("Law", ".row")
    browser.go(f"{proxy.url}/?workflow=essay&name=other")
    browser.see("Nothing of this kind")
    browser.press("essay: Review · 3")
    browser.see("Joint", ".row")
    browser.faults()  # The provider's pages ask for a font.
    twin.http.post(f"/v1/gates/{taken.id}/working")
    browser.press("Mine · 3")
    browser.see("What waits for your decision")
    browser.see("is working on this", ".row")
    assert "Law" not in browser.text() and browser.find("#waiting").text == "3"
    browser.inspect("team-inbox")

    # Edit keeps the reader's place, and an undo can be undone, after a reload too.
    browser.press("Tides")
    browser.see("A stray line", ".prose .notice")
    browser.see("Causes", ".prose h4")
    assert browser.find(".lead").text == "The check length passed."
    until(lambda: [person["name"] for person in gate(tides)["working"]] == ["ann@a.example"])
    browser.eval(
        "scrollBy(0, arguments[0].getBoundingClientRect().top - 75)", browser.find(".prose p", "Paragraph 25 ")
    )
    browser.click("Edit")
    browser.keys("Mine. ")
    browser.click("Preview")
    assert (
        abs(
            browser.eval("arguments[0].getBoundingClientRect().top", browser.find(".prose p", "Mine. Paragraph 25"))
            - 75
        )
        < 5
    )
    browser.press("Undo my edits")
    assert "Mine." not in browser.value(BODY)
    browser.driver.refresh()
    browser.press("Bring back my edits")
    browser.see("Mine. Paragraph 25", ".prose")

    # A click in a tab that was opened earlier keeps what another has saved since.
    first = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    browser.emulate(WIDE)
    browser.go(f"{proxy.url}/gates/{tides.id}")
    browser.choose("decision.action", "reject")
    browser.fill(NOTE, "Name the moon.")
    browser.driver.close()
    browser.driver.switch_to.window(first)
    browser.press("Causes", ".choices")
    browser.keys(Keys.ENTER)
    browser.driver.refresh()
    assert browser.value(NOTE) == "Name the moon." and "Mine." in browser.value(BODY)

    # Enter decides nothing, and what would be dropped or cannot be undone is asked about.
    browser.choose("decision.action", "approve")
    browser.see("“Note” is sent only with Reject")
    browser.inspect("team-review")
    send("Approve")
    browser.see("That will be left out", "dialog")
    browser.keys(Keys.ENTER)
    browser.choose("decision.action", "approve")
    browser.keys(Keys.LEFT + Keys.ENTER)
    send("Abandon")
    browser.see("cannot be undone", "dialog")
    browser.keys(Keys.ESCAPE)
    assert gate(tides)["status"] == "open"

    browser.press("Sign out", "header")
    browser.see("Review: Tides", "dialog")
    browser.inspect("team-sign-out")
    browser.press("Keep it", "dialog")
    browser.press("organisation")
    browser.press("You have begun this")
    browser.choose("decision.action", "reject")
    send("Reject")
    browser.see("You rejected “Tides”", ".news")
    assert gate(tides)["decision"]["note"] == "Name the moon."
    browser.press("Review", ".notices")
    browser.see("Name the moon.", ".remark")
    browser.see("Causes", ".remark")
    browser.choose("decision.action", "reject")
    send("Reject")
    browser.see("Rejected", ".heading .bad")
    browser.inspect("team-decided")

    # The next review passes over the one that a colleague has open. An approval waits for a second of the same text.
    browser.press("Next review")
    browser.see("Joint", "h1")
    twin.decide(joint, {"action": "approve", "body": "The twin's text."})
    browser.see("1 of 2 approvals")
    browser.see("The twin's text.", ".reading .prose")
    browser.inspect("team-four-eyes")
    send("Approve")
    browser.see("changed this after you opened it", "dialog")
    browser.press("Yes, approve", "dialog")
    browser.see("You approved “Joint”", ".news")
    assert (gate(joint)["status"], gate(joint)["decision"]["body"]) == ("decided", "The twin's text.")

    # Another key of the same name is first. The page has not heard of it, since it is told that it is hidden.
    browser.emulate(PHONE)
    browser.go(f"{proxy.url}/gates/{taken.id}")
    browser.press("Go to the decision")
    browser.choose("decision.action", "reject")
    browser.fill(NOTE, "Not this one.")
    browser.eval("void Object.defineProperty(document, 'hidden', {value: true})")
    twin.decide(taken, {"action": "approve"})
    send("Reject")
    said = browser.find(".headline .notice", ") decided this")
    assert browser.eval("scrollY > 5000 && Math.abs(arguments[0].getBoundingClientRect().top) < 1", said)
    browser.driver.refresh()
    browser.see("What you typed is kept here")
    assert browser.value(NOTE) == "Not this one."
    browser.emulate(WIDE)

    # A gate that is escalated to the reader's group gets its form without a reload.
    browser.go(f"{proxy.url}/gates/{law.id}")
    browser.see("This is for legal to decide")
    with psycopg.connect(os.environ["DATABASE_URL"]) as database:
        later = "SELECT statement_timestamp() + make_interval(hours => 2)"
        database.execute(
            f"CREATE OR REPLACE FUNCTION tidegate.now() RETURNS timestamptz LANGUAGE sql STABLE AS '{later}'"
        )
    browser.see("Approve", ".verdict button")

    # A start whose answer is lost is made once, and its submitter may not approve it.
    browser.go(f"{proxy.url}/start?workflow=essay")
    browser.fill("input.topic", "Own")
    browser.press("Four Eyes")
    proxy.loses = "/v1/runs"
    browser.press("Start the run")
    browser.see("The server is back")
    browser.driver.refresh()
    browser.press("Start the run")
    browser.see("no second one was started")
    assert [run["input"]["topic"] for run in listed(admin, "runs")].count("Own") == 1
    browser.press("Review", ".notices")
    browser.see("somebody else must approve it")
    twin.http.close()

    # Tokens stream through the proxy.
    muttering = admin.submit("chore", {"mutter": "First words"})
    browser.go(f"{proxy.url}/runs/{muttering.id}")
    browser.see("First words", ".tokens")
    admin.http.post(f"/v1/runs/{muttering.id}/cancel")


def test_an_operator_needs_no_terminal_and_repeats_nothing(browser, shell, proxy, provider):
    shell.write(
        "tidegate.toml", f'[notify.hook]\nwebhook = "{proxy.url}/health"\nformat = "slack"\non = ["run_cancelled"]'
    )
    admin = serve(shell, proxy)
    browser.go(shell.run("keys", "link").stdout.strip())
    browser.see("Nothing waits")

    def until_status(run, status):
        until(lambda: admin.run(run).status == status)

    # A double click pauses, and forks once. The state is edited in a form or as JSON, and the fork shows the change.
    run = admin.wait(admin.submit("essay", {"topic": "Tides"}, budget={"usd": 2, "tokens": 900}))
    browser.go(f"{proxy.url}/runs/{run.id}")
    browser.click("Pause", again_after=lambda: browser.see("Resume", "button"))
    browser.press("Budget")
    browser.fill("budget.usd", f"3{Keys.ENTER}")
    browser.see("budget $3.00 and 900 tokens")
    assert admin.run(run).status == "paused"
    browser.press("write", ".step")
    browser.press("Fork from here")
    browser.fill("patch.topic", "Moons")
    browser.inspect("fork")
    browser.press("Edit as JSON", "dialog")
    browser.fill("patch", browser.value("patch").replace("desk", "legal"))
    proxy.loses = "/fork"
    browser.press("Fork", "dialog form >")
    browser.see("answered 504")
    ActionChains(browser.driver).double_click(browser.find("dialog form > button", "Fork")).perform()
    browser.see("What this fork changed")
    fork, _ = listed(admin, "runs")
    assert admin.http.get(f"/v1/runs/{fork['id']}/origin").json()["patch"] == {"topic": "Moons", "group": "legal"}
    browser.see("legal", ".record")

    browser.press("Cancel the run")
    browser.press("Yes", "dialog")
    browser.press("Start one like it")
    assert [browser.value("budget.usd"), browser.value("budget.tokens")] == ["3", "900"]

    # A schedule is read, edited and run now, and says that it fails.
    browser.press("Schedules", "nav")
    browser.press("New schedule")
    browser.fill("name", "morning")
    browser.keys(Keys.ESCAPE)
    browser.see("Discard what you typed?")
    browser.keys(Keys.ESCAPE)
    browser.fill("cron", "0 7 1 1 *")
    browser.fill("time_zone", "Asia/Tokyo")
    browser.choose("workflow", "chore")
    browser.fill("input.trouble", f"the key was refused{Keys.ENTER}")
    browser.see("07:00 in Asia/Tokyo")
    browser.press("Edit")
    browser.fill("cron", "30 6 * * 1-5")
    browser.inspect("schedule-edit")
    browser.press("Save", "dialog")
    browser.see("At 06:30, Monday to Friday")
    browser.press("Run now")
    browser.see("schedule morning")
    browser.press("Schedules", "nav")
    browser.see("Its last run failed")
    browser.press("What it starts")
    browser.see("the key was refused")
    browser.inspect("schedules")

    # All the runs of one cause are retried, those beyond the list too, and Back returns to the same row.
    troubles = ["another fault"] + ["the key was refused"] * 52
    batch = {"items": [{"workflow": "chore", "input": {"trouble": trouble}} for trouble in troubles]}
    other, *_ = (each["id"] for each in admin.http.post("/v1/runs/batch", json=batch).json()["items"])
    until(lambda: len(listed(admin, "runs?status=failed&limit=100")) == 54)
    browser.press("Runs", "nav")
    browser.press("Show more")
    browser.press("another fault")
    browser.see("Timeline")
    browser.driver.back()
    browser.wait_for("document.activeElement.href?.endsWith(arguments[0]) && scrollY > 2000", other)
    browser.press("Stuck", "nav")
    browser.see("Several runs of chore")
    browser.inspect("stuck")
    browser.press("Retry: all of them")
    browser.press("Yes, all of them", "dialog")
    browser.see("53 runs moved on")
    assert [each["id"] for each in listed(admin, "runs?status=failed")] == [other]

    held = admin.http.post("/v1/runs", json={"workflow": "chore", "input": {}, "start_at": "2999-01-01"}).json()
    admin.http.post(f"/v1/runs/{held['id']}/pause")
    browser.press("Workers", "nav")
    columns, counts = (
        browser.find(part, text).get_property("innerText").split("\t")
        for part, text in [("tr", "Queue"), ("tr", "chore")]
    )
    assert counts[columns.index("Paused")] == "1"

    browser.press("Admin", "nav")
    browser.press("Deliveries")
    browser.see("hook", ".row")
    browser.inspect("deliveries")
    browser.press("Send the failing ones again")
    browser.see("Sent again: 1")

    # A raise of the daily budget says that it is for good, and the other run's gate says why it has closed.
    browser.press("Budget")
    browser.press("Set a budget")
    browser.fill("budget.usd", f"0.0001{Keys.ENTER}")
    browser.see("$0.0001 a day")
    browser.inspect("budget")
    one, another = (admin.wait(admin.submit("chore", {"ask": "Why?"})) for _ in range(2))
    browser.go(f"{proxy.url}/gates/{one.gates[0].id}")
    browser.fill("decision.usd", "5")
    browser.inspect("review-budget")
    browser.press("Raise", ".verdict form >")
    browser.see("every day from now on", "dialog")
    browser.press("Yes", "dialog")
    browser.see("You raised the budget")
    browser.go(f"{proxy.url}/gates/{another.gates[0].id}")
    browser.see("The budget has changed")
    until_status(another, "succeeded")
    browser.go(f"{proxy.url}/usage?days=1")
    browser.see("2,400", ".bars")
    admin.submit("chore", {"ask": "And?"})
    browser.see("3,600", ".bars")

    browser.press("Admin", "nav")
    browser.press("Keys")
    browser.press("New key")
    browser.fill("name", "Bo")
    browser.choose("role", "reviewer")
    browser.fill("groups", "desk")
    browser.press("Make the key", "dialog")
    with Client(shell.url, browser.find(".command").text) as bo:
        assert len(listed(bo, "gates?mine=true")) == 1
        browser.see("in desk")
        browser.inspect("keys")
        browser.press("Revoke", ".row:last-child")
        browser.press("Yes", "dialog")
        browser.see("revoked")
        assert bo.http.get("/v1/runs").status_code == 401
    browser.press("Audit log")
    browser.see("revoked a key", ".row")
    browser.inspect("audit")
    browser.choose("action", "run.budget")
    browser.press("Filter")
    browser.wait_for("location.search && document.querySelectorAll('.row').length == 1")
