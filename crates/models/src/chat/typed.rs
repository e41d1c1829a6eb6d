//! From a Rust type to a schema that providers enforce, and from an answer back to the type.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// OpenAI's strict form: every object is closed, every property required, and only strings have formats.
pub(super) fn strict_schema<T: JsonSchema>() -> Value {
    let make_strict = |schema: &mut Schema| {
        if let Some(properties) = schema.get("properties").and_then(Value::as_object) {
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
    };
    let settings = SchemaSettings::default().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.with_transform(RecursiveTransform(make_strict)).into_generator().into_root_schema_for::<T>().to_value()
}

/// Reads the first JSON object in `answer`: models that are not held to a schema wrap it in fences or remarks.
pub(super) fn read<T: DeserializeOwned>(answer: &str) -> Result<T, String> {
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
    use serde_json::json;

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
        let schema = strict_schema::<Shelf>();
        assert_eq!(schema["required"], json!(["label", "boxes"]));
        assert_eq!(schema["additionalProperties"], false);
        assert_eq!(
            schema["properties"]["boxes"]["items"],
            json!({ "type": "object", "properties": { "format": { "type": "integer", "minimum": 0 } }, "required": ["format"], "additionalProperties": false })
        );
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
