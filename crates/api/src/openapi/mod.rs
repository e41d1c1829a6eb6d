//! The OpenAPI 3.1 document, made from the table of routes and the catalog.

mod workflows;

use axum::http::StatusCode;
use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};
use tidegate_engine::Graph;

use crate::{
    problem::Document,
    route::{Content, Route},
};

pub(crate) use workflows::{AnyDecision, AnySubmission};

const SCHEMAS: &str = "/components/schemas";

/// What is read is described in place, and what is written by reference: one type may be both, with
/// other fields required.
struct Generators {
    read: SchemaGenerator,
    written: SchemaGenerator,
}

pub(crate) fn document(graphs: &[Graph], routes: Vec<Route>) -> Value {
    let settings = || SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = SCHEMAS.into());
    let mut generators = Generators {
        read: settings().with(|settings| settings.inline_subschemas = true).into_generator(),
        written: settings().for_serialize().into_generator(),
    };
    let mut paths = json!({});
    for route in routes {
        paths[route.path][route.method.as_str().to_lowercase()] = operation(&route, &mut generators);
    }
    let mut schemas = generators.written.take_definitions(true);
    schemas.extend(workflows::schemas(graphs, &mut generators.read));
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Tidegate", "version": env!("CARGO_PKG_VERSION") },
        "paths": paths,
        "components": { "schemas": schemas, "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } } },
    })
}

fn operation(route: &Route, generators: &mut Generators) -> Value {
    let name = route.path.replace(['{', '}'], "").replace("/v1", "").replace(['/', '.'], "_");
    let mut operation = json!({
        "operationId": route.method.as_str().to_lowercase() + &name,
        "summary": route.summary,
        "parameters": parameters(route, &mut generators.read),
        "responses": responses(route, &mut generators.written),
        "security": Vec::from_iter(route.role.map(|_| json!({ "key": [] }))),
    });
    if let Some(role) = route.role {
        operation["x-role"] = json!(role);
    }
    if let Some(body) = route.body {
        operation["requestBody"] = json!({ "required": true, "content": content(body, &mut generators.read) });
    }
    operation
}

fn content(content: Content, generator: &mut SchemaGenerator) -> Value {
    match content {
        Content::Json(describe) => json!({ "application/json": { "schema": describe(generator) } }),
        Content::Media(media_type @ "application/octet-stream") => {
            json!({ media_type: { "schema": { "type": "string", "format": "binary" } } })
        }
        Content::Media(media_type) => json!({ media_type: {} }),
        Content::Nothing => json!({}),
    }
}

fn parameters(route: &Route, generator: &mut SchemaGenerator) -> Vec<Value> {
    let in_path = route.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).map(|name| {
        let schema =
            if name == "id" { json!({ "type": "string", "format": "uuid" }) } else { json!({ "type": "string" }) };
        json!({ "name": name, "in": "path", "required": true, "schema": schema })
    });
    let query = route.query.map(|describe| describe(generator).to_value()).unwrap_or_default();
    let in_query = query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let is_required = query["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        json!({ "name": name, "in": "query", "required": is_required, "schema": without_null(schema.clone()) })
    });
    let in_header = route.header.map(|name| json!({ "name": name, "in": "header", "schema": { "type": "string" } }));
    in_path.chain(in_query).chain(in_header).collect()
}

/// A query string has no null: a parameter is given or left out.
fn without_null(mut schema: Value) -> Value {
    if let Some(fields) = schema.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
        for choices in fields.values_mut().filter_map(Value::as_array_mut) {
            choices.retain(|choice| !choice.is_null() && choice != "null" && choice["type"] != "null");
        }
    }
    schema
}

fn responses(route: &Route, generator: &mut SchemaGenerator) -> Map<String, Value> {
    let (has_key, has_body) = (route.role.is_some(), route.body.is_some());
    let (names_something, changes) = (route.path.contains('{'), !route.method.is_safe());
    let refusals = [
        (400, has_body || names_something || route.query.is_some()),
        (401, has_key),
        (403, route.role.is_some_and(|role| role != tidegate_engine::Role::Viewer)),
        (404, names_something),
        (408, has_body),
        (409, changes || route.path.ends_with("/search")),
        (413, has_body),
        (415, has_body),
        (422, changes),
        (503, has_key || route.path == "/ready"),
    ];
    let problem = json!({ "application/problem+json": { "schema": generator.subschema_for::<Document>() } });
    let answers = route.answers.iter().map(|(status, answer)| (*status, content(*answer, generator)));
    let refusals =
        refusals.into_iter().filter(|(_, can_happen)| *can_happen).map(|(status, _)| (status, problem.clone()));
    let describe = |(status, content): (u16, Value)| {
        let description = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        (status.to_string(), json!({ "description": description, "content": content }))
    };
    answers.chain(refusals).map(describe).collect()
}
