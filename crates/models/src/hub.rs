//! A model's files, from a folder or from the Hugging Face hub.
//!
//! Downloads go to the hub's usual cache, in its layout, so Python tools share them. They are
//! done here because hf-hub 1.0 starts an interrupted file anew, and checks neither its size nor its hash.

use std::{
    env,
    fs::{self, File},
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{Client, RequestBuilder, StatusCode, header, redirect};
use sha2::{Digest, Sha256};

use crate::{Error, error::Fault, http::USER_AGENT};

/// The default models are pinned, so that stored vectors stay comparable and results repeatable.
const PINNED_REVISIONS: [(&str, &str); 5] = [
    ("MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"),
    ("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"),
    ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"),
    ("HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951"),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"),
];
const TRY_AGAIN: &str = "Check the network, any proxy and the free disk space, then try again: the download resumes. \
                         Or name a folder that holds the model";
const CHECK_NAME: &str = "Check the model's name; a gated one also needs HF_TOKEN";

/// Where a model's files come from.
#[derive(Debug, Clone)]
pub(crate) enum Source {
    Folder(PathBuf),
    Hub(Repository),
}

#[derive(Debug, Clone)]
pub(crate) struct Repository {
    name: String,
    revision: String,
    endpoint: String,
    cache: PathBuf,
}

struct RemoteFile {
    commit: String,
    /// For a large file, its SHA-256.
    etag: String,
    size: Option<u64>,
}

enum Failure {
    Refused(StatusCode),
    Offline,
    Other(Fault),
}

impl<E: Into<Fault>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Source {
    /// `model` is a folder, `owner/name`, or `owner/name@revision`.
    pub fn parse(model: &str) -> Result<Self, Error> {
        if Path::new(model).is_dir() {
            return Ok(Self::Folder(model.into()));
        }
        let pinned = PINNED_REVISIONS.iter().find(|(name, _)| *name == model).map(|(_, revision)| *revision);
        let (name, revision) = model.split_once('@').unwrap_or((model, pinned.unwrap_or("main")));
        if !name.split_once('/').is_some_and(|(owner, name)| is_plain(owner) && is_plain(name)) || !is_plain(revision) {
            return Err(Error::Config(format!(
                "the model {model:?} is neither a folder nor a name on the hub; give a folder that exists, or `owner/name`"
            )));
        }
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        let endpoint = endpoint.trim_end_matches('/').to_owned();
        Ok(Self::Hub(Repository {
            name: name.to_owned(),
            revision: revision.to_owned(),
            endpoint,
            cache: cache_folder(),
        }))
    }

    /// Whether `file` is there without a download.
    pub fn has(&self, file: &str) -> bool {
        match self {
            Self::Folder(folder) => folder.join(file).is_file(),
            Self::Hub(repository) => repository.cached(file).is_file(),
        }
    }

    /// The path of `file`, downloading it first if need be.
    #[tidegate_engine::compiled_once]
    pub async fn file(&self, file: &str) -> Result<PathBuf, Error> {
        match self {
            Self::Folder(folder) if folder.join(file).is_file() => Ok(folder.join(file)),
            Self::Folder(folder) => Err(Error::Config(format!(
                "the model's folder {} has no {file}; copy all of the model's files there",
                folder.display()
            ))),
            Self::Hub(repository) => repository.fetch(file).await.map_err(|failure| {
                let (cause, remedy) = match failure {
                    Failure::Refused(status) if matches!(status.as_u16(), 401 | 403 | 404) => {
                        (format!("the hub answered {status}"), CHECK_NAME)
                    }
                    Failure::Refused(status) => (format!("the hub answered {status}"), TRY_AGAIN),
                    Failure::Offline => (
                        "it is not in the cache".to_owned(),
                        "Unset HF_HUB_OFFLINE, or name a folder that holds the model",
                    ),
                    Failure::Other(error) => (tidegate_engine::error_chain(&*error), TRY_AGAIN),
                };
                Error::Download {
                    model: repository.name.clone(),
                    file: file.to_owned(),
                    cause,
                    remedy,
                    is_transient: remedy == TRY_AGAIN,
                }
            }),
        }
    }
}

impl Repository {
    fn folder(&self) -> PathBuf {
        self.cache.join(format!("models--{}", self.name.replace('/', "--")))
    }

    /// The commit that the revision meant when it was first fetched, so that all files come from one.
    fn commit(&self) -> String {
        fs::read_to_string(self.folder().join("refs").join(&self.revision))
            .map_or(self.revision.clone(), |commit| commit.trim().to_owned())
    }

    fn cached(&self, file: &str) -> PathBuf {
        self.folder().join("snapshots").join(self.commit()).join(file)
    }

    async fn fetch(&self, file: &str) -> Result<PathBuf, Failure> {
        let (folder, cached) = (self.folder(), self.cached(file));
        if cached.is_file() {
            return Ok(cached);
        }
        if variable("HF_HUB_OFFLINE").is_some_and(|offline| offline != "0") {
            return Err(Failure::Offline);
        }
        let url = format!("{}/{}/resolve/{}/{file}", self.endpoint, self.name, self.commit());
        let remote = describe(&url).await?;
        let blob = folder.join("blobs").join(&remote.etag);
        let path = folder.join("snapshots").join(&remote.commit).join(file);
        let locks = self.cache.join(".locks").join(folder.file_name().unwrap_or_default());
        for parent in [&folder.join("blobs"), &folder.join("refs"), &locks, path.parent().unwrap_or(&folder)] {
            fs::create_dir_all(parent).map_err(|error| format!("{}: {error}", parent.display()))?;
        }
        let lock = File::create(locks.join(format!("{}.lock", remote.etag)))?;
        let _turn = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??;
        if !blob.is_file() {
            download(&url, &remote, &blob, &format!("{file} of {}", self.name)).await?;
        }
        if !path.is_file() {
            let _ = fs::remove_file(&path);
            fs::hard_link(&blob, &path).or_else(|_| fs::rename(&blob, &path))?;
        }
        if self.commit() != remote.commit {
            fs::write(folder.join("refs").join(&self.revision), &remote.commit)?;
        }
        Ok(path)
    }
}

/// The hub describes a file in the answer that redirects to it, so that redirect is not followed.
async fn describe(url: &str) -> Result<RemoteFile, Failure> {
    let mut url = url::Url::parse(url)?;
    let client = client(redirect::Policy::none())?;
    let mut response = authorized(client.head(url.clone())).send().await?;
    // A model that was renamed redirects within the hub first.
    let moved_to = response
        .headers()
        .get(header::LOCATION)
        .and_then(|to| to.to_str().ok())
        .filter(|to| to.starts_with('/') && !to.starts_with("//"));
    if let Some(moved_to) = moved_to.filter(|_| !response.headers().contains_key("x-repo-commit")) {
        url = url.join(moved_to)?;
        response = authorized(client.head(url)).send().await?;
    }
    if response.status().is_client_error() || response.status().is_server_error() {
        return Err(Failure::Refused(response.status()));
    }
    let text = |name: &str| {
        Some(response.headers().get(name)?.to_str().ok()?.trim_start_matches("W/").trim_matches('"').to_owned())
    };
    let size = text("x-linked-size").or_else(|| text("content-length").filter(|_| response.status().is_success()));
    let names = text("x-repo-commit").zip(text("x-linked-etag").or_else(|| text("etag")));
    let (commit, etag) = names
        .filter(|(commit, etag)| is_plain(commit) && is_plain(etag))
        .ok_or("the answer did not come from a model hub")?;
    Ok(RemoteFile { commit, etag, size: size.and_then(|size| size.parse().ok()) })
}

/// Appends to what an earlier try left, and gives the file its name only once it is whole and right.
async fn download(url: &str, remote: &RemoteFile, blob: &Path, label: &str) -> Result<(), Failure> {
    let partial = blob.with_extension("incomplete");
    let mut file = File::options().create(true).append(true).open(&partial)?;
    let have = file.metadata()?.len();
    if remote.size.is_none_or(|size| have < size) {
        let mut request = authorized(client(redirect::Policy::default())?.get(url));
        if have > 0 {
            request = request.header(header::RANGE, format!("bytes={have}-"));
        }
        let mut response = request.send().await?;
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::OK => file.set_len(0)?,
            status => {
                if status == StatusCode::RANGE_NOT_SATISFIABLE {
                    file.set_len(0)?;
                }
                return Err(Failure::Refused(status));
            }
        }
        let progress = progress_bar(label, file.metadata()?.len(), remote.size.unwrap_or(0));
        while let Some(bytes) = response.chunk().await? {
            file.write_all(&bytes)?;
            progress.inc(bytes.len() as u64);
        }
        progress.finish_and_clear();
    }
    let (path, etag, size) = (partial.clone(), remote.etag.clone(), remote.size);
    let is_right = tokio::task::spawn_blocking(move || {
        file.sync_all()?;
        let length = file.metadata()?.len();
        Ok::<_, io::Error>(size.is_none_or(|size| size == length) && (etag.len() != 64 || sha256(&path)? == etag))
    });
    if !is_right.await?? {
        fs::remove_file(&partial)?;
        return Err("what arrived does not match its size or checksum, and was discarded".into());
    }
    Ok(fs::rename(&partial, blob)?)
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            read => hasher.update(&buffer[..read]),
        }
    }
}

fn progress_bar(label: &str, have: u64, size: u64) -> ProgressBar {
    if size < 5_000_000 {
        return ProgressBar::hidden();
    }
    if !io::stderr().is_terminal() {
        eprintln!("Downloading {label} ({} MB, once)", size / 1_000_000);
    }
    let style = ProgressStyle::with_template("Downloading {msg}\n{wide_bar} {bytes}/{total_bytes}, {eta} left");
    ProgressBar::new(size)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()))
        .with_message(label.to_owned())
        .with_position(have)
}

fn client(redirects: redirect::Policy) -> reqwest::Result<Client> {
    let builder = Client::builder().user_agent(USER_AGENT).no_gzip().redirect(redirects);
    builder.connect_timeout(Duration::from_secs(20)).read_timeout(Duration::from_secs(300)).build()
}

fn authorized(request: RequestBuilder) -> RequestBuilder {
    match variable("HF_TOKEN") {
        Some(token) => request.bearer_auth(token.trim()),
        None => request,
    }
}

fn cache_folder() -> PathBuf {
    let cache = || {
        variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::home_dir()?.join(".cache")))
            .unwrap_or_else(env::temp_dir)
    };
    let home = || variable("HF_HOME").map_or_else(|| cache().join("huggingface"), PathBuf::from);
    variable("HF_HUB_CACHE").map_or_else(|| home().join("hub"), PathBuf::from)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Safe as one part of a path or a URL.
fn is_plain(part: &str) -> bool {
    !part.is_empty()
        && !part.starts_with('.')
        && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEIGHTS: &[u8] = b"0123456789abcdefghij";
    const PATH: &str = "/owner/model/resolve/main/weights";

    async fn hub() -> (mockito::ServerGuard, tempfile::TempDir, Source, PathBuf) {
        let mut server = mockito::Server::new_async().await;
        let checksum = hex::encode(Sha256::digest(WEIGHTS));
        let head = server.mock("HEAD", PATH).with_status(302).with_header("location", "https://cdn.invalid/weights");
        let head = head.with_header("x-repo-commit", "abc123").with_header("x-linked-size", "20");
        head.with_header("x-linked-etag", &format!("\"{checksum}\"")).create_async().await;
        let cache = tempfile::tempdir().unwrap();
        let repository = Repository {
            name: "owner/model".into(),
            revision: "main".into(),
            endpoint: server.url(),
            cache: cache.path().into(),
        };
        let partial = repository.folder().join(format!("blobs/{checksum}.incomplete"));
        (server, cache, Source::Hub(repository), partial)
    }

    #[tokio::test]
    async fn an_interrupted_download_resumes_and_is_then_read_from_the_cache() {
        let (mut server, _cache, source, partial) = hub().await;
        fs::create_dir_all(partial.parent().unwrap()).unwrap();
        fs::write(&partial, &WEIGHTS[..8]).unwrap();
        let rest = server
            .mock("GET", PATH)
            .match_header("range", "bytes=8-")
            .with_status(206)
            .with_body(&WEIGHTS[8..])
            .create_async()
            .await;

        for _ in 0..2 {
            assert_eq!(fs::read(source.file("weights").await.unwrap()).unwrap(), WEIGHTS);
        }
        rest.assert_async().await;
    }

    #[tokio::test]
    async fn a_damaged_download_is_refused_and_leaves_nothing() {
        let (mut server, cache, source, partial) = hub().await;
        server.mock("GET", PATH).with_body("0123456789abcdefghiX").create_async().await;

        let message = source.file("weights").await.unwrap_err().to_string();
        assert!(
            message.contains("owner/model") && message.contains("checksum") && message.contains("try again"),
            "{message}"
        );
        assert!(!partial.exists() && !cache.path().join("models--owner--model/snapshots/abc123/weights").exists());
    }

    #[tokio::test]
    async fn a_step_tries_a_download_again_only_if_time_can_mend_it() {
        for (status, is_retryable) in [(404, false), (503, true)] {
            let (mut server, _cache, source, _) = hub().await;
            server.mock("GET", PATH).with_status(status).create_async().await;
            assert_eq!(source.file("weights").await.unwrap_err().in_step().is_retryable(), is_retryable, "{status}");
        }
    }

    #[test]
    fn a_name_cannot_leave_the_cache() {
        for name in ["../../etc/x", "owner/..", "owner/model@../x", "model", ""] {
            assert!(matches!(Source::parse(name), Err(Error::Config(_))), "{name}");
        }
    }
}
