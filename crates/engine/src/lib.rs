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

mod catalog;
mod client;
mod engine;
mod machine;
mod model;
#[doc(hidden)]
pub mod queue;
mod step;
mod store;
pub mod testing;
mod workflow;

pub use catalog::upgrade::Upgrade;
pub use client::{
    handle::{Client, DEFAULT_TENANT},
    keys::Role,
    ledger::Call,
    submit::Submission,
};
pub use engine::{builder::EngineBuilder, handle::Engine};
#[doc(hidden)]
pub use model::compiled_once;
pub use model::{
    error::{Error, closest, error_chain},
    failure::{BranchError, BranchResult, CarriedStepError, OrFatal, StepError, StepResult},
    graph::{DEFAULT_QUEUE, Graph, GraphNode, NodeKind},
    handles::{Child, END, End, FanOut, Gate, Gates, Node, Signal, Target},
    ids::{GateId, RunId},
    json,
    limits::Limits,
    retry::RetryPolicy,
    status::RunError,
    thread::IfBusy,
    usage::Usage,
};
pub use sqlx;
pub use step::{
    context::{Ctx, StepContext},
    reservation::Reservation,
    shared_limit::{Permit, SharedLimit},
};
pub use workflow::{
    builder::Workflow, commit::Commit, definition::Definition, next::Next, options::Check, terms::GateTerms,
};

/// What a [`Client`] reads of runs, and the schedules that start them.
pub mod runs {
    pub use crate::{
        client::{
            artifacts::{ArtifactInfo, PublicFile, PublicFiles},
            events::Event,
            gates::{GateVisit, Refusal},
            inbox::{GateCount, GateFilter, WORKING_LIFETIME},
            moving::{Moved, SkippedRun},
            origin::Origin,
            page::Page,
            runs::{Run, RunFilter, RunUsage, WaitKind, Waiting},
            steps::{Attempt, Step, StepFilter},
            tally::NodeTally,
        },
        model::{
            artifact::Artifact,
            people::{Approval, FourEyes, Person},
            schedule::{Missed, Overlap, Schedule, ScheduleSpec},
            status::{AttemptOutcome, EventKind, GateStatus, RunStatus, StepStatus},
            words::slug,
        },
        store::start::Submitted,
    };
}

/// Budgets and the ledger.
pub mod spend {
    pub use crate::{
        client::{
            budgets::Spending,
            ledger::{Grouping, UsageFilter, UsageSum},
        },
        model::{
            budget::{BUDGET_GATE, Budget, budget_decision_schema},
            usage::CallState,
        },
        step::reservation::Payer,
    };
}

/// What an operator sees and does, and the database's schema.
pub mod ops {
    pub use crate::{
        client::{
            audit::{AuditEntry, AuditFilter},
            bulk::{BulkAction, BulkOutcome, Selection},
            census::Reading,
            fleet::{QueueDepth, RunningStep, WorkerInfo},
            stuck::{Stuck, StuckFilter, StuckReason},
            trace::Trace,
        },
        engine::builder::DEFAULT_POOL_SIZE,
        model::ids::WorkerId,
        store::{
            connection::{connect_pool, probe_writing},
            migrate::{Migration, migrate, pending_migrations},
            schema::pending_engine_migrations,
        },
    };
}

/// Notices to the world outside.
pub mod outbox {
    pub use crate::{
        client::deliveries::{Delivery, DeliveryFilter, DeliveryStatus, RESULTS, ResultDelivery},
        engine::{
            courier::{Destination, Outbox, Undelivered},
            places::Place,
        },
        model::occasion::Occasion,
    };
}

/// API keys and sign-ins.
pub mod access {
    pub use crate::{
        client::{
            keys::{ApiKey, NewKey},
            sign_ins::LINK_LIFETIME,
        },
        engine::access::SIGN_IN_LIFETIME,
        model::ids::KeyId,
    };
}

/// Runs that replay others and have no effect, on which `tidegate-backtest` is built.
#[doc(hidden)]
pub mod sandbox {
    pub use crate::{
        model::sandbox::{BACKTEST, EVERY_NODE, LOWEST_PRIORITY, NOT_SAFE, PRIVATE, REHEARSAL, STOPPED, SandboxTerms},
        step::sandbox::Sandbox,
    };
}

/// For [a workflow whose code is elsewhere](Definition::foreign), such as in a Python app.
pub mod foreign {
    pub use crate::{
        catalog::{
            checks::{About, Checks, Question},
            upgrade::Rewrite,
        },
        model::{
            artifact::Blob,
            route::{Expiry, FanPlan, Route, Terms, Visit},
            state::Fields,
        },
        workflow::definition::{Code, Given, Produced},
    };
}
