//! A pipeline of your own, with settings, a prompt, a table, a collection and a command: `glossary define "job queue"`.

use clap::Parser;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{Commit, Definition, END, Error, Node, StepResult, Workflow, ops::Migration, sqlx};
use tidegate_models::Models;
use tidegate_pipelines::{
    Failure, Pipeline, Resources, Tables,
    command::{Command, Host, Shorthand},
    import::Importer,
    settings::{Section, section},
};

const NAME: &str = "glossary";
const ROLE: &str = "definer";

tidegate_pipelines::prompts!("glossary": DEFINE = "define");

const TERMS: Migration = Migration::new(
    "terms",
    "CREATE TABLE tidegate.glossary_terms (tenant text, term text, meaning text NOT NULL, PRIMARY KEY (tenant, term))",
);

const GLOSSARY: Pipeline = Pipeline {
    settings: &[section::<Config>()],
    example_settings: "[glossary]\n# Who the definitions are for. [GLOSSARY_AUDIENCE]\naudience = \"newcomers\"\n",
    roles: &[ROLE],
    prompts: Some(PROMPTS),
    tables: &[Tables::new(NAME, &[TERMS])],
    importers: &[Importer { purpose: Some(|| "Texts that use your terms.".to_owned()), ..Importer::new("handbooks") }],
    commands: &[Command::shorthand::<Define>()],
    ..Pipeline::new(NAME, workflows)
};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    audience: String,
}

impl Default for Config {
    fn default() -> Self {
        Self { audience: "newcomers".to_owned() }
    }
}

impl Section for Config {
    const NAME: &'static str = NAME;
    const VARIABLES: &'static [(&'static str, &'static str)] = &[("GLOSSARY_AUDIENCE", "audience")];

    fn check(&self) -> Result<(), Error> {
        if self.audience.trim().is_empty() {
            return Err(Error::invalid("glossary.audience", "is blank; say who reads the glossary"));
        }
        Ok(())
    }
}

/// Define a term: short for `run glossary`
#[derive(Parser)]
#[command(name = "define")]
struct Define {
    /// A word or a phrase
    term: String,
}

impl Shorthand for Define {
    fn input(self, _: &dyn Host) -> Result<(&'static str, Value), Failure> {
        Ok((NAME, json!({ "term": self.term })))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Entry {
    term: String,
}

type Ctx = tidegate_engine::Ctx<(Models, Config)>;
type Next = tidegate_engine::Next<Entry, String>;

fn workflows(resources: &Resources) -> Result<Vec<Definition>, Error> {
    let services = (resources.models.clone(), resources.settings.get::<Config>()?);
    let workflow = Workflow::with_services(NAME, 1, services, |entry: Entry| entry);
    Ok(vec![workflow.node(Node::new("define"), define).to(END).build()?])
}

async fn define(ctx: Ctx, entry: Entry) -> StepResult<Commit<Next>> {
    let (models, config) = ctx.services();
    let instructions = models.prompts().render(&ctx, &PROMPTS, DEFINE, json!({ "audience": config.audience })).await?;
    let meaning = models.role(ROLE).ask(&entry.term).system(instructions).text(&ctx).await?;
    let tenant = ctx.tenant().to_owned();
    Ok(Commit::with(move |transaction| {
        Box::pin(async move {
            let store = sqlx::query(
                "INSERT INTO tidegate.glossary_terms VALUES ($1, $2, $3) ON CONFLICT (tenant, term) DO UPDATE SET meaning = $3",
            );
            store.bind(tenant).bind(&entry.term).bind(&meaning).execute(transaction).await?;
            Ok(Next::end(meaning, entry))
        })
    }))
}

fn main() {
    tidegate::main_with_pipelines(&[GLOSSARY])
}
