//! A person's look at the digest, before anybody else gets it.

use tidegate_engine::{Error, OrFatal, StepResult};
use tidegate_pipelines::{
    choices::{Choice, chosen},
    gates::NOBODY_DECIDED,
};

use crate::{
    contract::{Action, Omission, Outcome, Output, Review, Verdict},
    nodes::{RENDER, REVIEW},
    publishing,
    services::Ctx,
    state::{Next, State},
};

const ID_DIGITS: usize = 10;

/// The stories, and those that were left out. An id is not a rank, so a backtest that ranks otherwise strikes the same story.
fn choices(digest: &Output) -> (Vec<Choice>, Vec<Choice>) {
    let choice = |id: &str, title: String| Choice { id: id.chars().take(ID_DIGITS).collect(), title };
    let stories = digest.items.iter().map(|item| choice(&item.item_id, item.title.clone()));
    let left_out = digest.left_out.iter().map(|item| choice(&item.item_id, item.title.clone() + item.reason.mark()));
    (stories.collect(), left_out.collect())
}

/// A story is restored by its title, with the reason that stands after it or without.
fn unmarked(title: &str) -> String {
    let marks = [Omission::OffTopic, Omission::OverTheCap].map(Omission::mark);
    marks.iter().find_map(|mark| title.strip_suffix(mark)).unwrap_or(title).to_owned()
}

pub(crate) async fn ask(ctx: &Ctx, state: State) -> StepResult<Next> {
    let digest = publishing::assemble(ctx, &state).await?;
    let (stories, left_out) = choices(&digest);
    let review = Review {
        title: digest.title.clone(),
        message: format!("{} Nobody gets it until it is approved.", publishing::overview(&digest)),
        digest: publishing::markdown(&digest),
        stories,
        left_out,
    };
    let give_up =
        Verdict { action: Action::Reject, strike: None, restore: None, note: Some(NOBODY_DECIDED.to_owned()) };
    Ok(Next::gate_with(REVIEW, review, ctx.services().config.gates.terms(give_up), state))
}

/// The ids of the stories that `verdict` strikes or restores.
pub(crate) fn changed((stories, left_out): (&[Choice], &[Choice]), verdict: &Verdict) -> Result<Vec<String>, Error> {
    let struck = chosen("decision.strike", verdict.strike.as_deref().unwrap_or_default(), stories)?;
    let named = Vec::from_iter(verdict.restore.iter().flatten().map(|name| unmarked(name)));
    let offered = left_out.iter().map(|choice| Choice { id: choice.id.clone(), title: unmarked(&choice.title) });
    let restored = chosen("decision.restore", &named, &Vec::from_iter(offered))?;
    match [struck, restored].concat() {
        ids if verdict.action == Action::Approve || ids.is_empty() => Ok(ids),
        _ => Err(Error::invalid(
            "decision.action",
            "only an approval strikes or restores stories; approve, or name none",
        )),
    }
}

pub(crate) async fn reviewed(ctx: Ctx, mut state: State, verdict: Verdict) -> StepResult<Next> {
    state.note = verdict.note.clone().filter(|note| !note.trim().is_empty());
    let digest = publishing::assemble(&ctx, &state).await?;
    if verdict.action == Action::Reject {
        // It has no files, so nothing is mailed, and its stories stay new for the next digest.
        return Ok(Next::end(Output { outcome: Outcome::Rejected, ..digest }, state));
    }
    let (stories, left_out) = choices(&digest);
    let changed = changed((&stories, &left_out), &verdict).or_fatal()?;
    let kept = std::mem::take(&mut state.stories).into_iter().map(|story| (story, None));
    let omitted = std::mem::take(&mut state.left_out).into_iter().map(|(story, reason)| (story, Some(reason)));
    for ((story, reason), choice) in kept.chain(omitted).zip(stories.iter().chain(&left_out)) {
        match (reason, changed.contains(&choice.id)) {
            (None, false) | (Some(_), true) => state.stories.push(story),
            (reason, _) => state.left_out.push((story, reason.unwrap_or(Omission::Struck))),
        }
    }
    Ok(Next::node(RENDER, state))
}
