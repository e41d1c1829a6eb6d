//! Reading JSON with errors that name the field, and making text storable.

use std::io;

use chrono::{DateTime, Datelike, Utc};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

use crate::model::error::Error;

/// Reads `value` as a `T`. An error names the field by its path under `root`.
pub fn decode<T: DeserializeOwned>(root: &str, value: &Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let message = error.inner().to_string();
        let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
        let path = error.path().to_string();
        let parts = [Some(root), Some(path.as_str()).filter(|path| *path != "."), missing];
        let field = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
        Error::invalid(
            if field.is_empty() { "body".to_owned() } else { field.replace(".[", "[") },
            in_plain_words(&message),
        )
    })
}

/// Like [`decode`], for a struct. serde alone would also read one from a list of its fields' values.
pub fn decode_object<T: DeserializeOwned>(root: &str, value: &Value) -> Result<T, Error> {
    if value.is_object() { decode(root, value) } else { Err(no_object(if root.is_empty() { "body" } else { root })) }
}

pub(crate) fn no_object(field: &str) -> Error {
    Error::invalid(field, "must be a JSON object, such as {\"name\": \"value\"}")
}

/// serde names Rust's types, which a caller has never seen.
fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once("expected ") else {
        return message.to_owned();
    };
    let bits = expected.get(1..).and_then(|bits| bits.parse::<u32>().ok()).filter(|bits| (8..=64).contains(bits));
    let expected = match (expected.as_bytes().first(), bits) {
        (Some(b'i'), Some(bits)) => {
            format!("a whole number from {} to {}", -(1_i128 << (bits - 1)), (1_i128 << (bits - 1)) - 1)
        }
        (Some(b'u'), Some(bits)) => format!("a whole number from 0 to {}", (1_i128 << bits) - 1),
        (Some(b'f'), Some(_)) => "a number".to_owned(),
        _ if expected == "usize" => "a whole number from 0 up".to_owned(),
        _ if expected.starts_with("struct ") || expected == "a map" => "an object".to_owned(),
        _ if expected == "a sequence" => "a list".to_owned(),
        _ => expected.to_owned(),
    };
    format!("{found}expected {expected}")
}

/// Reads a time in RFC 3339, or a date as its midnight in UTC.
pub fn parse_time(text: &str) -> Result<DateTime<Utc>, String> {
    // In a query string, the `+` of an offset arrives as a space.
    let with_plus = text.rsplit_once(' ').map(|(time, offset)| format!("{time}+{offset}"));
    let spellings = [Some(text.to_owned()), with_plus, Some(format!("{text}T00:00:00Z"))];
    let time = spellings.iter().flatten().find_map(|spelling| DateTime::parse_from_rfc3339(spelling).ok());
    let time = time.map(|time| time.to_utc()).filter(|time| (1..=9999).contains(&time.year()));
    time.ok_or_else(|| format!("{text:?} is no time; give one like 2027-01-31T09:00:00Z or 2027-01-31T10:00:00+01:00"))
}

/// Reads a field by [`parse_time`].
pub fn optional_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<DateTime<Utc>>, D::Error> {
    Option::<String>::deserialize(deserializer)?
        .map(|text| parse_time(&text).map_err(serde::de::Error::custom))
        .transpose()
}

/// Removes NUL, which Postgres cannot store in text.
pub fn clean_text(text: &str) -> String {
    text.replace('\0', "")
}

/// serde_json takes an object with such a key for a marker of its own, and cannot read it back.
const RESERVED_KEYS: &str = "$serde_json::private::";

fn clean_key(key: &str) -> String {
    let key = clean_text(key);
    if key.starts_with(RESERVED_KEYS) { format!("_{key}") } else { key }
}

/// Makes keys and strings storable. Returns false if `value` nests deeper than `levels`.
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
            if fields.keys().any(|key| key.contains('\0') || key.starts_with(RESERVED_KEYS)) {
                *fields = std::mem::take(fields).into_iter().map(|(key, value)| (clean_key(&key), value)).collect();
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
