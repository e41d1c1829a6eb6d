"""Backtests of a Python workflow and of a LangGraph app, through the real command."""

import json
import os
from pathlib import Path

import httpx
import psycopg
from selenium.webdriver import Keys
from shell import PATIENCE, until

WORKFLOW = """
    import asyncio
    from pathlib import Path

    from pydantic import BaseModel
    from tidegate import END, Ctx, Next, Workflow

    class Ticket(BaseModel):
        number: int
        reply: str = ""

    class Verdict(BaseModel):
        send: bool
        reply: str | None = None
        note: str | None = None

    support = Workflow("support", version=1, state=Ticket)

    @support.node(to=["review"])
    async def draft(ctx: Ctx, state: Ticket) -> Next:
        ctx.write("INSERT INTO drafts VALUES ($1)", state.number)
        state.reply = await ctx.chat(f"Answer curtly: {state.number}")
        while Path("hold").exists():
            await asyncio.sleep(0.2)
        return Next.gate("review", payload={"reply": state.reply})

    @support.gate(to=[END])
    def review(ctx: Ctx, state: Ticket, verdict: Verdict) -> Next:
        with open("sent", "a") as sent:
            sent.write("mail\\n")
        return Next.end({"sent": verdict.send})
"""

GRAPH = """
    from langchain_openai import ChatOpenAI
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.store.base import BaseStore
    from langgraph.types import interrupt

    def effect(name):
        with open("effects", "a") as effects:
            effects.write(name + "\\n")

    def look_up(state):
        effect("look_up")

    def ask(state, store: BaseStore):
        store.put(("asked",), "last", {"how": "curtly"})
        model = ChatOpenAI(model="gpt-6.1-terra", use_responses_api=False)
        return {"messages": [model.invoke([("system", "Answer curtly"), *state["messages"]])]}

    def review(state):
        interrupt({"reply": state["messages"][-1].text})

    def send(state):
        effect("send")

    inner = StateGraph(MessagesState).add_node(ask).add_edge(START, "ask").compile()
    graph = StateGraph(MessagesState).add_sequence([look_up, ("draft", inner), review, send]).add_edge(START, "look_up")
"""

CURT, KIND = "No refund.", "We are sorry, and will refund you."


def answer(body):
    said = json.dumps(body["messages"])
    if "reviewer_note" in said:
        asked = json.loads(body["messages"][1]["content"])
        better = "first" if asked["first"] == KIND else "second"
        return "```json\n" + json.dumps({"reason": f"They said: {asked['reviewer_note']}", "better": better}) + "\n```"
    return CURT if "curtly" in said else KIND


def sql(statement):
    with psycopg.connect(os.environ["DATABASE_URL"]) as database:
        found = database.execute(statement)
        return found.fetchall() if found.description else None


def backtest(shell, *arguments, code=0):
    return json.loads(shell.run("backtest", *arguments, "--json", code=code).stdout)["output"]


def api(shell):
    headers = {"authorization": f"Bearer {shell.key}"}
    return httpx.Client(base_url=f"{shell.url}/v1", headers=headers, timeout=PATIENCE, trust_env=False)


def test_two_hundred_cases_of_a_python_workflow_survive_a_killed_worker(shell, provider, monkeypatch):
    provider.script = [answer] * 1000
    monkeypatch.setenv("TIDEGATE__WORKER__LEASE_SECONDS", "3")
    shell.write("app.py", WORKFLOW)
    shell.write("new.py", WORKFLOW.replace("curtly", "kindly"))
    server, _ = shell.serve("--app", "app.py")
    sql("CREATE TABLE drafts (number int)")
    sql("SELECT tidegate.submit('support', jsonb_build_object('number', n)) FROM generate_series(1, 200) n")
    until(lambda: sql("SELECT count(*) FROM tidegate.gates") == [(200,)])
    edit, refusal = {"send": True, "reply": KIND, "note": "Be kind"}, {"send": False, "note": "Rude"}
    with api(shell) as http:
        for number, (gate,) in enumerate(sql("SELECT id FROM tidegate.gates ORDER BY run_id DESC")):
            decision = edit if number < 150 else refusal if number < 160 else {"send": True}
            http.post(f"/gates/{gate}/decision", json=decision).raise_for_status()
    until(lambda: sql("SELECT count(*) FROM tidegate.runs WHERE status = 'succeeded'") == [(200,)])

    shares = json.loads(shell.run("reviews", "support", "--json").stdout)["gates"][0]["by_version"][0]
    assert [shares[count] for count in ("key", "accepted", "edited", "refused")] == [
        "v1, openai/gpt-6.1-terra",
        40,
        150,
        10,
    ]
    [(spent,)] = sql("SELECT sum(cost_usd)::float8 FROM tidegate.usage")
    assert abs(shares["cost_per_accepted_usd"] - spent / 190) < 1e-9
    assert "150 (75%)" in shell.run("reviews", "support").stdout
    pair = json.loads(shell.run("reviews", "support", "--pairs", "--limit", "1").stdout)
    assert (pair["proposal"], pair["final"], pair["note"]) == (CURT, KIND, "Be kind")

    untold = backtest(shell, "support", "--app", "app.py", "--last", "6", "--save-set", "six", code=5)
    assert "`--safe draft`" in untold["warnings"][0] and "`draft` would have to run" in untold["cases"][0]["stopped"]
    six = ["support", "--set", "six", "--safe", "draft"]
    assert backtest(shell, *six, "--app", "app.py")["conclusion"] == "no_difference"
    assert len(provider.requests) == 200
    # The server holds the old code under the same version, and must take none of these steps.
    judged = backtest(shell, *six, "--app", "new.py", "--budget-usd", "9", "--judge", "openai/gpt-6.1-terra")
    assert (judged["conclusion"], judged["by_distance"]["better"], judged["by_judge"]["better"]) == ("better", 6, 6)
    assert len(provider.requests) == 200 + 6 + 2 * 6

    server.kill()
    Path("hold").touch()
    doomed, survivor = (shell.spawn("worker", "--app", "new.py", "--concurrency", "100") for _ in range(2))
    asking = shell.spawn(
        "backtest", "support", "--last", "200", "--safe", "draft", "--budget-usd", "99", "--on-workers"
    )
    held = "SELECT count(*), count(DISTINCT worker_id) FROM tidegate.jobs JOIN tidegate.once_results USING (run_id, step_id)"
    until(lambda: sql(held) == [(200, 2)])
    doomed.kill()
    Path("hold").unlink()
    assert "150 better, 40 worse" in asking.logged("Better: ")
    assert sql("SELECT count(*) >= 100 FROM tidegate.attempts WHERE outcome = 'crashed'") == [(True,)]
    assert len(provider.requests) == 218 + 200
    assert (sql("SELECT count(*) FROM drafts"), Path("sent").read_text().count("mail")) == ([(200,)], 200)

    survivor.kill()
    monkeypatch.setenv("TIDEGATE__MODELS__LOG_MESSAGES", "false")
    unlogged = ["run", "support", "--app", "app.py", "--input", '{"number": 0}', "--json"]
    parked = json.loads(shell.run(*unlogged, code=3).stdout)
    run = parked["id"]
    assert sql(f"SELECT count(*) FROM tidegate.once_results WHERE run_id = '{run}'") == [(0,)]
    shell.run("decide", parked["gates"][0]["id"], '{"send": true}')
    shell.run("resume", run, "--app", "app.py")
    assert (
        "`models.log_messages` was off"
        in shell.run("backtest", "support", "--runs", run, "--safe", "draft", code=2).stderr
    )


def test_a_langgraph_app_is_played_again_in_its_thread_and_stops_before_a_node_with_effects(shell, provider):
    provider.script = [answer] * 100
    shell.write("app.py", GRAPH)
    shell.write("new.py", GRAPH.replace("curtly", "kindly"))
    shell.serve("--app", "app.py:graph")
    with api(shell) as http:
        for turn in range(5):
            said = {"messages": [{"role": "user", "content": f"Question {turn}"}]}
            http.post("/runs", json={"workflow": "graph", "input": said, "thread": "talk"}).raise_for_status()
            [gate] = until(lambda: http.get("/gates").json()["items"])
            ended = http.post(f"/gates/{gate['id']}/decision?wait=60", json={"action": "approve", "reply": KIND})
            assert ended.json()["status"] == "succeeded"
    kept = ["store_items", "threads", "blobs WHERE owner = 'talk'"]

    def world():
        return [sql(f"SELECT * FROM tidegate.{table} ORDER BY 1, 2, 3") for table in kept], Path("effects").read_text()

    before = world()
    assert "`--safe draft,review`" in shell.run("backtest", "graph", "--dry-run").stdout
    same = backtest(shell, "graph", "--app", "app.py:graph", "--safe", "draft,review")
    assert backtest(shell, "graph", "--app", "app.py:graph", "--safe", "draft")["conclusion"] == "no_difference"
    assert (same["conclusion"], len(provider.requests)) == ("no_difference", 5)
    assert all("`send` would have to run" in case["stopped"] for case in same["cases"])
    changed = ["graph", "--app", "new.py:graph", "--safe", "draft,review"]
    assert "Give a budget" in backtest(shell, *changed, code=5)["warnings"][0]
    assert backtest(shell, *changed, "--budget-usd", "9")["conclusion"] == "better"
    # Each case had its thread as it stood then.
    assert sorted(len(request["messages"]) for request in provider.requests[5:]) == [2, 4, 6, 8, 10]
    assert (
        "makes its own model clients" in shell.run("backtest", "graph", "--model", "openai/gpt-6-luna", code=2).stderr
    )
    early = backtest(shell, "graph", "--app", "new.py:graph", "--safe", "draft", "--budget-usd", "9", code=5)
    assert early["by_distance"]["changed"] == 5
    assert world() == before


def test_the_console_starts_a_backtest_and_shows_a_case_side_by_side(shell, provider, browser):
    provider.script = [CURT] * 5 + [f"<b>{KIND}</b>"] * 5 + [401] * 5
    shell.write("app.py", WORKFLOW)
    _, client = shell.serve("--app", "app.py")
    sql("CREATE TABLE drafts (number int)")
    with api(shell) as http:
        for run in [client.submit("support", {"number": number}) for number in range(5)]:
            decision = {"send": True, "reply": KIND, "note": "Be kind"}
            http.post(f"/gates/{client.wait(run).gates[0].id}/decision?wait=60", json=decision).raise_for_status()

    browser.go(f"{shell.url}/quality?workflow=support")
    browser.find("input", then=lambda key: key.send_keys(shell.key, Keys.ENTER))
    browser.see("5 100%", "td")
    for label, text in [("New model", "openai/gpt-6-luna"), ("Budget in US dollars", "9")]:
        browser.eval("arguments[0].control", browser.find("label", label)).send_keys(text)
    browser.press("draft")
    browser.press("Check and estimate")
    browser.see("Up to 5 paid calls")
    browser.inspect("quality")
    browser.press("Start the backtest")
    browser.see("Better: ")
    browser.press("1. ")
    browser.see(f"<b>{KIND}</b>", ".proposal")
    browser.see("Be kind")
    browser.inspect("backtest")

    # A key that is refused says nothing of the model.
    trial = ["support", "--safe", "draft", "--model", "openai/gpt-6-luna", "--budget-usd", "9", "--on-workers"]
    assert backtest(shell, *trial, code=5)["by_distance"]["not_compared"] == 5
