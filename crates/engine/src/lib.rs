//! Durable workflows on Postgres.
//!
//! A [`Workflow`] is a graph of async functions. Each step of a run is a job whose completion
//! enqueues the next, and a [`Gate`] parks the run until somebody decides. An [`Engine`] joins
//! workflows to a database, and a [`Client`] submits, reads and decides for one tenant. The crate
//! `tidegate-worker` executes the jobs.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use tidegate_engine::{Ctx, END, Gate, Next, Node, Workflow};
//!
//! #[derive(Serialize, Deserialize)]
//! struct State { name: String }
//!
//! const GREET: Node = Node::new("greet");
//! const REVIEW: Gate<String, bool> = Gate::new("review");
//!
//! let workflow = Workflow::<String, State, bool>::new("hello", 1, |name| State { name })
//!     .node(GREET, async |_: Ctx, state: State| {
//!         Ok(Next::gate(REVIEW, format!("Hello, {}!", state.name), state))
//!     })
//!     .to(REVIEW)
//!     .gate(REVIEW, async |_: Ctx, state: State, approved| Ok(Next::end(approved, state)))
//!     .to(END);
//! assert!(workflow.build().is_ok());
//! ```

mod budget;
mod cache;
mod client;
mod context;
mod deploy;
mod engine;
mod error;
mod failure;
mod hints;
mod ids;
pub mod json;
mod keys;
mod ledger;
mod limits;
mod once;
mod operations;
pub mod outbox;
#[doc(hidden)]
pub mod queue;
mod reservation;
mod retention;
mod schedules;
mod shared_limit;
mod sign_ins;
mod store;
pub mod testing;
mod transition;
mod upgrading;
mod workflow;

pub use client::{Client, RunError, Submission};
pub use context::{Ctx, StepContext};
pub use engine::{DEFAULT_TENANT, Engine, EngineBuilder};
pub use error::{Error, closest, error_chain};
pub use failure::{CarriedStepError, OrFatal, StepError, StepResult};
pub use ids::{GateId, RunId};
pub use keys::Role;
pub use ledger::{Call, Usage};
pub use limits::Limits;
pub use reservation::Reservation;
pub use shared_limit::{Permit, SharedLimit};
pub use sqlx;
pub use workflow::{
    BranchError, BranchResult, Check, Child, Commit, DEFAULT_QUEUE, Definition, END, End, FanOut, Gate, GateTerms,
    Graph, GraphNode, Next, Node, NodeKind, RetryPolicy, Signal, Target, Upgrade, Workflow,
};

#[allow(unused_imports)]
pub(crate) use {access::*, ops::*, outbox::*, runs::*, spend::*};

/// What a [`Client`] reads of runs, and the schedules that start them.
pub mod runs {
    pub use crate::{
        client::{
            Artifact, ArtifactInfo, Attempt, Event, EventKind, GateStatus, GateVisit, Moved, NodeTally, Page, Run,
            RunFilter, RunStatus, RunUsage, SkippedRun, Step, StepFilter, StepStatus, Submitted, WaitKind, Waiting,
        },
        schedules::{Missed, Overlap, Schedule, ScheduleSpec},
        transition::AttemptOutcome,
    };
}

/// Budgets and the ledger.
pub mod spend {
    pub use crate::{
        budget::{BUDGET_GATE, Budget, Spending},
        ledger::{CallState, Grouping, UsageFilter, UsageSum},
        reservation::Payer,
    };
}

/// What an operator sees and does, and the database's schema.
pub mod ops {
    pub use crate::{
        engine::DEFAULT_POOL_SIZE,
        ids::WorkerId,
        operations::{
            AuditEntry, AuditFilter, BulkAction, BulkOutcome, QueueDepth, Reading, RunningStep, Selection, Stuck,
            StuckFilter, StuckReason, Trace, WorkerInfo,
        },
        store::{
            connect_pool,
            migrate::{Migration, migrate, pending_engine_migrations, pending_migrations},
        },
    };
}

/// API keys and sign-ins.
pub mod access {
    pub use crate::{
        ids::KeyId,
        keys::{ApiKey, NewKey},
        sign_ins::{LINK_LIFETIME, SIGN_IN_LIFETIME},
    };
}
