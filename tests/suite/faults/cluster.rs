//! Three workers and two API servers on a private Postgres, and the faults that strike them.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tidegate_embedded::testing::TemporaryHome;
use tidegate_engine::{Engine, Role};
use tokio::sync::watch;

use super::{
    clients::{Clients, IN_PYTHON},
    locks,
    provider::{Mood, Provider, Request},
    wire::Wire,
};
use crate::support::{
    count, execute,
    process::{Process, Shell, example},
    tools::tool,
    until, world,
};

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    KillWorker,
    KillWorkersBetweenCalls,
    RestartWorker,
    FreezeWorker,
    WakeATakenOverWorker,
    KillServer,
    FreezeServer,
    CrashPostgres,
    CutConnections,
    LoseAnswersToCommits,
    HoldARunsLock,
    TimeOutWrites,
    Provider(Mood),
    KillInterpreter,
    /// With this signal.
    InterpretersBetweenCalls(Signal),
}

pub const FAULTS_OF_APPS: [Fault; 3] = [
    Fault::KillInterpreter,
    Fault::InterpretersBetweenCalls(Signal::KILL),
    Fault::InterpretersBetweenCalls(Signal::STOP),
];

pub const FAULTS: [Fault; 15] = [
    Fault::KillWorker,
    Fault::KillWorkersBetweenCalls,
    Fault::RestartWorker,
    Fault::FreezeWorker,
    Fault::WakeATakenOverWorker,
    Fault::KillServer,
    Fault::FreezeServer,
    Fault::CrashPostgres,
    Fault::CutConnections,
    Fault::LoseAnswersToCommits,
    Fault::HoldARunsLock,
    Fault::TimeOutWrites,
    Fault::Provider(Mood::Throttling),
    Fault::Provider(Mood::BreakingOff),
    Fault::Provider(Mood::Hanging),
];

const CONFIG: &str = "worker = { lease_seconds = 2, concurrency = 256 }\nmodels.timeout_seconds = 3";
/// A worker's row goes with its lease, so its process id is kept apart.
const TABLES: &str = "
    CREATE TABLE bookings (name text);
    CREATE INDEX ON bookings (name);
    CREATE TABLE processes (worker uuid, process bigint);
    CREATE FUNCTION note_process() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO processes VALUES (NEW.id, split_part(NEW.name, '':'', -1)::bigint); RETURN NEW; END';
    CREATE TRIGGER note_process BEFORE INSERT ON tidegate.workers FOR EACH ROW EXECUTE FUNCTION note_process()";

pub struct Cluster {
    /// Not over the wire.
    pub database: Engine,
    pub provider: Provider,
    pub has_python: bool,
    workers: Vec<Process>,
    servers: Vec<Process>,
    addresses: watch::Sender<Vec<String>>,
    key: String,
    /// How many requests the provider had seen before this wave.
    wave_start: usize,
    shell: Shell,
    wire: Wire,
    home: TemporaryHome,
}

impl Cluster {
    pub async fn start() -> Self {
        Self::new(false).await
    }

    /// Only its workers hold the app, so its servers know that by the catalog.
    pub async fn with_python() -> Self {
        Self::new(true).await
    }

    /// Its five processes start at once, and so race to create the pipelines' tables.
    async fn new(has_python: bool) -> Self {
        let (home, provider) = (TemporaryHome::create().unwrap(), Provider::start().await);
        let database = Engine::builder().connect(&home.postgres().start().await.unwrap()).await.unwrap();
        execute(&database, TABLES).await;
        let key = database.client().create_key("storm", Role::Admin, &[]).await.unwrap().key;
        let wire = Wire::to(home.postgres().data_folder().join(".s.PGSQL.5432")).await;
        let mut shell = Shell::on(&wire.url);
        world::point_at(&mut shell, &provider.url);
        shell.write("tidegate.toml", CONFIG);
        shell.write("server.toml", CONFIG);
        if has_python {
            let root = env!("CARGO_MANIFEST_DIR");
            shell.set("TIDEGATE_PYTHON", tool("python")).set("PYTHONPATH", format!("{root}/python"));
            shell.write("tidegate.toml", format!("apps = ['{root}/examples/storm/storm.py']\n{CONFIG}"));
        }
        let (workers, servers) = (Vec::from([0; 3].map(|_| worker(&shell))), Vec::from([0; 2].map(|_| server(&shell))));
        let addresses = watch::Sender::default();
        let cluster =
            Self { database, provider, has_python, workers, servers, addresses, key, wave_start: 0, shell, wire, home };
        cluster.until_ready().await;
        cluster
    }

    async fn until_ready(&self) {
        for worker in &self.workers {
            worker.logged("the worker is ready").await;
        }
        self.addresses.send_replace(vec![
            self.servers[0].logged("listening on ").await,
            self.servers[1].logged("listening on ").await,
        ]);
    }

    pub async fn stock(&self) {
        world::stock(&self.shell, &self.provider.url).await;
    }

    pub fn clients(&self) -> Clients {
        let http = reqwest::Client::builder().no_proxy().read_timeout(Duration::from_secs(5)).build().unwrap();
        Clients {
            servers: self.addresses.subscribe(),
            key: self.key.as_str().into(),
            http,
            services: self.provider.url.clone(),
        }
    }

    /// What has to be so before the wave's first run.
    pub fn prepare(&mut self, fault: Fault) {
        self.wave_start = self.provider.log.borrow().requests.len();
        self.provider.set(match fault {
            Fault::KillWorkersBetweenCalls | Fault::InterpretersBetweenCalls(_) => Mood::HoldingSecondCalls,
            Fault::WakeATakenOverWorker => Mood::HoldingPauses(0),
            Fault::Provider(mood) => mood,
            _ => Mood::Calm,
        });
    }

    /// Strikes once the wave has made `requests` requests, unless the fault has a moment of its own, and then heals.
    pub async fn strike(&mut self, fault: Fault, victim: usize, requests: usize) {
        let (a_worker, a_server, start) = (victim % 3, victim % 2, self.wave_start);
        if self.provider.mood() == Mood::Calm {
            self.provider.until(start, |seen| (seen.len() >= requests).then_some(())).await;
        }
        match fault {
            Fault::KillWorker => self.workers[a_worker] = worker(&self.shell),
            Fault::KillWorkersBetweenCalls => {
                self.provider.until(start, |seen| seen.iter().position(|request| request.kind == "second")).await;
                self.workers.fill_with(|| worker(&self.shell));
            }
            Fault::RestartWorker => {
                let old = std::mem::replace(&mut self.workers[a_worker], worker(&self.shell));
                old.signal(Signal::TERM);
                old.finish().await.expect(0);
            }
            Fault::FreezeWorker => {
                self.freeze_until_taken_over(&self.workers[a_worker]).await;
                self.thaw(&self.workers[a_worker]).await;
            }
            Fault::WakeATakenOverWorker => self.wake_a_taken_over_worker().await,
            Fault::KillServer => self.servers[a_server] = server(&self.shell),
            Fault::FreezeServer => {
                self.servers[a_server].signal(Signal::STOP);
                until("the runs are at rest", async || count(&self.database, "tidegate.jobs").await == 0).await;
                self.servers[a_server].signal(Signal::CONT);
            }
            Fault::CrashPostgres => {
                self.home.crash().await.unwrap();
                self.home.postgres().start().await.unwrap();
                until("Postgres answers", async || self.database.ping().await.is_ok()).await;
            }
            Fault::KillInterpreter => signal_interpreters(&self.workers[a_worker], Signal::KILL),
            Fault::InterpretersBetweenCalls(signal) => self.strike_interpreters_between_calls(signal).await,
            Fault::CutConnections => self.wire.cut(),
            Fault::LoseAnswersToCommits => self.wire.lose_answers(20).await,
            Fault::HoldARunsLock => locks::hold_a_run(&self.database).await,
            Fault::TimeOutWrites => locks::time_out_writes(&self.database, &self.wire).await,
            Fault::Provider(_) => {
                let is_a_repeat = |seen: &[Request], place: usize| {
                    seen[..place]
                        .iter()
                        .any(|earlier| (&earlier.run, &earlier.kind) == (&seen[place].run, &seen[place].kind))
                };
                self.provider.until(start, |seen| (0..seen.len()).find(|place| is_a_repeat(seen, *place))).await;
            }
        }
        self.provider.set(Mood::Calm);
        self.until_ready().await;
    }

    /// A frozen one is for its worker to end. One that had no step to show that it is frozen is woken.
    async fn strike_interpreters_between_calls(&self, signal: Signal) {
        let is_between = |request: &Request| request.kind == "second" && request.run.ends_with(IN_PYTHON);
        self.provider.until(self.wave_start, |seen| seen.iter().position(is_between)).await;
        let cut_short = "tidegate.attempts WHERE outcome IN ('crashed', 'timed_out')";
        let before = count(&self.database, cut_short).await;
        self.workers.iter().for_each(|worker| signal_interpreters(worker, signal));
        self.provider.set(Mood::Calm);
        until("a step was cut short", async || count(&self.database, cut_short).await > before).await;
        until("the runs are at rest", async || count(&self.database, "tidegate.jobs").await == 0).await;
        self.workers.iter().for_each(|worker| signal_interpreters(worker, Signal::CONT));
    }

    /// The worker wakes with its step done, while another is in the middle of the same step.
    async fn wake_a_taken_over_worker(&self) {
        let holds_it = |seen: &[Request]| seen.iter().find_map(|request| Some((request.process?, request.run.clone())));
        let (process, run) = self.provider.until(self.wave_start, holds_it).await;
        let zombie = self.workers.iter().find(|worker| worker.id() == process).unwrap();
        self.freeze_until_taken_over(zombie).await;
        self.provider.set(Mood::HoldingPauses(process));
        let is_the_heirs =
            |request: &Request| request.run == run && request.process.is_some_and(|heir| heir != process);
        self.provider.until(self.wave_start, |seen| seen.iter().position(is_the_heirs)).await;
        self.thaw(zombie).await;
    }

    async fn freeze_until_taken_over(&self, worker: &Process) {
        worker.signal(Signal::STOP);
        until("its lease has ended", async || self.leases_of(worker).await == 0).await;
    }

    async fn thaw(&self, worker: &Process) {
        worker.signal(Signal::CONT);
        until("it has a new lease", async || self.leases_of(worker).await > 0).await;
    }

    async fn leases_of(&self, worker: &Process) -> i64 {
        count(&self.database, &format!("tidegate.workers WHERE name LIKE '%:{}'", worker.id())).await
    }
}

fn worker(shell: &Shell) -> Process {
    shell.spawn_program(&example("storm"), &["worker"])
}

fn server(shell: &Shell) -> Process {
    shell.spawn_program(
        &example("storm"),
        &["serve", "--config", "server.toml", "--workers", "0", "--listen", "127.0.0.1:0"],
    )
}

fn signal_interpreters(worker: &Process, signal: Signal) {
    for entry in std::fs::read_dir("/proc").unwrap().flatten() {
        let read = |name| std::fs::read_to_string(entry.path().join(name)).unwrap_or_default();
        let process = entry.file_name().to_string_lossy().parse().ok().and_then(Pid::from_raw);
        let is_its =
            read("status").contains(&format!("PPid:\t{}\n", worker.id())) && read("cmdline").contains("storm.py");
        // It may have ended meanwhile.
        let _ = process.filter(|_| is_its).map(|process| kill_process(process, signal));
    }
}
