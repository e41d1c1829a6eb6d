//! Each workflow's own schemas, as components of the document.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use tidegate_engine::{Graph, Submission, spend::budget_decision_schema};

use super::SCHEMAS;

/// Declares a type that stands for the component `$name`, which [`schemas`] fills in.
macro_rules! placeholder {
    ($kind:ident = $name:literal) => {
        pub(crate) struct $kind;

        impl JsonSchema for $kind {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "$ref": format!("#{SCHEMAS}/{}", $name) })
            }
        }
    };
}

placeholder!(AnySubmission = "Submission");
placeholder!(AnyDecision = "Decision");

/// Components named like `author.v1.input` and `author.v1.draft_review.decision`, and the two that join them.
pub(super) fn schemas(graphs: &[Graph], generator: &mut SchemaGenerator) -> Map<String, Value> {
    let mut components = Map::new();
    let mut add = |name: String, schema: &Value| {
        let mut schema = schema.clone();
        let definitions =
            schema.as_object_mut().and_then(|fields| fields.remove("$schema").and(fields.remove("$defs")));
        let definitions = definitions.iter().filter_map(Value::as_object).flatten();
        let parts = definitions.map(|(part, schema)| (format!("{name}.{part}"), schema.clone()));
        for (key, mut schema) in parts.chain([(name.clone(), schema)]) {
            relocate(&mut schema, &name);
            components.insert(key, schema);
        }
        json!({ "$ref": format!("#{SCHEMAS}/{name}") })
    };
    let mut submissions = Vec::new();
    let mut decisions = vec![budget_decision_schema()];
    for graph in graphs {
        let prefix = format!("{}.v{}", graph.name, graph.version);
        let mut submission = Submission::json_schema(generator).to_value();
        submission["title"] = prefix.as_str().into();
        submission["properties"]["workflow"]["const"] = graph.name.as_str().into();
        submission["properties"]["version"]["enum"] = json!([graph.version, null]);
        submission["properties"]["input"] = add(format!("{prefix}.input"), &graph.input_schema);
        submissions.push(submission);
        add(format!("{prefix}.output"), &graph.output_schema);
        for node in &graph.nodes {
            node.payload_schema.iter().for_each(|schema| drop(add(format!("{prefix}.{}.payload", node.name), schema)));
            decisions.extend(
                node.decision_schema.iter().map(|schema| add(format!("{prefix}.{}.decision", node.name), schema)),
            );
        }
    }
    let any = if submissions.is_empty() {
        Submission::json_schema(generator).to_value()
    } else {
        json!({ "anyOf": submissions })
    };
    components.extend([("Submission".to_owned(), any), ("Decision".to_owned(), json!({ "anyOf": decisions }))]);
    components
}

/// Points references that were relative to the schema `name` at its components.
fn relocate(schema: &mut Value, name: &str) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| relocate(item, name)),
        Value::Object(fields) => {
            if let Some(Value::String(target)) = fields.get_mut("$ref") {
                *target = format!("#{SCHEMAS}/{name}{}", target.trim_start_matches('#').replace("/$defs/", "."));
            }
            fields.values_mut().for_each(|field| relocate(field, name));
        }
        _ => {}
    }
}
