//! `calls`, `usage`, `budget`, `models`, `prompts` and `reembed`.

use serde_json::json;
use tidegate_engine::{
    closest,
    json::decode,
    runs::Page,
    spend::{Budget, UsageFilter},
};
use tidegate_models::{Catalogue, Collection, Prompt};
use tidegate_pipelines::BUILT_IN;

use crate::{
    app::App,
    cli::{GatewayCommand, ModelCommand, PromptCommand},
    failure::Failure,
    terminal::{self, spending},
};

pub async fn execute(app: &App, command: GatewayCommand) -> Result<(), Failure> {
    match command {
        GatewayCommand::Calls { run } => {
            terminal::result(app.json, &Page::whole(app.client().await?.all_calls(run).await?), spending::calls)
        }
        GatewayCommand::Usage { by, from, to, paging } => {
            let filter: UsageFilter = decode(
                "",
                &json!({ "by": by, "from": from, "to": to, "limit": paging.limit, "cursor": paging.cursor }),
            )?;
            let sums = if by == "tenant" {
                app.engine().await?.usage(&filter).await?
            } else {
                app.client().await?.usage(&filter).await?
            };
            terminal::result(app.json, &sums, |sums| spending::sums(&by, sums));
        }
        GatewayCommand::Budget { budget, none } => {
            let (client, budget) = (app.client().await?, Budget::new(budget.usd, budget.tokens));
            if none || budget != Budget::default() {
                client.set_daily_budget(budget).await?;
            }
            terminal::result(app.json, &client.daily_budget().await?, spending::budget);
        }
        GatewayCommand::Models(command) => models(app, command).await?,
        GatewayCommand::Prompts(command) => prompts(app, command).await?,
        GatewayCommand::Reembed { collection } => reembed(app, collection.as_deref()).await?,
    }
    Ok(())
}

async fn models(app: &App, command: ModelCommand) -> Result<(), Failure> {
    match command {
        ModelCommand::List => {
            let listed = app.models.in_use().map(|(name, facts)| spending::Model { name, facts });
            terminal::result(app.json, &Page::whole(listed.collect()), spending::models);
        }
        ModelCommand::Update { from, out } => {
            let (catalogue, path) =
                (Catalogue::from_litellm(&from).await?, out.unwrap_or(app.config.models.catalogue.clone()));
            catalogue.save(&path)?;
            let (models, path) = (catalogue.models.len(), path.display().to_string());
            terminal::result(app.json, &json!({ "models": models, "file": path }), |_| {
                format!("Wrote {models} models to {path}. A process reads it when it starts.")
            });
        }
    }
    Ok(())
}

async fn prompts(app: &App, command: PromptCommand) -> Result<(), Failure> {
    let (all, prompts) = (Vec::from_iter(built_in_prompts().copied()), app.models.prompts());
    let current = async |prompt| {
        let (version, warning) = prompts.current(prompt).await?;
        terminal::note(&warning.unwrap_or_default());
        Ok::<_, Failure>(version)
    };
    let versions = match command {
        PromptCommand::Show { name } => {
            let prompt = all.iter().find(|prompt| prompt.name() == name).ok_or_else(|| no_such_prompt(&name))?;
            terminal::result(app.json, &current(prompt).await?, |version| version.source.clone());
            return Ok(());
        }
        PromptCommand::List => futures::future::try_join_all(all.iter().map(current)).await?,
        PromptCommand::Sync => prompts.sync(&all).await?,
    };
    terminal::result(app.json, &Page::whole(versions), spending::prompts);
    Ok(())
}

pub fn built_in_prompts() -> impl Iterator<Item = &'static Prompt> {
    BUILT_IN.iter().flat_map(|pipeline| pipeline.prompts.prompts())
}

pub fn no_such_prompt(name: &str) -> Failure {
    let names = || built_in_prompts().map(Prompt::name);
    let near = names().find(|known| known.ends_with(&format!("/{name}"))).or_else(|| closest(name, names()));
    let remedy = near.map_or("see `tidegate prompts list`".to_owned(), |near| format!("did you mean `{near}`?"));
    Failure::bad_input(format!("there is no prompt {name:?}; {remedy}"))
}

async fn reembed(app: &App, only: Option<&str>) -> Result<(), Failure> {
    let (client, embedder) = (app.client().await?, app.models.embedder());
    let names = Collection::names(client.pool(), client.tenant()).await?;
    if let Some(name) = only.filter(|name| !names.iter().any(|known| known == name)) {
        return Err(Failure::bad_input(format!("there is no collection {name:?}; use one of: {}", names.join(", "))));
    }
    let (mut collections, mut documents) = (0, 0);
    for collection in Collection::outdated(client.pool(), client.tenant(), embedder).await? {
        if only.is_none_or(|name| name == collection.name()) {
            terminal::note(&format!("Embedding `{}` with {}", collection.name(), embedder.name()));
            (collections, documents) =
                (collections + 1, documents + client.paying(collection.reembed(client.pool(), embedder)).await?);
        }
    }
    let summary = json!({ "model": embedder.name(), "collections": collections, "documents": documents });
    terminal::result(app.json, &summary, |_| {
        format!("Collections embedded anew: {collections}, with {documents} documents.")
    });
    Ok(())
}
