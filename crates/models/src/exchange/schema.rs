//! From a Rust type to a schema that providers enforce, and from an answer back to the type.

use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{RecursiveTransform, Transform},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The keywords that hold other schemas, and the others that every provider takes.
const COMMON: [&str; 11] = [
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$defs",
    "$ref",
    "enum",
    "title",
    "description",
];
const FORMATS: [&str; 9] = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

/// `T`'s schema in strict form, where it has one: every object is closed, every property required, and only strings have formats.
pub(crate) fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    tightened(settings.into_generator().into_root_schema_for::<T>().to_value())
}

pub(crate) fn tightened(plain: Value) -> Value {
    let strict = changed(&plain, |schema| {
        let is_open = ["oneOf", "anyOf", "additionalProperties"]
            .iter()
            .any(|more| schema.get(*more).is_some_and(|more| more != false));
        if let Some(properties) = schema.get("properties").and_then(Value::as_object).filter(|_| !is_open) {
            let names: Value = properties.keys().cloned().collect();
            schema.insert("required".to_owned(), names);
            schema.insert("additionalProperties".to_owned(), false.into());
        }
        if let Some(choices) = schema.remove("oneOf") {
            schema.insert("anyOf".to_owned(), choices);
        }
        if schema.get("type").is_none_or(|kind| kind != "string") {
            schema.remove("format");
        }
        schema.remove("default");
    });
    if is_strict(&strict) { strict } else { plain }
}

/// Whether a provider can hold a model to it. None can to a map, a tuple, a flattened enum or a value of any shape.
pub(crate) fn is_strict(schema: &Value) -> bool {
    fn holds(schema: &Value) -> bool {
        let Some(keys) = schema.as_object() else { return false };
        let has = |key: &str| keys.contains_key(key);
        let is = |kind: &str| {
            schema["type"] == kind || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
        };
        let named = ["properties", "$defs"].into_iter().filter_map(|key| schema[key].as_object()).flat_map(Map::values);
        let mut inner = named.chain(keys.get("items")).chain(schema["anyOf"].as_array().into_iter().flatten());
        ["type", "anyOf", "$ref", "enum", "const"].into_iter().any(has)
            && !["allOf", "oneOf", "not", "if", "prefixItems", "patternProperties"].into_iter().any(has)
            && (!is("object") || schema["additionalProperties"] == false && !has("anyOf"))
            && (!is("array") || has("items"))
            && inner.all(holds)
    }
    schema["type"] == "object" && holds(schema)
}

pub(crate) fn name(schema: &Value) -> String {
    let name: String =
        schema["title"].as_str().unwrap_or_default().chars().filter(char::is_ascii_alphanumeric).take(64).collect();
    if name.is_empty() { "answer".to_owned() } else { name }
}

pub(crate) fn for_openai(schema: &Value) -> Value {
    if !is_strict(schema) {
        return schema.clone();
    }
    restricted(schema, |key, _| {
        ["const", "pattern", "minLength", "maxLength", "minItems", "maxItems", "multipleOf"].contains(&key)
            || key.ends_with("inimum")
            || key.ends_with("aximum")
    })
}

pub(crate) fn for_anthropic(schema: &Value) -> Value {
    restricted(schema, |key, value| key == "const" || key == "minItems" && value.as_u64() <= Some(1))
}

pub(crate) fn for_gemini(schema: &Value) -> Value {
    let without_constants = changed(schema, |schema| {
        if let Some(only) = schema.remove("const") {
            schema.insert("enum".to_owned(), json!([only]));
        }
    });
    restricted(&without_constants, |key, _| {
        ["oneOf", "prefixItems", "minItems", "maxItems", "minimum", "maximum"].contains(&key)
    })
}

/// What a provider would refuse moves into the description, where the model still sees it.
fn restricted(schema: &Value, is_taken: fn(&str, &Value) -> bool) -> Value {
    changed(schema, |schema| {
        let Some(keys) = schema.as_object_mut() else { return };
        let is_kept = |(key, value): &(String, Value)| match key.as_str() {
            "format" => value.as_str().is_some_and(|format| FORMATS.contains(&format)),
            key => COMMON.contains(&key) || is_taken(key, value),
        };
        let (kept, moved): (Map<_, _>, Map<_, _>) = std::mem::take(keys).into_iter().partition(is_kept);
        *keys = kept;
        if keys.contains_key("$ref") {
            keys.retain(|key, _| key.starts_with('$'));
        } else if !moved.is_empty() {
            let described = keys.get("description").and_then(Value::as_str).unwrap_or_default();
            let description = format!("{described} {}", Value::from(moved));
            keys.insert("description".to_owned(), description.trim_start().into());
        }
    })
}

/// A copy with `change` made to it and to every schema inside it.
fn changed(schema: &Value, change: impl FnMut(&mut Schema)) -> Value {
    let mut copy = schema.clone();
    if let Ok(schema) = <&mut Schema>::try_from(&mut copy) {
        RecursiveTransform(change).transform(schema);
    }
    copy
}

/// Reads the first JSON object in `answer`: models that are not held to a schema wrap it in fences or remarks.
pub(crate) fn read<T: DeserializeOwned>(answer: &str) -> Result<T, String> {
    let start = answer.find('{').ok_or("it holds no JSON object")?;
    let value: Option<Value> = serde_json::Deserializer::from_str(&answer[start..])
        .into_iter()
        .next()
        .transpose()
        .map_err(|error| error.to_string())?;
    tidegate_engine::json::decode("answer", &value.unwrap_or_default()).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Shelf {
        label: Option<String>,
        boxes: Vec<Crate>,
    }

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Crate {
        format: u32,
    }

    #[test]
    fn the_schema_is_closed_and_complete_at_every_level() {
        let schema = of::<Shelf>();
        assert_eq!(schema["required"], json!(["label", "boxes"]));
        assert_eq!(schema["additionalProperties"], false);
        assert_eq!(
            schema["properties"]["boxes"]["items"],
            json!({ "type": "object", "properties": { "format": { "type": "integer", "minimum": 0 } }, "required": ["format"], "additionalProperties": false })
        );
    }

    #[test]
    #[allow(dead_code)]
    fn only_a_type_that_a_provider_can_enforce_is_strict() {
        #[derive(JsonSchema)]
        struct Holder<T> {
            held: T,
        }
        #[derive(JsonSchema)]
        #[serde(tag = "kind")]
        enum Shape {
            Dot,
            Line { length: u8 },
        }
        #[derive(JsonSchema)]
        struct Flat {
            name: String,
            #[serde(flatten)]
            shape: Shape,
        }
        assert!(is_strict(&of::<Holder<Vec<Option<Shape>>>>()));
        let loose = [
            of::<Holder<std::collections::BTreeMap<String, u8>>>(),
            of::<Holder<(u8, String)>>(),
            of::<Holder<Value>>(),
            of::<Flat>(),
            of::<Shape>(),
        ];
        for schema in loose {
            assert!(!is_strict(&schema) && !schema.to_string().contains(r#""additionalProperties":false"#), "{schema}");
        }
        let line = &for_anthropic(&of::<Holder<Shape>>())["properties"]["held"]["anyOf"][1]["properties"];
        assert_eq!(line["length"], json!({ "type": "integer", "description": r#"{"maximum":255,"minimum":0}"# }));
        let line = &for_gemini(&of::<Holder<Shape>>())["properties"]["held"]["anyOf"][1]["properties"];
        assert_eq!((&line["kind"]["enum"], &line["length"]["maximum"]), (&json!(["Line"]), &json!(255)));
    }

    #[test]
    fn an_answer_is_read_out_of_its_wrapping_and_a_fault_names_its_field() {
        let wrapped =
            "Here it is:\n```json\n{\"label\": null, \"boxes\": [{\"format\": 2}]}\n```\nAnything else {at all}?";
        assert_eq!(read(wrapped), Ok(Shelf { label: None, boxes: vec![Crate { format: 2 }] }));
        assert!(
            read::<Shelf>(r#"{"boxes": [{"format": "two"}]}"#).unwrap_err().starts_with("answer.boxes[0].format: ")
        );
    }
}
