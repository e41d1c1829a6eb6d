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
mod outbox;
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

pub use budget::{BUDGET_GATE, Budget, Spending};
pub use client::{
    Artifact, ArtifactInfo, Attempt, Client, Event, EventKind, GateStatus, GateVisit, Moved, NodeTally, Page, Run,
    RunError, RunFilter, RunStatus, RunUsage, SkippedRun, Step, StepFilter, StepStatus, Submission, Submitted,
    WaitKind, Waiting,
};
pub use context::{Ctx, StepContext};
pub use engine::{DEFAULT_POOL_SIZE, DEFAULT_TENANT, Engine, EngineBuilder};
pub use error::{Error, closest, error_chain};
pub use failure::{CarriedStepError, OrFatal, StepError, StepResult};
pub use ids::{GateId, KeyId, RunId, WorkerId};
pub use keys::{ApiKey, NewKey, Role};
pub use ledger::{Call, CallState, Grouping, Usage, UsageFilter, UsageSum};
pub use limits::Limits;
pub use operations::{
    AuditEntry, AuditFilter, BulkAction, BulkOutcome, QueueDepth, Reading, RunningStep, Selection, Stuck, StuckFilter,
    StuckReason, Trace, WorkerInfo,
};
pub use outbox::{Delivery, DeliveryFilter, DeliveryStatus, Destination, Occasion, Outbox, Undelivered};
pub use reservation::{Payer, Reservation};
pub use schedules::{Missed, Overlap, Schedule, ScheduleSpec};
pub use shared_limit::{Permit, SharedLimit};
pub use sign_ins::{LINK_LIFETIME, SIGN_IN_LIFETIME};
pub use sqlx;
pub use store::{
    connect_pool,
    migrate::{Migration, migrate, pending_engine_migrations, pending_migrations},
};
pub use transition::AttemptOutcome;
pub use workflow::{
    BranchError, BranchResult, Check, Child, Commit, DEFAULT_QUEUE, Definition, END, End, FanOut, Gate, GateTerms,
    Graph, GraphNode, Next, Node, NodeKind, RetryPolicy, Signal, Target, Upgrade, Workflow,
};
