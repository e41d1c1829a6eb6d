//! `serve` and `worker`: processes that run until they are told to stop.

use std::time::Duration;

use clap::Subcommand;
use tidegate_api::Server;
use tidegate_pipelines::Failure;
use tidegate_worker::{Worker, WorkerHandle};
use tokio::net::TcpListener;

use crate::{app::App, signals::StopSignals};

#[derive(Subcommand)]
pub enum Command {
    /// Serve the HTTP API
    #[command(after_help = "Example: tidegate serve --listen 0.0.0.0:8080 --workers 0")]
    Serve {
        /// The address to listen on [default: 127.0.0.1:8080]
        #[arg(long, value_name = "ADDR")]
        listen: Option<String>,
        /// How many steps to run at once in this process; 0 for none [default: 16]
        #[arg(long, value_name = "N")]
        workers: Option<usize>,
        /// Deploy this program's workflows even where a newer program has deployed the same versions
        #[arg(long)]
        roll_back: bool,
    },
    /// Execute steps until stopped
    #[command(after_help = "Example: tidegate worker --concurrency 32")]
    Worker {
        /// How many steps to run at once [default: 16]
        #[arg(long, value_name = "N")]
        concurrency: Option<usize>,
        /// Take steps only from these queues [default: all]
        #[arg(long, value_name = "QUEUE", value_delimiter = ',', num_args = 1..)]
        queues: Option<Vec<String>>,
        /// Deploy this program's workflows even where a newer program has deployed the same versions
        #[arg(long)]
        roll_back: bool,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    match command {
        Command::Serve { listen, workers, roll_back } => {
            if workers != Some(0) || roll_back {
                app.deploy(roll_back);
            }
            serve(app, listen, workers).await
        }
        Command::Worker { concurrency, queues, roll_back } => {
            app.deploy(roll_back);
            work(app, concurrency, queues).await
        }
    }
}

async fn serve(app: &App, listen: Option<String>, workers: Option<usize>) -> Result<(), Failure> {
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
    if app.config.server.sign_in_link {
        tracing::info!(
            "sign in to the console, once and within 15 minutes: {}",
            app.sign_in_link(&address.to_string()).await?
        );
    }
    let server = Server::new(engine).collections(app.library.clone());
    let served = server.serve(listener, signals.next()).await;
    if let Some(worker) = worker {
        drain(&worker, &mut signals).await;
    }
    courier.stop().await;
    served.map_err(|error| Failure::failed(format!("the server stopped: {error}")))
}

async fn work(app: &App, concurrency: Option<usize>, queues: Option<Vec<String>>) -> Result<(), Failure> {
    app.engine().await?;
    sync_schedules(app).await?;
    let mut signals = StopSignals::catch()?;
    let courier = app.start_courier().await?;
    let worker = start_worker(app, concurrency, queues).await?;
    signals.next().await;
    drain(&worker, &mut signals).await;
    courier.stop().await;
    Ok(())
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
    let retention = app.config.retention.days.map(|days| Duration::from_secs_f64(days * 86_400.0));
    let worker = retention.into_iter().fold(worker, Worker::retention).start().await?;
    tracing::info!(slots, "the worker is ready");
    Ok(worker)
}

async fn drain(worker: &WorkerHandle, signals: &mut StopSignals) {
    tracing::info!("finishing the running steps; signal again to give them back at once");
    tokio::select! {
        () = worker.stop() => return,
        () = signals.next() => {}
    }
    // Only a database that is away makes this wait; a third signal leaves the steps to their lease.
    tokio::select! {
        () = worker.stop_now() => {}
        () = signals.next() => {}
    }
}
