//! `doctor`: checks all that a run depends on, and changes no table.

use clap::Subcommand;
use serde::Serialize;
use tidegate_delivery::Mailer;
use tidegate_engine::{
    Client,
    ops::{StuckReason, connect_pool, pending_engine_migrations, probe_writing},
    outbox::{DeliveryFilter, Occasion},
    runs::Page,
    sqlx,
};
use tidegate_models::Readiness;
use tidegate_pipelines::{Exit, Failure};

use crate::{
    app::App,
    terminal::{self, table::counted},
};

#[derive(Subcommand)]
pub enum Command {
    /// Check the database, the models, mail and the workers, and say what to do
    #[command(after_help = "Example: tidegate doctor")]
    Doctor,
}

const OLDEST_POSTGRES: i32 = 15;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    check: String,
    status: Status,
    /// What was found and, unless all is well, what to do.
    detail: String,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, check: impl Into<String>, status: Status, detail: impl ToString) {
        self.0.push(Finding { check: check.into(), status, detail: detail.to_string() });
    }
}

pub async fn execute(app: &App) -> Result<Exit, Failure> {
    let mut findings = Findings::default();
    if let Err(failure) = database(app, &mut findings).await {
        findings.add("database", Status::Failed, failure.message);
    }
    for (model, readiness) in app.resources.models.probe().await {
        let (status, detail) = match readiness {
            Readiness::Ready(detail) if model.starts_with("builtin/") => (
                Status::Warning,
                format!("{detail}, but is only for trying things out; for real work, set TIDEGATE_MODEL"),
            ),
            Readiness::Ready(detail) => (Status::Ok, detail),
            Readiness::Doubtful(detail) => (Status::Warning, detail),
            Readiness::Unusable(detail) => (Status::Failed, detail),
            other => (Status::Warning, format!("{other:?}")),
        };
        findings.add(format!("model {model}"), status, detail);
    }
    match &app.config.mail.host {
        Some(host) => match Mailer::new(&app.config.mail)?.probe().await {
            Ok(()) => findings.add("mail", Status::Ok, format!("{host} answers")),
            Err(fault) => findings.add("mail", Status::Failed, fault),
        },
        None => findings.add("mail", Status::Ok, "not set up; SMTP_HOST and HITL_REVIEWER_EMAIL turn it on"),
    }
    let has_failed = findings.0.iter().any(|finding| finding.status == Status::Failed);
    terminal::result(app.json, &Page::whole(findings.0), |page| {
        let mark = |status| match status {
            Status::Ok => "ok     ",
            Status::Warning => "warning",
            Status::Failed => "FAILED ",
        };
        page.items
            .iter()
            .map(|finding| format!("{} {}: {}\n", mark(finding.status), finding.check, finding.detail))
            .collect()
    });
    Ok(if has_failed { Exit::Failed } else { Exit::Done })
}

async fn database(app: &App, findings: &mut Findings) -> Result<(), Failure> {
    let pool = connect_pool(&app.database_url().await?, 2).await?;
    let settings = sqlx::query_as::<_, (i32, bool, bool)>(
        "SELECT current_setting('server_version_num')::int / 10000, pg_is_in_recovery(),
                current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'",
    );
    let (status, detail) = match settings.fetch_one(&pool).await? {
        (version @ ..OLDEST_POSTGRES, ..) => {
            (Status::Failed, format!("it is Postgres {version}; upgrade it to {OLDEST_POSTGRES} or later"))
        }
        (_, true, _) => (Status::Failed, "it is a read-only standby; point DATABASE_URL at the primary".to_owned()),
        (_, _, false) => {
            (Status::Warning, "a crash can lose commits; turn `fsync` and `synchronous_commit` on".to_owned())
        }
        (version, false, true) => (Status::Ok, format!("Postgres {version} answers")),
    };
    let (status, detail) = match probe_writing(&pool).await {
        Err(error) => (Status::Failed, error.refusal_to_write().map_or_else(|| error.to_string(), str::to_owned)),
        Ok(()) => (status, detail),
    };
    findings.add("database", status, detail);
    let pgvector = tidegate_models::require_pgvector(&pool).await;
    match &pgvector {
        Ok(()) => findings.add("pgvector", Status::Ok, "it is there"),
        Err(lack) => findings.add(
            "pgvector",
            Status::Warning,
            format!("what needs a vector collection is refused, since {lack}"),
        ),
    }
    let pending = async {
        let mut pending = pending_engine_migrations(&pool).await?;
        if pgvector.is_ok() {
            pending += tidegate_models::pending_migrations(&pool).await?;
        }
        pending += tidegate_apps::pending_migrations(&pool).await?;
        for tables in app.pipelines.tables() {
            pending += tables.pending(&pool).await?;
        }
        Ok::<_, Failure>(pending)
    };
    match pending.await {
        Ok(0) => findings.add("migrations", Status::Ok, "the tables are up to date"),
        Ok(pending) => {
            findings.add(
                "migrations",
                Status::Warning,
                format!("{pending} are not applied; run `{}`", app.command("db migrate")),
            );
            findings.add("workers", Status::Warning, "none can have started on this schema");
            return Ok(());
        }
        Err(failure) => {
            findings.add("migrations", Status::Failed, failure.message);
            return Ok(());
        }
    }
    if status != Status::Failed {
        work(app, &app.client().await?, findings).await?;
    }
    Ok(())
}

async fn work(app: &App, client: &Client, findings: &mut Findings) -> Result<(), Failure> {
    let alive = client.workers().await?.iter().filter(|worker| worker.alive).count();
    let mut stuck = client.count_stuck().await?;
    stuck.retain(|(_, runs)| *runs > 0);
    let lacks_workers =
        stuck.iter().any(|(reason, _)| matches!(reason, StuckReason::NoWorker | StuckReason::LeaseExpired));
    let (start, list) = (app.command("worker"), app.command("stuck"));
    match alive {
        _ if lacks_workers => findings.add(
            "workers",
            Status::Failed,
            format!("{alive} alive, and steps wait for one that is not; start it with `{start}`"),
        ),
        0 => findings.add(
            "workers",
            Status::Warning,
            format!("none is alive, so submitted and scheduled runs would wait; start one with `{start}`"),
        ),
        _ => findings.add("workers", Status::Ok, format!("{alive} alive")),
    }
    match Vec::from_iter(stuck.iter().map(|(reason, runs)| format!("{runs} {reason}"))).join(", ") {
        none if none.is_empty() => findings.add("runs", Status::Ok, "none is stuck"),
        some => findings.add("runs", Status::Warning, format!("{some}; `{list}` says what to do")),
    }
    if let unheard @ [_, ..] = &unheard_tenants(app, client).await?[..] {
        let detail = format!(
            "nobody is told of open gates of the tenant `{}`; add a `[notify.NAME]` with its `tenant`, or \"*\" for all",
            unheard.join("`, `")
        );
        findings.add("receivers", Status::Warning, detail);
    }
    let mut failing = DeliveryFilter::default();
    failing.failing = true;
    if let failing @ [newest, ..] = &client.deliveries(&failing).await?.items[..] {
        let (count, error) = (counted(failing.len(), "notice"), newest.error.as_deref().unwrap_or_default());
        let detail = format!(
            "at least {count} could not be sent ({error}); once that is mended, run `{}`",
            app.command("deliveries --retry")
        );
        findings.add("deliveries", Status::Warning, detail);
    }
    Ok(())
}

/// The tenants with an open gate that no receiver hears of, in this config or in that of a process which has run.
async fn unheard_tenants(app: &App, client: &Client) -> Result<Vec<String>, Failure> {
    let open = sqlx::query_as::<_, (String, String, Vec<String>)>(
        "SELECT DISTINCT g.tenant, r.workflow, g.groups FROM tidegate.gates g JOIN tidegate.runs r ON r.id = g.run_id
         WHERE g.status = 'open' ORDER BY g.tenant",
    );
    let stored = sqlx::query_as::<_, (String, Vec<String>, Vec<String>)>(
        "SELECT tenant, workflows, groups FROM tidegate.destinations WHERE NOT is_gone AND 'gate_opened' = ANY(occasions)",
    );
    let (mut receivers, courier) = (stored.fetch_all(client.pool()).await?, app.courier(&app.config.server.listen)?);
    let own = courier.destinations().filter(|own| own.occasions.contains(&Occasion::GateOpened));
    receivers
        .extend(own.map(|own| (own.tenant.clone().unwrap_or_default(), own.workflows.clone(), own.groups.clone())));
    let is_heard = |(tenant, workflow, groups): &(String, String, Vec<String>)| {
        receivers.iter().any(|(whose, of_workflows, of_groups)| {
            (whose.is_empty() || whose == tenant)
                && (of_workflows.is_empty() || of_workflows.contains(workflow))
                && (of_groups.is_empty() || groups.is_empty() || of_groups.iter().any(|group| groups.contains(group)))
        })
    };
    let mut tenants = Vec::from_iter(
        open.fetch_all(client.pool()).await?.into_iter().filter(|gate| !is_heard(gate)).map(|gate| gate.0),
    );
    tenants.dedup();
    Ok(tenants)
}
