"""A LangGraph app in the console, in Chromium."""

import json
import os
from pathlib import Path

import pytest
from corpus import GRAPHS, said
from selenium import webdriver
from selenium.webdriver.common.by import By
from shell import until

TOOLS = os.environ.get("TIDEGATE_TEST_TOOLS")
NAMES = ["agent_with_approval", "agent_with_approval_of_each_call", "inbox_request", "sent_interrupts", "stepping"]
HOSTILE = "<img src=x onerror=document.title=1> Refund 7"

pytestmark = pytest.mark.skipif(not TOOLS, reason="needs Chromium, in TIDEGATE_TEST_TOOLS")


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = f"{TOOLS}/chromium"
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "disable-background-networking"):
        options.add_argument(f"--{flag}")
    options.add_argument("--window-size=1280,1400")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(f"{TOOLS}/chromedriver")) as driver:
        driver.implicitly_wait(60)
        yield driver


def test_a_reviewer_answers_each_kind_of_interrupt(shell, browser):
    shell.write("langgraph.json", json.dumps({"graphs": {name: f"{GRAPHS}/corpus.py:{name}" for name in NAMES}}))
    _, client = shell.serve("--app", "langgraph.json")
    context = {"log": str(Path("log").absolute())}

    def find(selector):
        return browser.find_element(By.CSS_SELECTOR, selector)

    def see(text, picture=None):
        until(lambda: text in browser.execute_script("return document.body.textContent"))
        if picture and (folder := os.environ.get("TIDEGATE_TEST_SCREENSHOTS")):
            browser.save_screenshot(f"{folder}/langgraph-{picture}.png")

    def fill(name, text):
        find(f'[name="{name}"]:not([hidden] *)').clear()
        find(f'[name="{name}"]:not([hidden] *)').send_keys(text)

    def choose(name, value):
        find(f'[name="{name}"][value="{value}"]').click()

    def send(gate):
        find(".verdict button.primary").click()
        until(lambda: "/runs/" in browser.current_url)
        return client.http.get(f"/v1/gates/{gate.id}").json()["decision"]

    def parked(name, given):
        return client.wait(client.submit(name, given, context=context)).gates

    def review(gate):
        browser.get(f"{shell.url}/gates/{gate.id}")

    browser.get(f"{shell.url}/sign-in#{shell.run('keys', 'link').stdout.strip().partition('#')[2]}")
    see("Nothing waits for a decision")
    browser.get(f"{shell.url}/start?workflow=agent_with_approval")
    fill("input.messages", HOSTILE)
    fill("thread", "ticket-7")
    fill("context", json.dumps(context))
    find("form button.primary").click()
    see("waits for a decision")
    see("Calls look_up", "run")
    assert find(".turn.user p").text == find("h1").text == HOSTILE
    assert "waiting" in find('[data-node="HumanInTheLoopMiddleware.after_model"]').text
    browser.get(shell.url)
    see("Approve look_up, refund?")

    [gate] = client.gates()
    review(gate)
    choose("decision.decisions[0]", "reject")
    fill("decision.decisions[0].reason", "No need")
    choose("decision.decisions[1]", "edit")
    fill("decision.decisions[1].edited_action.args.reason", "lost")
    browser.refresh()
    see("Messages so far", "approval")
    edited = {"type": "edit", "edited_action": {"name": "refund", "args": {"order": 7, "reason": "lost"}}}
    assert send(gate) == {"decisions": [{"type": "reject", "message": "No need"}, edited]}
    see("refunded 7: lost", "result")

    gate = parked("agent_with_approval_of_each_call", said("Refund 7")[0])[0]
    review(gate)
    choose("decision", "respond")
    fill("decision.message", "It came today")
    assert send(gate) == {"type": "respond", "message": "It came today"}

    [gate] = parked("inbox_request", said("Hello")[0])
    review(gate)
    fill("decision[0].message", "Say less")
    assert send(gate) == [{"type": "response", "args": "Say less"}]

    as_text, as_json = parked("sent_interrupts", {"n": 2})
    review(as_text)
    fill("decision", "true")
    see("JSON", "free")
    assert send(as_text) == "true"
    review(as_json)
    choose("kind", "JSON")
    fill("decision", '{"ok": true}')
    assert send(as_json) == {"ok": True}

    [gate] = parked("stepping", {})
    review(gate)
    see("Next is left+right", "breakpoint")
    assert send(gate) == {}
    until(
        lambda: (
            "succeeded"
            in browser.execute_script("return document.querySelector('[data-node=right]')?.textContent ?? ''")
        )
    )
