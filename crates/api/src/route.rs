//! One declaration of a route gives its handler, the role that it needs and its part of the OpenAPI
//! document, so the three cannot drift apart.

use axum::{
    handler::Handler,
    http::Method,
    routing::{MethodFilter, MethodRouter, on},
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use tidegate_engine::Role;

use crate::Api;

pub(crate) type Describe = fn(&mut SchemaGenerator) -> Schema;

pub(crate) struct Route {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    /// `None` if it needs no key.
    pub role: Option<Role>,
    pub handler: MethodRouter<Api>,
    pub query: Option<Describe>,
    pub header: Option<&'static str>,
    pub body: Option<Content>,
    pub answers: Vec<(u16, Content)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Json(Describe),
    Media(&'static str),
    Nothing,
}

impl Route {
    /// A route that any key may use.
    pub fn new<T: 'static>(
        method: Method,
        path: &'static str,
        handler: impl Handler<T, Api>,
        summary: &'static str,
    ) -> Self {
        let handler = on(MethodFilter::try_from(method.clone()).unwrap_or(MethodFilter::GET), handler);
        Self {
            method,
            path,
            summary,
            role: Some(Role::Viewer),
            handler,
            query: None,
            header: None,
            body: None,
            answers: Vec::new(),
        }
    }

    pub fn needs(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    pub fn without_key(self) -> Self {
        Self { role: None, ..self }
    }

    pub fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    pub fn header(self, name: &'static str) -> Self {
        Self { header: Some(name), ..self }
    }

    pub fn body<T: JsonSchema>(self) -> Self {
        Self { body: Some(Content::Json(SchemaGenerator::subschema_for::<T>)), ..self }
    }

    /// The body is a file's bytes.
    pub fn file(self) -> Self {
        Self { body: Some(Content::Media("application/octet-stream")), ..self }
    }

    pub fn json<T: JsonSchema>(self, status: u16) -> Self {
        self.answer(status, Content::Json(SchemaGenerator::subschema_for::<T>))
    }

    pub fn answer(mut self, status: u16, content: Content) -> Self {
        self.answers.push((status, content));
        self
    }
}
