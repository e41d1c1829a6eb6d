//! `digest_feed`: the address of a feed before its first digest, or a new one in place of one that got out.

use clap::Parser;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{Commit, Ctx, Definition, END, Error, Next, Node, StepError, StepResult, Workflow};
use tidegate_pipelines::{
    Failure,
    command::{Host, Shorthand},
};

use crate::{atom, names::FEED_NAME, words::Words};

/// Give the address of the digests' Atom feed: short for `run digest_feed`
#[derive(Parser)]
#[command(name = "digest-feed")]
#[command(after_help = "Example: tidegate digest-feed --schedule morning")]
pub(crate) struct Arguments {
    /// That of a schedule [default: that of `--project`, or of the digests that have neither]
    #[arg(long, value_name = "NAME")]
    schedule: Option<String>,
    /// Give the feed a new address, after which the old one leads nowhere
    #[arg(long)]
    renew: bool,
}

impl Shorthand for Arguments {
    fn input(self, _: &dyn Host) -> Result<(&'static str, Value), Failure> {
        Ok((FEED_NAME, json!({ "schedule": self.schedule, "renew": self.renew })))
    }
}

/// The address of the Atom feed of a schedule's or a project's digests.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Input {
    /// The schedule whose feed is meant. Without one, it is that of this run's project, or of the digests that have neither.
    schedule: Option<String>,
    /// Gives the feed a new address, after which the old one leads nowhere.
    renew: bool,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    /// Anybody who has it can read the feed.
    feed_url: String,
}

pub(crate) fn workflow(public_url: String) -> Result<Definition, Error> {
    Workflow::with_services(FEED_NAME, 1, public_url, |input: Input| input)
        .title("The feed of {schedule}")
        .title("The feed of the digests")
        .node(Node::new("address"), address)
        .to(END)
        .build()
}

async fn address(ctx: Ctx<String>, input: Input) -> StepResult<Commit<Next<Input, Output>>> {
    let client = ctx.client();
    if let Some(name) = &input.schedule {
        // A misspelt name would get the address of a feed that stays empty.
        let refusal = |error: Error| if error.is_transient() { error.into() } else { StepError::fatal(error) };
        client.schedule(name).await.map_err(refusal)?;
    }
    let audience = atom::audience(input.schedule.as_deref(), client.run(ctx.run_id()).await?.project.as_deref());
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            let empty = atom::empty_feed(ctx.tenant(), &audience, Words::of(None).digest);
            let (mut secret, _) = atom::hold(tx, ctx.tenant(), &audience, &empty).await?;
            if input.renew {
                secret = atom::renew(tx, ctx.tenant(), &audience).await?;
            }
            Ok(Next::end(Output { feed_url: atom::address(ctx.services(), &secret) }, input))
        })
    }))
}
