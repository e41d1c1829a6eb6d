//! Frames, as `docs/protocol.md` describes them.

use std::io;

use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncReadExt};

pub const PROTOCOL: u32 = 1;

pub const HELLO: u8 = b'H';
pub const STEP: u8 = b'S';
pub const CHECK: u8 = b'Q';
pub const CANCEL: u8 = b'X';
pub const PING: u8 = b'P';
pub const CALL: u8 = b'C';
pub const REPLY: u8 = b'R';
pub const DONE: u8 = b'D';
pub const KIT: u8 = b'K';

const HEAD: usize = 13;

/// The job is outside the JSON, so a message that cannot be read fails only its own step.
pub struct Frame {
    pub kind: u8,
    pub job: u64,
    message: Vec<u8>,
    pub blobs: Vec<Vec<u8>>,
}

impl Frame {
    pub async fn read(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let (mut left, kind, job) = (from.read_u32().await?, from.read_u8().await?, from.read_u64().await?);
        let mut parts = Vec::new();
        while left > 0 {
            let length = from.read_u32().await?;
            left = left.checked_sub(length.saturating_add(4)).ok_or(io::ErrorKind::InvalidData)?;
            let mut part = vec![0; length as usize];
            from.read_exact(&mut part).await?;
            parts.push(part);
        }
        let mut parts = parts.into_iter();
        Ok(Self { kind, job, message: parts.next().unwrap_or_default(), blobs: parts.collect() })
    }

    pub fn message<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.message)
    }
}

pub fn encode(kind: u8, job: u64, message: &impl Serialize, blobs: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let length = |bytes: usize| u32::try_from(bytes).map(u32::to_be_bytes).map_err(io::Error::other);
    let mut frame = Vec::with_capacity(512 + blobs.iter().map(Vec::len).sum::<usize>());
    frame.extend([0, 0, 0, 0, kind]);
    frame.extend(job.to_be_bytes());
    frame.extend([0; 4]);
    serde_json::to_writer(&mut frame, message)?;
    let of_message = length(frame.len() - HEAD - 4)?;
    frame[HEAD..HEAD + 4].copy_from_slice(&of_message);
    for blob in blobs {
        frame.extend(length(blob.len())?);
        frame.extend_from_slice(blob);
    }
    let of_parts = length(frame.len() - HEAD)?;
    frame[..4].copy_from_slice(&of_parts);
    Ok(frame)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_frame_is_read_back_and_one_whose_parts_overrun_it_is_refused() {
        assert_eq!(encode(DONE, 7, &(), &[]).unwrap(), b"\0\0\0\x08D\0\0\0\0\0\0\0\x07\0\0\0\x04null");
        let blobs = vec![Vec::new(), vec![0, 255]];
        let mut bytes = encode(CALL, 9, &"é", &blobs).unwrap();
        let frame = Frame::read(&mut &bytes[..]).await.unwrap();
        assert_eq!((frame.kind, frame.job, frame.message::<String>().unwrap()), (CALL, 9, "é".to_owned()));
        assert_eq!(frame.blobs, blobs);
        bytes[3] -= 1;
        assert_eq!(Frame::read(&mut &bytes[..]).await.err().unwrap().kind(), io::ErrorKind::InvalidData);
    }
}
