//! Bytes from a file or out of an archive, within a limit.

use std::{borrow::Cow, fs, io::Read, path::Path};

/// `bytes` unpacked if they are gzip, and else as they are.
pub fn gunzipped(bytes: &[u8], max_bytes: usize) -> Result<Cow<'_, [u8]>, String> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.into());
    }
    let mut plain = Vec::new();
    match flate2::read::MultiGzDecoder::new(bytes).take(max_bytes as u64 + 1).read_to_end(&mut plain) {
        Ok(size) if size > max_bytes => {
            Err(format!("it unpacks to over the limit of {max_bytes} bytes (`limits.fetched_bytes`); check the file"))
        }
        Ok(_) => Ok(plain.into()),
        Err(error) => Err(format!("it cannot be unpacked ({error}); download it again")),
    }
}

/// The bytes of a regular file of at most `max_bytes`.
pub fn read_limited(path: &Path, max_bytes: usize) -> Result<Vec<u8>, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    if metadata.len() > max_bytes as u64 {
        return Err(format!("it is over the limit of {max_bytes} bytes (`limits.fetched_bytes`)"));
    }
    fs::read(path).map_err(|error| error.to_string())
}
