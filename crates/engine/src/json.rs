//! Reading JSON with errors that name the field, and making text storable.

use std::io;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Error;

/// Reads `value` as a `T`. An error names the field by its path under `root`.
pub fn decode<T: DeserializeOwned>(root: &str, value: &Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let message = error.inner().to_string();
        let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
        let path = error.path().to_string();
        let parts = [Some(root), Some(path.as_str()).filter(|path| *path != "."), missing];
        let field = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
        Error::invalid(if field.is_empty() { "body".to_owned() } else { field.replace(".[", "[") }, message)
    })
}

/// Removes NUL, which Postgres cannot store in text.
pub fn clean_text(text: &str) -> String {
    text.replace('\0', "")
}

/// Removes NUL from keys and strings. Returns false if `value` nests deeper than `levels`.
pub(crate) fn clean(value: &mut Value, levels: usize) -> bool {
    match value {
        Value::String(text) => {
            if text.contains('\0') {
                *text = clean_text(text);
            }
            true
        }
        Value::Array(items) => levels > 0 && items.iter_mut().all(|item| clean(item, levels - 1)),
        Value::Object(fields) => {
            if fields.keys().any(|key| key.contains('\0')) {
                *fields = std::mem::take(fields).into_iter().map(|(key, value)| (clean_text(&key), value)).collect();
            }
            levels > 0 && fields.values_mut().all(|field| clean(field, levels - 1))
        }
        _ => true,
    }
}

/// The length of `value` as compact JSON.
pub(crate) fn size(value: &Value) -> usize {
    struct Counter(usize);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(usize::MAX, |()| counter.0)
}

/// `value` with sorted keys and no null fields, so that two spellings of one request compare equal.
pub(crate) fn canonical(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().filter(|(_, field)| !field.is_null()).collect();
            fields.sort_by_key(|(key, _)| *key);
            fields.into_iter().map(|(key, field)| (key.clone(), canonical(field))).collect()
        }
        other => other.clone(),
    }
}
