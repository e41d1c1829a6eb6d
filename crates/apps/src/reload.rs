//! Noticing that an app's files have changed.

use std::time::Duration;

use crate::{Apps, definitions::definitions, process::Process};

const LOOK_EVERY: Duration = Duration::from_millis(250);

impl Apps {
    /// Returns once a file that the app imported has changed, and the app loads as it now stands. A version that does
    /// not is logged and passed over.
    pub async fn changed(&self) {
        let mut seen = self.pool.hello.times.clone();
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let now = self.pool.hello.present_times();
            if std::mem::replace(&mut seen, now) == seen {
                continue;
            }
            let trial = Process::start(&self.launch).await;
            match trial.and_then(|(_, hello)| definitions(&hello, &self.pool, &self.models)) {
                Ok(_) => return,
                Err(error) => tracing::error!("the app goes on as it was: {error}"),
            }
        }
    }
}
