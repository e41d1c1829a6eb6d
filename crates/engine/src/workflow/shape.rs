//! A JSON Schema for a state's type, which need not implement `JsonSchema`, from what its `Deserialize` asks for.
//!
//! Each probe follows one path into the type, notes what is asked for at its end, and gives up. So no value is ever made, and
//! whatever a type reads in a way of its own is left open.

use std::cell::Cell;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor, value::Error as Stop,
};
use serde_json::{Map, Value, json};

const DEEPEST: usize = 12;

pub(super) fn schema_of<T: DeserializeOwned>() -> Value {
    let mut schema = match describe(|probe| drop(T::deserialize(probe)), &mut Vec::new(), &mut Vec::new()) {
        // `()` is stored as no fields.
        schema if schema["type"] == "null" => json!({ "type": "object", "properties": {} }),
        schema => schema,
    };
    schema["title"] = std::any::type_name::<T>().into();
    schema
}

/// One step of a path.
#[derive(Clone, Copy)]
enum Way {
    Field(&'static str),
    Item,
    Content,
}

enum Asked {
    Plain(&'static str),
    Struct(&'static str, &'static [&'static str]),
    Enum(&'static [&'static str]),
    List,
    Option,
}

fn describe(read: fn(Probe), path: &mut Vec<Way>, structs: &mut Vec<&'static str>) -> Value {
    let asked = Cell::new(None);
    if path.len() < DEEPEST {
        read(Probe { path, asked: &asked });
    }
    let mut inner = |way, structs: &mut Vec<&'static str>| {
        path.push(way);
        let schema = describe(read, path, structs);
        path.pop();
        schema
    };
    match asked.take() {
        None => json!({}),
        Some(Asked::Plain(kind)) => json!({ "type": kind }),
        Some(Asked::List) => json!({ "type": "array", "items": inner(Way::Item, structs) }),
        Some(Asked::Option) => json!({ "anyOf": [inner(Way::Content, structs), { "type": "null" }] }),
        // Whether it has `#[serde(other)]` cannot be seen, so the names only tell that it has changed.
        Some(Asked::Enum(variants)) => json!({ "type": ["string", "object"], "examples": variants }),
        Some(Asked::Struct(name, _)) if structs.contains(&name) => json!({ "type": "object" }),
        Some(Asked::Struct(name, fields)) => {
            structs.push(name);
            let properties: Map<String, Value> =
                fields.iter().map(|field| ((*field).to_owned(), inner(Way::Field(field), structs))).collect();
            structs.pop();
            json!({ "type": "object", "properties": properties })
        }
    }
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    path: &'a [Way],
    asked: &'a Cell<Option<Asked>>,
}

impl Probe<'_> {
    fn stop<T>(self, asked: Option<Asked>) -> Result<T, Stop> {
        if self.path.is_empty() {
            self.asked.set(asked);
        }
        Err(de::Error::custom("probed"))
    }

    fn deeper(self) -> Self {
        Self { path: self.path.get(1..).unwrap_or_default(), ..self }
    }
}

macro_rules! plain {
    ($($kind:literal: $($method:ident)*;)*) => {
        $($(fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
            self.stop(Some(Asked::Plain($kind)))
        })*)*
    };
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Stop;

    plain! {
        "boolean": deserialize_bool;
        "integer": deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
        "number": deserialize_f32 deserialize_f64;
        "string": deserialize_char deserialize_str deserialize_string;
        "object": deserialize_map;
        "null": deserialize_unit;
    }

    serde::forward_to_deserialize_any! { i128 u128 bytes byte_buf unit_struct tuple tuple_struct identifier ignored_any }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
        self.stop(None)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if self.path.is_empty() { self.stop(Some(Asked::Option)) } else { visitor.visit_some(self.deeper()) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if self.path.is_empty() { self.stop(Some(Asked::List)) } else { visitor.visit_seq(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Stop> {
        // serde_json asks for raw JSON under a name of its own.
        if name.starts_with('$') { self.stop(None) } else { visitor.visit_newtype_struct(self) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        if self.path.is_empty() { self.stop(Some(Asked::Struct(name, fields))) } else { visitor.visit_map(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Stop> {
        self.stop(Some(Asked::Enum(variants)))
    }
}

// A reader may swallow the error of a probe and ask for more, so each of these ends after one value.
impl<'de> de::SeqAccess<'de> for Probe<'_> {
    type Error = Stop;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Stop> {
        seed.deserialize(self.deeper()).and_then(|_| self.stop(None))
    }
}

impl<'de> de::MapAccess<'de> for Probe<'_> {
    type Error = Stop;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Stop> {
        match self.path.first() {
            Some(Way::Field(name)) => seed.deserialize(name.into_deserializer()).map(Some),
            _ => self.stop(None),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Stop> {
        seed.deserialize(self.deeper()).and_then(|_| self.stop(None))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    #[allow(dead_code)]
    struct Tree {
        #[serde(alias = "title")]
        name: String,
        leaves: Vec<Option<Tree>>,
        anything: Value,
        at: chrono::DateTime<chrono::Utc>,
        counts: std::collections::BTreeMap<String, u8>,
    }

    #[test]
    fn a_schema_has_the_fields_and_the_kinds_that_the_type_reads() {
        let text = json!({ "type": "string" });
        let leaves = json!({ "type": "array", "items": { "anyOf": [{ "type": "object" }, { "type": "null" }] } });
        assert_eq!(
            schema_of::<Tree>()["properties"],
            json!({ "name": text, "title": text, "leaves": leaves, "anything": {}, "at": text, "counts": { "type": "object" } })
        );
    }
}
