from pydantic import BaseModel
from tidegate import END, Ctx, Next, Workflow


class Refund(BaseModel):
    amount: int
    advice: str = ""


class Verdict(BaseModel):
    pay: bool


refund = Workflow("refund", version=1, state=Refund)


@refund.node(to=["approval"])
async def assess(ctx: Ctx, state: Refund) -> Next:
    state.advice = await ctx.chat(f"Should we refund {state.amount}?")
    return Next.gate("approval", payload=state)


@refund.gate(to=[END])
def approval(ctx: Ctx, state: Refund, verdict: Verdict) -> Next:
    return Next.end({"paid": verdict.pay})
