"""A LangGraph app in the console, in Chromium."""

import json
from pathlib import Path

from corpus import GRAPHS, said

NAMES = ["agent_with_approval", "agent_with_approval_of_each_call", "inbox_request", "sent_interrupts", "stepping"]
HOSTILE = "<img src=x onerror=document.title=1> Refund 7"


def test_a_reviewer_answers_each_kind_of_interrupt(shell, browser):
    shell.write("langgraph.json", json.dumps({"graphs": {name: f"{GRAPHS}/corpus.py:{name}" for name in NAMES}}))
    _, client = shell.serve("--app", "langgraph.json")
    context = {"log": str(Path("log").absolute())}

    find, fill, choose = browser.find, browser.fill, browser.choose

    def see(text, picture=None):
        browser.wait_for("document.body.textContent.includes(arguments[0])", text)
        if picture:
            browser.inspect(f"langgraph-{picture}")

    def send(gate):
        find(".verdict button.primary").click()
        see("You decided on")
        return client.http.get(f"/v1/gates/{gate.id}").json()["decision"]

    def parked(name, given):
        return client.wait(client.submit(name, given, context=context)).gates

    def review(gate):
        browser.go(f"{shell.url}/gates/{gate.id}")

    browser.go(f"{shell.url}/sign-in#{shell.run('keys', 'link').stdout.strip().partition('#')[2]}")
    see("Nothing waits for a decision")
    browser.go(f"{shell.url}/start?workflow=agent_with_approval")
    fill("input.messages", HOSTILE)
    fill("thread", "ticket-7")
    fill("context", json.dumps(context))
    find("form button.primary").click()
    see("waits for a decision")
    see("Calls look_up", "run")
    assert find(".turn.user p").text == find("h1").text == HOSTILE
    assert "waiting" in find('[data-node="HumanInTheLoopMiddleware.after_model"]').text
    browser.go(shell.url)
    see("Approve look_up, refund?")

    [gate] = client.gates()
    review(gate)
    choose("decision.decisions[0]", "reject")
    fill("decision.decisions[0].reason", "No need")
    choose("decision.decisions[1]", "edit")
    fill("decision.decisions[1].edited_action.args.reason", "lost")
    browser.driver.refresh()
    see("Messages so far", "approval")
    edited = {"type": "edit", "edited_action": {"name": "refund", "args": {"order": 7, "reason": "lost"}}}
    assert send(gate) == {"decisions": [{"type": "reject", "message": "No need"}, edited]}
    see("refunded 7: lost")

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
    see("JSON")
    assert send(as_text) == "true"
    review(as_json)
    choose("kind", "JSON")
    fill("decision", '{"ok": true}')
    assert send(as_json) == {"ok": True}

    [gate] = parked("stepping", {})
    review(gate)
    see("Next is left+right")
    assert send(gate) == {}
    browser.see("succeeded", "[data-node=right]")
