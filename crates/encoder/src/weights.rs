//! A model's `model.safetensors`.

use std::{fs::File, path::Path, sync::Arc};

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors, tensor::Metadata};

use crate::{Result, matrix::Matrix};

/// The tensors of a file whose names begin alike.
#[derive(Clone)]
pub struct Weights {
    file: Arc<Mapped>,
    prefix: String,
}

struct Mapped {
    bytes: Mmap,
    index: Metadata,
    /// Where the index's offsets count from.
    start: usize,
}

impl Weights {
    /// Opens a file in the safetensors format.
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: the mapping is sound while nobody changes the file. It lives only while the model
        // loads, and a finished download is never written again.
        let bytes = unsafe { Mmap::map(&File::open(path)?)? };
        let (length, index) = SafeTensors::read_metadata(&bytes)
            .map_err(|error| format!("{} is damaged ({error}); download it again", path.display()))?;
        Ok(Self { file: Arc::new(Mapped { bytes, index, start: size_of::<u64>() + length }), prefix: String::new() })
    }

    pub(crate) fn under(&self, name: &str) -> Self {
        Self { file: self.file.clone(), prefix: format!("{}{name}.", self.prefix) }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.file.index.info(&format!("{}{name}", self.prefix)).is_some()
    }

    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.read(name, &[length])
    }

    /// The tensor `name.weight`.
    pub(crate) fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        Ok(Matrix::new(self.read(&format!("{name}.weight"), &[rows, columns])?, columns))
    }

    fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let (name, Mapped { bytes, index, start }) = (format!("{}{name}", self.prefix), &*self.file);
        let tensor = index.info(&name).ok_or_else(|| format!("its weights have no `{name}`; name another model"))?;
        if tensor.shape != shape || shape.contains(&0) {
            let found = &tensor.shape;
            return Err(format!(
                "`{name}` has the shape {found:?}, but config.json gives {shape:?}; download both again"
            )
            .into());
        }
        let bytes = &bytes[start + tensor.data_offsets.0..start + tensor.data_offsets.1];
        Ok(match tensor.dtype {
            Dtype::F32 => floats(bytes, f32::from_le_bytes),
            Dtype::F64 => floats(bytes, |bytes| f64::from_le_bytes(bytes) as f32),
            Dtype::F16 => floats(bytes, |bytes| f16::from_le_bytes(bytes).to_f32_const()),
            Dtype::BF16 => floats(bytes, |bytes| bf16::from_le_bytes(bytes).to_f32()),
            other => {
                return Err(format!("`{name}` is of the type {other:?}; name a model that is not quantised").into());
            }
        })
    }
}

fn floats<const SIZE: usize>(bytes: &[u8], read: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(read).collect()
}
