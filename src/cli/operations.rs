//! The arguments of the commands that tell how an installation stands.

use std::time::Duration;

use clap::Subcommand;
use tidegate_engine::{Role, RunId, access::KeyId, ops::StuckReason};

use super::{Paging, duration};

#[derive(Subcommand)]
pub enum Operations {
    /// List the runs that stand still, each with its cause and the command that mends it
    #[command(after_help = "Example: tidegate stuck --older-than 0")]
    Stuck {
        /// Count a gate once it has been open for this long, such as 15m or 2d [default: 1h]
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        older_than: Option<Duration>,
        /// Only runs with this reason, such as failed or no_worker
        #[arg(long)]
        reason: Option<StuckReason>,
        #[command(flatten)]
        paging: Paging,
    },
    /// List the workers, what each is running, and the depth of each queue
    #[command(after_help = "Example: tidegate workers")]
    Workers,
    /// List the depth of each queue, and the age of its oldest step
    #[command(after_help = "Example: tidegate queues")]
    Queues,
    /// List who decided and did what, newest first
    #[command(after_help = "Example: tidegate audit --run RUN")]
    Audit {
        /// Only what was done to this run
        #[arg(long)]
        run: Option<RunId>,
        /// Only what this key or login did
        #[arg(long)]
        actor: Option<String>,
        /// Only this action, such as gate.decide or run.cancel
        #[arg(long)]
        action: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
    /// List notifications and exports, newest first
    #[command(after_help = "Example: tidegate deliveries --failing")]
    Deliveries {
        /// Only those about this run
        #[arg(long)]
        run: Option<RunId>,
        /// Only those whose last attempt failed
        #[arg(long)]
        failing: bool,
        /// Send the failing ones again now
        #[arg(long, conflicts_with_all = ["run", "failing"])]
        retry: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print a run's whole history as JSON
    #[command(after_help = "Example: tidegate trace RUN")]
    Trace { run: RunId },
    /// Manage API keys
    #[command(subcommand)]
    Keys(Keys),
}

#[derive(Subcommand)]
pub enum Keys {
    /// Create a key and print it. It cannot be shown again
    #[command(after_help = "Example: tidegate keys create --role reviewer --name desk --group editors")]
    Create {
        /// viewer, submitter, reviewer or admin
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
