//! The door by which a pipeline joins the `tidegate` command, and what pipelines share.
//!
//! A pipeline is one [`Pipeline`] value. The five that ship with Tidegate use only the public library, as your own would.

pub mod choices;
pub mod command;
pub mod documents;
mod failure;
pub mod gates;
pub mod import;
pub mod judge;
pub mod language;
pub mod markdown;
mod pipeline;
#[doc(hidden)]
pub mod properties;
pub mod prose;
mod resources;
pub mod service;
pub mod settings;
pub mod small_model;
mod tables;
pub mod text;

pub use failure::{Exit, Failure};
pub use gates::GateConfig;
pub use pipeline::{Needs, Pipeline};
pub use resources::Resources;
pub use tables::Tables;
pub use tidegate_engine::runs::{PublicFile, PublicFiles};
pub use tidegate_sources::Fetcher;

/// Declares a constant for each template in the `prompts/` beside the calling file, and `PROMPTS` for them all.
#[macro_export]
macro_rules! prompts {
    ($pipeline:literal: $($constant:ident = $file:literal),+ $(,)?) => {
        $(pub(crate) const $constant: ::tidegate_models::Prompt =
            ::tidegate_models::Prompt::new(concat!($pipeline, "/", $file), include_str!(concat!("prompts/", $file, ".j2")));)+

        pub(crate) const PROMPTS: ::tidegate_models::PromptSet = ::tidegate_models::PromptSet::new($pipeline, &[$($constant),+]);
    };
}
