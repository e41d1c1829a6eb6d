//! What the program lends a pipeline's commands and importers.

use std::{path::Path, time::Duration};

use indicatif::ProgressFinish;
use serde_json::Value;
use tidegate_engine::{Client, Submission};
use tidegate_pipelines::{
    Failure, Resources,
    command::{Host, Work},
};

use crate::{app::App, files, terminal};

const PATIENCE: Duration = Duration::from_secs(86_400);

impl Host for App {
    fn resources(&self) -> &Resources {
        &self.resources
    }

    fn read_text(&self, path: &Path) -> Result<String, Failure> {
        files::read_text(path)
    }

    fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        files::read_bytes(path)
    }

    fn note(&self, text: &str) {
        terminal::note(text);
    }

    fn progress(&self, message: &str, length: usize) -> Box<dyn Fn(usize)> {
        let bar = terminal::progress(message.to_owned(), length).with_finish(ProgressFinish::AndClear);
        Box::new(move |done| bar.inc(done as u64))
    }

    fn result(&self, document: Value, in_words: String) {
        terminal::result(self.json, &document, |_| in_words);
    }

    fn client(&self) -> Work<'_, Client> {
        Box::pin(self.client())
    }

    fn prepare<'a>(&'a self, workflow: &'a str) -> Work<'a> {
        Box::pin(self.prepare_models(workflow))
    }

    fn run<'a>(&'a self, workflow: &'a str, input: Value) -> Work<'a, Value> {
        Box::pin(async move {
            self.deploy(false);
            self.prepare_models(workflow).await?;
            let client = self.client().await?;
            let id = client.submit(Submission::new(workflow, input)).await?.id;
            terminal::note(&format!("Run {id}"));
            let worker = self.worker().await?.only_run(id).start().await?;
            let run = client.wait(id, PATIENCE).await;
            worker.stop_now().await;
            let run = run?;
            let cause = run.error.map_or("it did not end".to_owned(), |error| error.message);
            run.output.ok_or_else(|| Failure::failed(format!("the run failed: {cause}")))
        })
    }
}
