//! Installs packages whose checksums are known: downloads them, unpacks them, and rewrites the paths in them.
//!
//! rattler's installer does this for any package on any system, and brings 70 crates. Ours are `.conda` files
//! for Linux, with no scripts to run and no signatures to renew.

use std::{
    fs,
    io::{self, Cursor, Read},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use futures::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use memchr::{memchr, memmem};
use ruzstd::decoding::StreamingDecoder;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use crate::{
    error::{AtPath, Error},
    pins::Pin,
};

const DOWNLOADS_AT_ONCE: usize = 8;
const TRIES: u32 = 3;
const LISTING: &str = "info/paths.json";

#[derive(Deserialize)]
struct Listing {
    paths: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "_path")]
    path: PathBuf,
    /// The folder that it was built for, if it names that.
    prefix_placeholder: Option<String>,
    file_mode: Option<FileMode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FileMode {
    Text,
    Binary,
}

pub(crate) async fn install(pins: Vec<Pin>, http: reqwest::Client, prefix: &Path) -> Result<(), Error> {
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}").map_err(Error::install)?;
    let bytes = pins.iter().map(|pin| pin.size).sum();
    let progress = ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear);
    let downloads = pins.into_iter().map(|pin| download(pin, http.clone(), progress.clone()));
    let packages: Vec<_> = stream::iter(Vec::from_iter(downloads)).buffered(DOWNLOADS_AT_ONCE).try_collect().await?;

    fs::create_dir_all(prefix).at(prefix)?;
    let prefix = prefix.to_owned();
    let unpack_all = move || {
        packages.iter().try_for_each(|(name, package)| {
            unpack(package, &prefix).map_err(|error| Error::Install(format!("{name}: {}", Error::describe(error))))
        })
    };
    tokio::task::spawn_blocking(unpack_all).await.map_err(Error::install)?
}

/// The package's name and its bytes, which match its checksum.
async fn download(pin: Pin, http: reqwest::Client, progress: ProgressBar) -> Result<(String, Vec<u8>), Error> {
    let Pin { name, url, size, sha256, .. } = pin;
    let fetch = async || {
        let (mut response, mut package) = (http.get(&url).send().await?.error_for_status()?, Vec::new());
        // Any more than its size cannot be the package, and the checksum will say so.
        while package.len() as u64 <= size
            && let Some(bytes) = response.chunk().await?
        {
            package.extend_from_slice(&bytes);
            progress.inc(bytes.len() as u64);
        }
        reqwest::Result::Ok(package)
    };
    let is_passing = |error: &reqwest::Error| {
        error.status().is_none_or(|status| status.is_server_error() || matches!(status.as_u16(), 408 | 429))
    };
    let mut tries = 1;
    let package = loop {
        match fetch().await {
            Ok(package) => break package,
            Err(error) if tries < TRIES && is_passing(&error) => {
                tokio::time::sleep(Duration::from_millis(500) * tries).await;
                tries += 1;
            }
            Err(error) => return Err(Error::install(error)),
        }
    };
    if hex::encode(Sha256::digest(&package)) != sha256 {
        return Err(Error::Install(format!("what arrived as {name} does not match its checksum")));
    }
    Ok((name.to_owned(), package))
}

fn unpack(package: &[u8], prefix: &Path) -> io::Result<()> {
    part(package, "pkg-")?.unpack(prefix)?;
    let mut info = part(package, "info-")?;
    let is_list = |entry: &tar::Entry<_>| entry.path().is_ok_and(|path| path == Path::new(LISTING));
    let list = info.entries()?.flatten().find(is_list).ok_or_else(|| io::Error::other("it does not list its files"))?;
    for entry in serde_json::from_reader::<_, Listing>(io::BufReader::new(list))?.paths {
        let path = prefix.join(entry.path);
        if let Some(built_in) = entry.prefix_placeholder.filter(|_| !path.is_symlink()) {
            let (old, new) = (built_in.as_bytes(), prefix.as_os_str().as_bytes());
            let (content, permissions) = (fs::read(&path)?, path.metadata()?.permissions());
            let content = match entry.file_mode.unwrap_or(FileMode::Text) {
                FileMode::Text => replace(&content, old, new),
                FileMode::Binary => replace_in_c_strings(&content, old, new)?,
            };
            // It may be read-only.
            fs::remove_file(&path)?;
            fs::write(&path, content)?;
            fs::set_permissions(&path, permissions)?;
        }
    }
    Ok(())
}

/// A package is a zip of two compressed tars: `pkg-…` holds its files, and `info-…` describes them.
fn part(package: &[u8], kind: &str) -> io::Result<tar::Archive<impl Read + use<>>> {
    let (mut zip, mut compressed) = (ZipArchive::new(Cursor::new(package))?, Vec::new());
    for place in 0..zip.len() {
        let mut file = zip.by_index(place)?;
        if file.name_raw().starts_with(kind.as_bytes()) {
            file.read_to_end(&mut compressed)?;
        }
    }
    Ok(tar::Archive::new(StreamingDecoder::new(Cursor::new(compressed)).map_err(io::Error::other)?))
}

fn replace(text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let (mut replaced, mut done) = (Vec::new(), 0);
    for start in memmem::find_iter(text, old) {
        replaced.extend([&text[done..start], new].concat());
        done = start + old.len();
    }
    [&replaced, &text[done..]].concat()
}

/// Nothing in a program may move, so each string that gets shorter is filled up with zeros.
fn replace_in_c_strings(program: &[u8], old: &[u8], new: &[u8]) -> io::Result<Vec<u8>> {
    if new.len() > old.len() {
        let limit = old.len();
        return Err(io::Error::other(format!(
            "the folder's path is over {limit} bytes; set XDG_CACHE_HOME to a shorter one"
        )));
    }
    let (mut replaced, mut done) = (program.to_vec(), 0);
    while let Some(start) = memmem::find(&program[done..], old).map(|found| done + found) {
        done = memchr(0, &program[start..]).map_or(program.len(), |length| start + length);
        let mut string = replace(&program[start..done], old, new);
        string.resize(done - start, 0);
        replaced[start..done].copy_from_slice(&string);
    }
    Ok(replaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_in_a_program_is_rewritten_in_place() {
        let program = b"\x7f/placeholder/lib:/placeholder/bin\0rest\0/placeholder";
        let rewritten = replace_in_c_strings(program, b"/placeholder", b"/opt/pgsql").unwrap();
        assert_eq!(rewritten, b"\x7f/opt/pgsql/lib:/opt/pgsql/bin\0\0\0\0\0rest\0/opt/pgsql\0\0");
        let refusal = replace_in_c_strings(program, b"/placeholder", b"/a/longer/path").unwrap_err();
        assert!(refusal.to_string().contains("over 12 bytes; set XDG_CACHE_HOME"), "{refusal}");
    }

    #[tokio::test]
    async fn a_download_is_tried_again_and_nothing_is_unpacked_unless_it_matches_its_pin() {
        let (mut server, folder) = (mockito::Server::new_async().await, tempfile::tempdir().unwrap());
        let busy = server.mock("GET", "/").with_status(503).expect(1).create_async().await;
        server.mock("GET", "/").with_body("something else").create_async().await;
        let pin = Pin { url: server.url(), ..crate::pins::pins().unwrap().remove(0) };

        let (http, prefix) = (reqwest::Client::builder().no_proxy().build().unwrap(), folder.path().join("prefix"));
        let message = install(vec![pin], http, &prefix).await.unwrap_err().to_string();
        assert!(message.contains("_openmp_mutex does not match its checksum"), "{message}");
        assert!(!prefix.exists());
        busy.assert_async().await;
    }
}
