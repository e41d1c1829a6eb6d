"""The app behind the console's tests."""

import asyncio
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import BaseModel
from tidegate import END, Ctx, GateTerms, Next, StepError, Workflow, hint

BODY = "\n\n".join(
    f"Paragraph {n} says **something** at length. " + "The tide turns twice a day. " * 9 for n in range(40)
)


class Essay(BaseModel):
    topic: Annotated[str, hint(show="title")]
    group: str = "desk"
    four_eyes: bool = False


class Section(BaseModel):
    id: str
    heading: str


class Proof(BaseModel):
    message: str = "The check `length` passed (on the command line, `--length N`)."
    body: Annotated[str, hint(media_type="text/markdown")] = BODY
    outline: Annotated[str, hint(media_type="text/markdown", show="headings")] = "# Tides\n##Causes\nA stray line"
    sections: list[Section] = [Section(id="section-0", heading="Causes")]


class Verdict(BaseModel):
    action: Literal["approve", "reject", "abandon"]
    sections: Annotated[list[str] | None, hint(choose="sections", actions=["reject"])] = None
    note: Annotated[str | None, hint(actions=["reject"])] = None
    body: Annotated[str | None, hint(edit="body", actions=["approve", "reject"])] = None


essay = Workflow("essay", version=1, state=Essay)


@essay.node(to=["review"])
async def write(ctx: Ctx, state: Essay) -> Next:
    terms = GateTerms().group(state.group).escalate_after(timedelta(hours=1), "desk")
    return Next.gate("review", Proof(), terms.quorum(2).not_by_submitter() if state.four_eyes else terms)


@essay.gate(to=["write", END], payload=Proof)
async def review(ctx: Ctx, state: Essay, verdict: Verdict) -> Next:
    return Next.node("write") if verdict.sections else Next.end(verdict.action)


class Chore(BaseModel):
    trouble: str = ""
    ask: str = ""
    mutter: str = ""


chore = Workflow("chore", version=1, state=Chore)


@chore.node(to=[END])
async def work(ctx: Ctx, state: Chore) -> Next:
    if state.trouble and ctx.attempt == 1:
        raise StepError.fatal(state.trouble)
    if state.mutter:
        ctx.token(state.mutter)
        await asyncio.Event().wait()
    return Next.end(state.ask and await ctx.chat(state.ask))
