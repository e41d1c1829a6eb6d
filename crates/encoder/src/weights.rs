//! A model's `model.safetensors`.

use std::{fs::File, ops::Range, path::Path, sync::Arc, time::SystemTime};

use half::{bf16, f16, slice::HalfFloatSliceExt};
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
    file: File,
    modified: SystemTime,
    bytes: Mmap,
    index: Metadata,
    /// Where the index's offsets count from.
    start: usize,
}

impl Weights {
    /// Opens a file in the safetensors format.
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let modified = file.metadata()?.modified()?;
        // SAFETY: the mapping is sound while nobody changes the file. A finished download is never written again,
        // and what reads a model after its load asks `require_unchanged` first.
        let bytes = unsafe { Mmap::map(&file)? };
        let (length, index) = SafeTensors::read_metadata(&bytes)
            .map_err(|error| format!("{} is damaged ({error}); download it again", path.display()))?;
        Ok(Self {
            file: Arc::new(Mapped { file, modified, bytes, index, start: size_of::<u64>() + length }),
            prefix: String::new(),
        })
    }

    pub(crate) fn under(&self, name: &str) -> Self {
        Self { file: self.file.clone(), prefix: format!("{}{name}.", self.prefix) }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.file.index.info(&format!("{}{name}", self.prefix)).is_some()
    }

    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        Ok(self.tensor(name, &[length])?.read(0..length))
    }

    /// The tensor `name.weight`.
    pub(crate) fn table(&self, name: &str, rows: usize, columns: usize) -> Result<Table> {
        self.tensor(&format!("{name}.weight"), &[rows, columns])
    }

    /// All of [`Self::table`].
    pub(crate) fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        Ok(Matrix::new(self.table(name, rows, columns)?.read(0..rows), columns))
    }

    fn tensor(&self, name: &str, shape: &[usize]) -> Result<Table> {
        let (name, Mapped { index, start, .. }) = (format!("{}{name}", self.prefix), &*self.file);
        let tensor = index.info(&name).ok_or_else(|| format!("its weights have no `{name}`; name another model"))?;
        if tensor.shape != shape || shape.contains(&0) {
            let found = &tensor.shape;
            return Err(format!(
                "`{name}` has the shape {found:?}, but config.json gives {shape:?}; download both again"
            )
            .into());
        }
        let floats: Floats = match tensor.dtype {
            Dtype::F32 => |bytes| numbers(bytes, f32::from_le_bytes),
            Dtype::F64 => |bytes| numbers(bytes, |bytes| f64::from_le_bytes(bytes) as f32),
            Dtype::F16 => |bytes| numbers(bytes, f16::from_le_bytes).to_f32_vec(),
            Dtype::BF16 => |bytes| numbers(bytes, |bytes| bf16::from_le_bytes(bytes).to_f32()),
            other => {
                return Err(format!("`{name}` is of the type {other:?}; name a model that is not quantised").into());
            }
        };
        let ((from, to), rows) = (tensor.data_offsets, shape[0]);
        Ok(Table { file: self.file.clone(), start: start + from, rows, row_bytes: (to - from) / rows, floats })
    }
}

type Floats = fn(&[u8]) -> Vec<f32>;

/// A tensor that stays in its file. A vocabulary is most of a small model, and a text needs few of its rows.
pub(crate) struct Table {
    file: Arc<Mapped>,
    start: usize,
    pub rows: usize,
    row_bytes: usize,
    floats: Floats,
}

impl Table {
    /// Rows of a file that was written over would not fit the layers that were loaded from it.
    pub fn require_unchanged(&self) -> Result<()> {
        let (now, then) = (self.file.file.metadata()?, &self.file);
        match now.modified()? == then.modified && now.len() == then.bytes.len() as u64 {
            true => Ok(()),
            false => Err("its weights were written over after it was loaded; start the process again".into()),
        }
    }

    /// The values of `rows`, row by row.
    pub fn read(&self, rows: Range<usize>) -> Vec<f32> {
        assert!(rows.end <= self.rows);
        (self.floats)(&self.file.bytes[self.start..][rows.start * self.row_bytes..rows.end * self.row_bytes])
    }
}

fn numbers<T, const SIZE: usize>(bytes: &[u8], read: impl Fn([u8; SIZE]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|bytes| read(*bytes)).collect()
}
