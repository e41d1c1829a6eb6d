"""Each kind of node and of type, on the real engine."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta, timezone
from typing import Annotated, Any

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator
from single import single
from tidegate import END, BranchError, GateTerms, Invalid, Next, RetryPolicy, StepError, Workflow, hint
from typing_extensions import TypedDict

DAY = timedelta(days=1)


class Order(BaseModel):
    model_config = ConfigDict(strict=True)
    due: date = Field(alias="dueOn")
    notes: list[str] = []

    @field_validator("due")
    @classmethod
    def is_modern(cls, due):
        if due.year < 2000:
            raise ValueError("is too long ago")
        return due


@dataclass(frozen=True)
class Frozen:
    notes: tuple[str, ...] = ()


class Plain(TypedDict):
    notes: list[str]


def test_models_dataclasses_and_typed_dicts_are_states(tidegate_kit):
    model, frozen, plain = (
        Workflow("model", state=Order),
        Workflow("frozen", state=Frozen),
        Workflow("plain", state=Plain),
    )

    @model.node(to=["lap", END], name="lap")
    def _(ctx, state):
        state.notes.append(state.due.strftime("%A żółć \u2028"))
        return Next.node("lap") if len(state.notes) < 2 else Next.end(state)

    @frozen.node(to=["lap", END], name="lap")
    async def _(ctx, state):
        return Next.end(state) if state.notes else Next.node("lap").with_state(replace(state, notes=("a",)))

    @plain.node(to=["lap", END], name="lap")
    async def _(ctx, state):
        state["notes"].append("a")
        return Next.node("lap") if len(state["notes"]) < 2 else Next.end(state)

    kit = tidegate_kit(model, frozen, plain)
    assert kit.start(model, {"dueOn": "2027-01-01"}).output == {
        "dueOn": "2027-01-01",
        "notes": ["Friday żółć \u2028"] * 2,
    }
    assert kit.start(frozen, {}).output == {"notes": ["a"]}
    assert kit.start(plain, {"notes": []}).output == {"notes": ["a", "a"]}
    ran = kit.run_node(frozen, "lap", Frozen())
    assert (ran.state, ran.error, ran.run.current_stages) == (Frozen(("a",)), None, ["lap"])
    with pytest.raises(Invalid, match="input.dueOn: is too long ago"):
        kit.start(model, {"dueOn": "1999-01-01"})


@dataclass
class Proof:
    clarity: Annotated[float, hint(show="score")]


def test_a_gate_has_terms_hints_and_checks(tidegate_kit):
    flow = Workflow("flow", input=float, state=Proof, start=Proof, output=str)

    @flow.node(to=["review"])
    def begin(ctx, state):
        terms = GateTerms().group("editors").remind_every(DAY).escalate_after(2 * DAY, "chiefs")
        terms = terms.decide_after(3.5 * DAY, 1) if state.clarity < 1 else terms.reroute_after(3.5 * DAY, "late")
        return Next.gate("review", state, terms)

    @flow.gate(to=[END, "late"], payload=Proof)
    def review(ctx, state, stars: int):
        return Next.end(f"{stars} stars")

    @flow.node(to=[END])
    def late(ctx, state):
        return Next.end("late")

    @flow.check_decision("review")
    async def is_fair(check, shown, stars):
        if stars > shown.clarity * 10:
            raise Invalid("decision", f"is too kind for {check.tenant}")

    @flow.check_input()
    def is_positive(check, clarity):
        if clarity < 0:
            raise Invalid("input", "is below zero")

    kit = tidegate_kit(flow)
    assert flow.manifest()["nodes"][1]["payload_schema"]["properties"]["clarity"]["x-tidegate"] == {"show": "score"}
    with pytest.raises(Invalid, match="below zero"):
        kit.start(flow, -1)
    answered, ignored, rerouted = kit.start(flow, 0.5), kit.start(flow, 0.5), kit.start(flow, 1)
    gate = answered.gates[0]
    assert (gate.payload, gate.groups, gate.decision_schema["type"]) == ({"clarity": 0.5}, ["editors"], "integer")
    for refused, reason in [(9, "too kind for default"), ("many", "decision")]:
        with pytest.raises(Invalid, match=reason):
            kit.answer(gate, refused)
    assert kit.answer(gate, 4).output == "4 stars"
    kit.advance(4 * DAY)
    assert [kit.drive(run).output for run in (ignored, rerouted)] == ["1 stars", "late"]
    events = [event["type"] for event in kit.trace(ignored)["events"]]
    assert (events.count("gate_reminder"), events.count("gate_escalated")) == (3, 1)


@dataclass
class Numbers:
    items: list[int]
    failures: list[str] = field(default_factory=list)


def invert(ctx, item: int) -> float:
    return 1 / item


def test_a_join_gets_failures_only_if_it_asks_for_them(tidegate_kit):
    def made(name, results):
        flow = Workflow(name, state=Numbers)
        flow.node(to=["invert"], name="begin")(lambda ctx, state: Next.fan_out("invert", iter(state.items)))

        @flow.fan_out(invert, to=[END], at_once=2, retry=RetryPolicy(attempts=1))
        def join(ctx, state, inverses: results):
            return Next.end([str(each).splitlines()[0] if isinstance(each, BranchError) else each for each in inverses])

        @flow.on_failure()
        def tell(ctx, state, error):
            told.append((state.items, error.node))

        return flow

    told = []
    kit = tidegate_kit(made("lenient", list[float | BranchError]), made("strict", list[float]))
    assert kit.start("lenient", Numbers([2, 0, 4])).output == [0.5, "ZeroDivisionError: division by zero", 0.25]
    assert kit.start("strict", Numbers([])).output == []
    failed = kit.start("strict", Numbers([2, 0]))
    assert "ZeroDivisionError" in failed.error.message
    assert told == [([2, 0], "join")]


def test_children_sleep_and_signals(tidegate_kit):
    parent, child = Workflow("parent"), Workflow("child", state=Proof)
    child.node(to=[END], name="double")(lambda ctx, state: Next.end(Proof(state.clarity * 2)))
    parent.node(to=["one"], name="begin")(lambda ctx, state: Next.child("one", Proof(1)))

    @parent.child("one", "child", to=["many"])
    def then(ctx, state, proof: Proof):
        return Next.fan_out("many", [proof, proof])

    @parent.fan_out_to("many", "child", to=["bill"], fail_fast=True)
    def join(ctx, state, proofs: list[Proof]):
        assert proofs == [Proof(4), Proof(4)]
        return Next.sleep_until(datetime.now(timezone.utc) + DAY, "bill")

    parent.node(to=["paid"], name="bill")(lambda ctx, state: Next.signal_or("paid", 14 * DAY, "chase"))

    @parent.signal(to=[END, "chase"])
    def paid(ctx, state, proof: Proof):
        return Next.end(proof.clarity)

    parent.node(to=["bill"], name="chase")(lambda ctx, state: Next.sleep(DAY, "bill"))

    kit = tidegate_kit(parent, child)
    run = kit.start(parent)
    assert run.waiting_for["kind"] == "sleep"
    kit.advance(17 * DAY)
    assert [step["node"] for step in kit.trace(run)["steps"]][-3:] == ["bill", "chase", "bill"]
    with pytest.raises(Invalid, match="clarity"):
        kit.signal(run, "paid", {"clarity": "high"})
    assert kit.signal(run, "paid", Proof(7)).output == 7


class Talk(BaseModel):
    said: str
    heard: list[str] = []


def test_a_thread_remembers_and_a_submission_has_a_context(tidegate_kit):
    talk = Workflow("talk", state=Talk, remembers=True)

    @talk.node(to=[END])
    async def hear(ctx, state):
        state.heard.append(state.said)
        return Next.end([await ctx.thread(), await ctx.context(), state.heard])

    kit = tidegate_kit(talk)
    kit.start(talk, {"said": "a"}, thread="t")
    assert kit.start(talk, {"said": "b"}, thread="t", context={"user": 7}).output == ["t", {"user": 7}, ["a", "b"]]
    assert kit.start(talk, {"said": "c"}).output == [None, None, ["c"]]


def test_errors_are_retried_waited_for_or_fatal(tidegate_kit):
    def flaky(ctx, state):
        if ctx.attempt == 1:
            raise StepError.not_before(DAY, "closed today")
        if ctx.attempt == 2:
            return {}["kéy \udc80"]
        if ctx.attempt == 3:
            raise SystemExit(3)
        if ctx.attempt == 4:
            next(iter([]))
        raise StepError.fatal(f"given up after {ctx.failures}")

    def deep(ctx, state):
        raise ValueError("x" * 100_000)

    kit = tidegate_kit(single(flaky), single(deep, "deep", retry=RetryPolicy(attempts=1)))
    run = kit.start("single")
    kit.advance(2 * DAY)
    attempts = kit.trace(run)["steps"][0]["attempts"]
    assert [attempt["outcome"] for attempt in attempts] == ["deferred", "failed", "failed", "failed", "failed"]
    traceback = attempts[1]["error"]
    assert traceback.startswith("KeyError: 'kéy") and f'File "{__file__}", line' in traceback
    assert "in flaky" in traceback and "_host.py" not in traceback
    assert kit.drive(run).error.message.startswith("given up after 3")
    assert "in deep" in kit.start("deep").error.message


class Loose(TypedDict):
    count: int
    thing: Any


def test_what_cannot_be_stored_fails_its_step_by_name(tidegate_kit):
    cases = [
        (lambda state: {"next": "b"}, "returned {'next': 'b'}, of type dict; return a `Next`"),
        (lambda state: None, "returned None, of type NoneType"),
        (lambda state: state.update(count="many") or Next.end(), "state.count: Input should be a valid integer"),
        (lambda state: state.update(thing=object()) or Next.end(), "state: is not JSON"),
        (lambda state: state.update(cuont=1) or Next.end(), "state.cuont: is not a field"),
        (lambda state: Next.end(object()), "output: is not JSON"),
        (lambda state: Next.node("elsewhere"), "elsewhere"),
        (lambda state: Next.sleep(-1, "only"), "-1 is no length of time"),
        (lambda state: Next.end(nested(200)), "nest"),
    ]

    def nested(levels):
        return [nested(levels - 1)] if levels else []

    flow = Workflow("flow", state=Loose)
    flow.node(to=[END], name="only")(lambda ctx, state: cases[state["count"]][0](state))
    kit = tidegate_kit(flow)
    for count, (_, expected) in enumerate(cases):
        run = kit.start(flow, {"count": count, "thing": None})
        assert run.status == "failed" and expected in run.error.message
        assert kit.trace(run)["steps"][0]["attempts"][-1]["outcome"] == "failed"


def test_a_title_and_an_outcome_follow_the_state(tidegate_kit):
    noted = Workflow("noted", state=Plain, title=["About {notes.1}", "About {notes.0}"], outcome="{verdict}")

    @noted.node(to=["review"])
    def add(ctx, state):
        state["notes"].append("two\nlines")
        return Next.gate("review")

    @noted.gate(to=[END])
    def review(ctx, state, verdict: str):
        return Next.end({"verdict": verdict})

    kit = tidegate_kit(noted)
    run = kit.start("noted", {"notes": ["one"]})
    assert (run.title, run.gates[0].title, run.outcome) == ("About two lines", "About two lines", None)
    assert kit.answer(run.gates[0], "rejected").outcome == "rejected"
