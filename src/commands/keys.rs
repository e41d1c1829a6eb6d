//! `keys`.

use clap::Subcommand;
use serde_json::json;
use tidegate_engine::{
    Role,
    access::{ApiKey, KeyId},
    runs::Page,
};
use tidegate_pipelines::Failure;

use crate::{
    app::App,
    terminal::{
        self,
        table::{listing, time},
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// Create a key and print it. It cannot be shown again
    #[command(after_help = "Example: tidegate keys create --role reviewer --name desk --group editors")]
    Create {
        /// viewer, submitter, reviewer, editor or admin
        #[arg(long)]
        role: Role,
        /// The name recorded with its decisions [default: the role]
        #[arg(long)]
        name: Option<String>,
        /// A group that its holder belongs to; repeat for more
        #[arg(long = "group", value_name = "GROUP")]
        groups: Vec<String>,
    },
    /// Print a link that signs one browser in to the console as an admin, within 15 minutes
    #[command(after_help = "Example: tidegate keys link")]
    Link,
    /// List the tenant's keys
    #[command(after_help = "Example: tidegate keys list")]
    List,
    /// Revoke a key
    #[command(after_help = "Example: tidegate keys revoke KEY_ID")]
    Revoke {
        /// Its id, from `tidegate keys list`
        id: KeyId,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let client = app.client().await?;
    match command {
        Command::Create { role, name, groups } => {
            let created = client.create_key(&name.unwrap_or_else(|| role.to_string()), role, &groups).await?;
            terminal::result(app.json, &created, |created| created.key.clone());
        }
        Command::Link => {
            let link = app.sign_in_link(&app.config.server.listen).await?;
            terminal::result(app.json, &json!({ "link": link }), |_| link.clone());
        }
        Command::List => terminal::result(app.json, &Page::whole(client.keys().await?), list),
        Command::Revoke { id } => {
            terminal::result(app.json, &client.revoke_key(id).await?, |key| {
                format!("The key `{}` is revoked.", key.name)
            });
        }
    }
    Ok(())
}

fn list(page: &Page<ApiKey>) -> String {
    let row = |key: &ApiKey| {
        vec![
            key.id.to_string(),
            key.name.clone(),
            key.role.to_string(),
            key.groups.join(", "),
            time(key.created_at),
            key.revoked_at.map(time).unwrap_or_default(),
        ]
    };
    listing(page, "No keys.", &["ID", "NAME", "ROLE", "GROUPS", "CREATED", "REVOKED"], row)
}
