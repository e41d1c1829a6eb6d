//! `serve` and `worker`: processes that run until they are told to stop.

use std::{io::IsTerminal, num::NonZeroU8, time::Duration};

use clap::{Args, Subcommand};
use futures::future::OptionFuture;
use tidegate_api::Server;
use tidegate_apps::Apps;
use tidegate_pipelines::Failure;
use tidegate_worker::{Worker, WorkerHandle};
use tokio::net::TcpListener;

use crate::{app::App, apps, signals::StopSignals, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Serve the HTTP API
    #[command(after_help = "Example: tidegate serve --listen 0.0.0.0:8080 --workers 0")]
    Serve {
        /// The address to listen on [default: 127.0.0.1:8080]
        #[arg(long, value_name = "ADDR")]
        listen: Option<String>,
        /// How many steps to run at once in this process; 0 for none [default: 256]
        #[arg(long, value_name = "N")]
        workers: Option<usize>,
        /// Deploy this program's workflows even where a newer program has deployed the same versions
        #[arg(long)]
        roll_back: bool,
        #[command(flatten)]
        hosting: Hosting,
    },
    /// Execute steps until stopped
    #[command(after_help = "Example: tidegate worker --concurrency 32")]
    Worker {
        /// How many steps to run at once [default: 256]
        #[arg(long, value_name = "N")]
        concurrency: Option<usize>,
        /// Take steps only from these queues [default: all]
        #[arg(long, value_name = "QUEUE", value_delimiter = ',', num_args = 1..)]
        queues: Option<Vec<String>>,
        /// Deploy this program's workflows even where a newer program has deployed the same versions
        #[arg(long)]
        roll_back: bool,
        #[command(flatten)]
        hosting: Hosting,
    },
}

#[derive(Args)]
pub struct Hosting {
    /// How many interpreters share the steps of the apps [default: 1]
    #[arg(long, value_name = "N")]
    processes: Option<NonZeroU8>,
    /// Start anew when a file of the apps changes; for development
    #[arg(long)]
    reload: bool,
}

/// Why a service ends.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Signal,
    Reload,
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let (Command::Serve { hosting, .. } | Command::Worker { hosting, .. }) = &command;
    let apps = apps::start(app, Some(hosting.processes.unwrap_or(app.config.worker.processes).get().into())).await?;
    if hosting.reload && apps.is_none() {
        return Err(Failure::bad_input("`--reload` watches an app; name one with `--app`"));
    }
    let watched = apps.as_ref().filter(|_| hosting.reload);
    let stop = match command {
        Command::Serve { listen, workers, roll_back, .. } => {
            if workers != Some(0) || roll_back {
                app.deploy(roll_back);
            }
            serve(app, listen, workers, watched).await?
        }
        Command::Worker { concurrency, queues, roll_back, .. } => {
            app.deploy(roll_back);
            work(app, concurrency, queues, watched).await?
        }
    };
    if stop == Stop::Reload { Err(apps::start_anew()) } else { Ok(()) }
}

async fn until_stopped(signals: &mut StopSignals, watched: Option<&Apps>) -> Stop {
    tokio::select! {
        () = signals.next() => Stop::Signal,
        Some(()) = OptionFuture::from(watched.map(Apps::changed)) => {
            tracing::info!("the app has changed; starting anew");
            Stop::Reload
        }
    }
}

async fn serve(
    app: &App,
    listen: Option<String>,
    workers: Option<usize>,
    watched: Option<&Apps>,
) -> Result<Stop, Failure> {
    let address = listen.unwrap_or_else(|| app.config.server.listen.clone());
    let refused = |error| {
        Failure::bad_input(format!(
            "cannot listen on {address}: {error}; give `--listen` a free address, such as 127.0.0.1:8081"
        ))
    };
    let engine = app.engine().await?.clone();
    sync_schedules(app).await?;
    let listener = TcpListener::bind(&address).await.map_err(refused)?;
    let mut signals = StopSignals::catch()?;
    let address = listener.local_addr().map_err(refused)?;
    let courier = app.courier(&address.to_string())?.start(&engine).await?;
    let worker = match workers {
        Some(0) => None,
        slots => Some(start_worker(app, slots, None).await?),
    };
    tracing::info!("listening on http://{address}");
    // Whoever reads the link is an admin, and logs are kept and shipped.
    if app.config.server.sign_in_link && std::io::stderr().is_terminal() {
        let link = app.sign_in_link(&address.to_string()).await?;
        terminal::note(&format!("Sign in to the console, once and within 15 minutes: {link}"));
    } else {
        tracing::info!("`{}` prints a link that signs you in to the console", app.command("keys link"));
    }
    let server = Server::new(engine).budget_groups(&app.config.server.budget_groups).collections(app.library.clone());
    let server = server.backtests(app.backtesting.clone());
    let (client, public_url) = (app.client().await?, app.config.delivery(&address.to_string()).public_url);
    let oidc = app.config.server.oidc.clone();
    let server = oidc.into_iter().fold(server, |server, oidc| server.oidc(oidc, client.tenant(), &public_url));
    let server = server.public_files(app.pipelines.iter().filter_map(|pipeline| pipeline.public_files));
    let mut stop = Stop::Signal;
    let served = server.serve(listener, async { stop = until_stopped(&mut signals, watched).await }).await;
    if let Some(worker) = worker {
        drain(&worker, &mut signals, stop).await;
    }
    courier.stop().await;
    served.map(|()| stop).map_err(|error| Failure::failed(format!("the server stopped: {error}")))
}

async fn work(
    app: &App,
    concurrency: Option<usize>,
    queues: Option<Vec<String>>,
    watched: Option<&Apps>,
) -> Result<Stop, Failure> {
    app.engine().await?;
    sync_schedules(app).await?;
    let mut signals = StopSignals::catch()?;
    let courier = app.start_courier().await?;
    let worker = start_worker(app, concurrency, queues).await?;
    let stop = until_stopped(&mut signals, watched).await;
    drain(&worker, &mut signals, stop).await;
    courier.stop().await;
    Ok(stop)
}

/// A process whose config has no `[schedules]` leaves those of other processes' configs alone.
async fn sync_schedules(app: &App) -> Result<(), Failure> {
    if let Some(schedules) = &app.config.schedules {
        app.client().await?.sync_schedules(schedules).await?;
    }
    Ok(())
}

async fn start_worker(app: &App, slots: Option<usize>, queues: Option<Vec<String>>) -> Result<WorkerHandle, Failure> {
    let slots = slots.unwrap_or(app.config.worker.concurrency);
    let worker = app.worker().await?.concurrency(slots);
    let worker = queues.or(app.config.worker.queues.clone()).into_iter().fold(worker, Worker::queues);
    let (retention, age) = (&app.config.retention, |days| Duration::from_secs_f64(days * 86_400.0));
    let worker = retention.days.map(age).into_iter().fold(worker, Worker::retention);
    let worker = retention.audit_days.map(age).into_iter().fold(worker, Worker::audit_retention).start().await?;
    tracing::info!(slots, "the worker is ready");
    Ok(worker)
}

async fn drain(worker: &WorkerHandle, signals: &mut StopSignals, stop: Stop) {
    if stop == Stop::Signal {
        tracing::info!("finishing the running steps; signal again to give them back at once");
        tokio::select! {
            () = worker.stop() => return,
            () = signals.next() => {}
        }
    }
    // Only a database that is away makes this wait; a third signal leaves the steps to their lease.
    tokio::select! {
        () = worker.stop_now() => {}
        () = signals.next() => {}
    }
}
