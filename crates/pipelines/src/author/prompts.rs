//! The templates in `prompts/`.

use serde_json::Value;
use tidegate_engine::StepResult;
use tidegate_models::{Prompt, Text};

use super::Ctx;

prompts!(
    "author":
    SUMMARY = "summary",
    SYNTHESIS = "synthesis",
    OUTLINE = "outline",
    WRITER = "writer",
    SECTION = "section",
    META = "meta_description"
);

pub(super) async fn render(ctx: &Ctx, prompt: Prompt, values: Value) -> StepResult<Text> {
    ctx.services().models.prompts().render(ctx, &PROMPTS, prompt, values).await
}

/// Makes each string of an answer begin with a word. The built-in model may else copy the "..." of a prompt's example.
pub(super) fn bar_placeholders(schema: &mut Value) {
    if schema["type"] == "string" {
        schema["pattern"] = r"^[\p{L}\p{N}¿¡]".into();
    } else if let Some(fields) = schema.as_object_mut() {
        fields.values_mut().for_each(bar_placeholders);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_string_of_an_answer_can_be_a_placeholder() {
        let mut schema = serde_json::json!({
            "properties": { "one": { "type": "string" }, "many": { "type": "array", "items": { "type": "string" } } },
        });
        bar_placeholders(&mut schema);
        for string in [&schema["properties"]["one"], &schema["properties"]["many"]["items"]] {
            let pattern = regex::Regex::new(string["pattern"].as_str().unwrap()).unwrap();
            assert_eq!(
                ["Why a queue?", "Źródła", "¿Por qué?", "...", "…", ",...,", ""].map(|text| pattern.is_match(text)),
                [true, true, true, false, false, false, false]
            );
        }
    }
}
