//! A branch of a git repository as a destination. The user's own `git` does the work, with its keys and its helpers, in a
//! repository that has no working tree and lasts for one attempt.

use std::process::Stdio;

use secrecy::{ExposeSecret, SecretString};
use tempfile::TempDir;
use tidegate_engine::Error;
use tokio::{io::AsyncWriteExt, process::Command};
use url::Url;

use super::{files::Layout, parcel::Parcel};
use crate::DeliverConfig;

pub(super) struct Repository {
    url: SecretString,
    branch: String,
}

impl Repository {
    pub fn new(url: &SecretString, config: &DeliverConfig) -> Result<Self, Error> {
        let is_a_name = |branch: &&String| {
            !branch.is_empty() && !branch.contains(|sign: char| sign.is_whitespace() || "~^:?*[\\".contains(sign))
        };
        let branch = config.branch.as_ref().filter(is_a_name);
        let branch =
            branch.ok_or_else(|| Error::invalid("branch", "must name the branch to commit to, such as \"drafts\""))?;
        Ok(Self { url: url.expose_secret().trim().into(), branch: format!("refs/heads/{branch}") })
    }

    /// Returns `REPOSITORY#COMMIT:PATH`, for the first file. A push that somebody else was ahead of fails, and the next attempt builds on theirs.
    pub async fn put(&self, layout: &Layout, parcel: &Parcel<'_>) -> Result<String, String> {
        let folder =
            tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}; set TMPDIR"))?;
        let git = &Scratch { remote: self, folder };
        let tip = git.fetch().await?;
        let exists = |path: String| {
            let tip = tip.clone();
            async move {
                let Some(tip) = tip else { return Ok(false) };
                Ok(!git.run(&["ls-tree", &tip, "--", &path], b"").await?.is_empty())
            }
        };
        let files = layout.files(parcel, exists).await?;
        let before = git.run(&["write-tree", "--missing-ok"], b"").await?;
        for (path, content) in &files {
            let blob = git.run(&["hash-object", "-w", "--stdin"], content).await?;
            git.run(&["update-index", "--add", "--cacheinfo", &format!("100644,{blob},{path}")], b"").await?;
        }
        let tree = git.run(&["write-tree", "--missing-ok"], b"").await?;
        let commit = match tip {
            Some(tip) if tree == before => tip,
            tip => {
                let verb = if parcel.place.origin == parcel.run.id { "Add" } else { "Revise" };
                let message = format!("{verb}: {}\n\nTidegate-Run: {}\n", parcel.title, parcel.run.id);
                let mut arguments = vec!["commit-tree", &tree];
                arguments.extend(tip.as_deref().map(|tip| ["-p", tip]).into_iter().flatten());
                let commit = git.run(&arguments, message.as_bytes()).await?;
                git.run(&["push", "--quiet", "origin", &format!("{commit}:{}", self.branch)], b"").await?;
                commit
            }
        };
        Ok(format!("{}#{commit}:{}", self.shown(), files.first().map_or("", |(path, _)| path)))
    }

    /// Its address without a login. A token may stand in the user's place too.
    fn shown(&self) -> String {
        match Url::parse(self.url.expose_secret()) {
            Ok(mut url) if url.scheme().starts_with("http") => {
                let _ = (url.set_password(None), url.set_username(""));
                url.into()
            }
            _ => self.url.expose_secret().to_owned(),
        }
    }

    /// What git has said, without the login.
    fn quoted(&self, said: &[u8]) -> String {
        let url = Url::parse(self.url.expose_secret()).ok().filter(|url| url.scheme().starts_with("http"));
        let secret =
            url.as_ref().map(|url| url.password().unwrap_or(url.username())).filter(|secret| !secret.is_empty());
        let said = String::from_utf8_lossy(said);
        let said = Vec::from_iter(said.lines().filter(|line| !line.starts_with("hint:")).map(str::trim)).join(" ");
        secret.iter().fold(said, |said, secret| said.replace(secret, "…"))
    }
}

struct Scratch<'a> {
    remote: &'a Repository,
    folder: TempDir,
}

impl Scratch<'_> {
    /// Reads into the index the tip of the branch, or else of the default one, and returns that commit. An empty repository has none.
    async fn fetch(&self) -> Result<Option<String>, String> {
        self.run(&["init", "--quiet", "--bare"], b"").await?;
        let branch = self.remote.branch.as_str();
        let listed = self.run(&["ls-remote", "origin", branch, "HEAD"], b"").await?;
        let is_listed = |name: &&str| listed.lines().any(|line| line.split('\t').nth(1) == Some(*name));
        let Some(base) = [branch, "HEAD"].into_iter().find(is_listed) else { return Ok(None) };
        self.run(&["fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "origin", base], b"").await?;
        let tip = self.run(&["rev-parse", "FETCH_HEAD"], b"").await?;
        self.run(&["read-tree", &tip], b"").await?;
        Ok(Some(tip))
    }

    async fn run(&self, arguments: &[&str], input: &[u8]) -> Result<String, String> {
        let mut command = Command::new("git");
        // The address may hold a token, which other users would see among the arguments.
        command
            .arg("--config-env=remote.origin.url=TIDEGATE_GIT_URL")
            .env("TIDEGATE_GIT_URL", self.remote.url.expose_secret());
        command
            .args(["--literal-pathspecs", "-c", "user.name=Tidegate", "-c", "user.email=tidegate@localhost"])
            .args(arguments);
        command
            .env("GIT_DIR", self.folder.path())
            .env("GIT_TERMINAL_PROMPT", "0")
            .env_remove("GIT_INDEX_FILE")
            .env_remove("GIT_WORK_TREE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child =
            command.spawn().map_err(|error| format!("cannot run git: {error}; install git 2.31 or later"))?;
        if let Some(mut stdin) = child.stdin.take() {
            // If git has ended early, it says why.
            let _ = stdin.write_all(input).await;
        }
        let output = child.wait_with_output().await.map_err(|error| format!("cannot hear from git: {error}"))?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            false => Err(format!("git {} failed: {}", arguments[0], self.remote.quoted(&output.stderr))),
        }
    }
}
