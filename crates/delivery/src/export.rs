//! A run's trace as a JSON file, in a folder or an S3 bucket.

use std::path::PathBuf;

use object_store::{ObjectStore, ObjectStoreExt, RetryConfig, local::LocalFileSystem, path::Path};
use tidegate_engine::{Client, Error, RunId, error_chain, outbox::Undelivered};
use tokio::sync::OnceCell;

use crate::aws;

type Fault = Box<dyn std::error::Error + Send + Sync>;

pub(crate) struct Export {
    place: Place,
    store: OnceCell<Box<dyn ObjectStore>>,
}

enum Place {
    Folder(PathBuf),
    Bucket { name: String, prefix: Path },
}

impl Export {
    pub fn new(place: &str) -> Result<Self, Error> {
        let place = match place.trim().split_once("://") {
            None if !place.trim().is_empty() => Place::Folder(place.trim().into()),
            Some(("s3", rest)) if !rest.is_empty() && !rest.starts_with('/') => {
                let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                Place::Bucket { name: name.to_owned(), prefix: prefix.into() }
            }
            _ => return Err(Error::invalid("traces.export", "must be a folder, or s3://bucket/prefix")),
        };
        Ok(Self { place, store: OnceCell::new() })
    }

    /// Writes `TENANT/WORKFLOW/RUN.json`, in place of any earlier one.
    pub async fn write(&self, client: &Client, run: RunId) -> Result<(), Undelivered> {
        loop {
            let trace = client.trace(run).await?;
            let put = async {
                let prefix =
                    if let Place::Bucket { prefix, .. } = &self.place { prefix.clone() } else { Path::default() };
                // Each part is percent-encoded, so no tenant's name can lead out of the folder.
                let path = prefix.join(client.tenant()).join(trace.run.workflow.as_str()).join(format!("{run}.json"));
                let store = self.store.get_or_try_init(|| self.open()).await?;
                Ok::<_, Fault>(store.put(&path, serde_json::to_vec_pretty(&trace)?.into()).await?)
            };
            put.await.map_err(|error| {
                Undelivered::Failed(format!("cannot write the trace: {}; check `traces.export`", error_chain(&*error)))
            })?;
            // The export of a later rest may have been quicker, and just been overwritten.
            let now = client.run(run).await?;
            if now.last_event_id == trace.run.last_event_id || now.status.is_moving() {
                return Ok(());
            }
        }
    }

    async fn open(&self) -> Result<Box<dyn ObjectStore>, Fault> {
        Ok(match &self.place {
            Place::Folder(folder) => {
                tokio::fs::create_dir_all(folder).await?;
                Box::new(LocalFileSystem::new_with_prefix(folder)?)
            }
            Place::Bucket { name, .. } => {
                // The outbox does the retrying.
                let once = RetryConfig { max_retries: 0, ..RetryConfig::default() };
                Box::new(aws::builder()?.with_bucket_name(name).with_allow_http(true).with_retry(once).build()?)
            }
        })
    }
}
