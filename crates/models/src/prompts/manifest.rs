//! From a LangChain manifest to one Jinja template.

use serde_json::Value;

pub(super) fn template(node: &Value) -> Result<String, String> {
    let (class, arguments) =
        (node["id"].as_array().and_then(|path| path.last()?.as_str()).unwrap_or_default(), &node["kwargs"]);
    match class {
        "PromptPlayground" | "RunnableSequence" => template(&arguments["first"]),
        "ChatPromptTemplate" | "StructuredPrompt" => {
            let messages =
                arguments["messages"].as_array().into_iter().flatten().map(template).collect::<Result<Vec<_>, _>>()?;
            let texts: Vec<String> = messages.into_iter().filter(|text| !text.is_empty()).collect();
            if texts.is_empty() { Err("it has no message".to_owned()) } else { Ok(texts.join("\n\n")) }
        }
        "MessagesPlaceholder" => Ok(String::new()),
        "SystemMessagePromptTemplate" | "HumanMessagePromptTemplate" | "AIMessagePromptTemplate" => {
            template(&arguments["prompt"])
        }
        "PromptTemplate" => {
            let text = arguments["template"].as_str().ok_or("it has no template")?;
            match arguments["template_format"].as_str().unwrap_or("f-string") {
                "jinja2" => Ok(text.to_owned()),
                "f-string" => from_f_string(text),
                "mustache" => from_mustache(text),
                other => Err(format!("its format {other:?} is unknown")),
            }
        }
        other => Err(format!("it holds a {other:?}, which is no text prompt")),
    }
}

/// A brace that Jinja will not take for the start of a tag.
const BRACE: &str = "{{ '{' }}";

fn variable(name: &str) -> Result<String, String> {
    let name = name.trim();
    let is_path = name.starts_with(char::is_alphabetic)
        && name.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter));
    if is_path {
        Ok(format!("{{{{ {name} }}}}"))
    } else {
        Err(format!("{name:?} is no plain variable; use the jinja2 format for logic"))
    }
}

fn from_f_string(mut rest: &str) -> Result<String, String> {
    let mut jinja = String::new();
    while let Some((before, after)) = rest.split_once('{') {
        jinja.push_str(&before.replace("}}", "}"));
        let (piece, remainder) = match after.strip_prefix('{') {
            Some(remainder) => (BRACE.to_owned(), remainder),
            None => after
                .split_once('}')
                .ok_or("a `{` is never closed".to_owned())
                .and_then(|(name, remainder)| Ok((variable(name)?, remainder)))?,
        };
        jinja.push_str(&piece);
        rest = remainder;
    }
    Ok(jinja + &rest.replace("}}", "}"))
}

fn from_mustache(mut rest: &str) -> Result<String, String> {
    let mut jinja = String::new();
    while let Some((before, after)) = rest.split_once("{{") {
        let (after, closing) = after.strip_prefix('{').map_or((after, "}}"), |after| (after, "}}}"));
        let (tag, remainder) = after.split_once(closing).ok_or("a `{{` is never closed")?;
        jinja.push_str(&before.replace('{', BRACE));
        if !tag.starts_with('!') {
            jinja.push_str(&variable(tag.trim_start_matches('&'))?);
        }
        rest = remainder;
    }
    Ok(jinja + &rest.replace('{', BRACE))
}

#[cfg(test)]
mod tests {
    use minijinja::UndefinedBehavior;
    use serde_json::json;

    use super::*;

    fn node(class: &str, arguments: Value) -> Value {
        json!({ "lc": 1, "type": "constructor", "id": ["langchain", "any", class], "kwargs": arguments })
    }

    fn text(format: &str, template: &str) -> Value {
        node("PromptTemplate", json!({ "template": template, "template_format": format }))
    }

    #[test]
    fn every_class_and_format_gives_the_same_text() {
        let message = |class, prompt| node(class, json!({ "prompt": prompt }));
        let messages = [
            message("SystemMessagePromptTemplate", text("f-string", "Give {{\"a\": 1}} {{% raw")),
            node("MessagesPlaceholder", json!({ "variable_name": "history" })),
            message("HumanMessagePromptTemplate", text("mustache", "on {{ topic }}{{! note }}.")),
        ];
        let chat = |class| node(class, json!({ "messages": messages }));
        for manifest in [
            text("f-string", "Give {{\"a\": 1}} {{% raw\n\non {topic}."),
            text("mustache", "Give {\"a\": 1} {% raw\n\non {{{topic}}}."),
            text("jinja2", "Give {\"a\": 1} {{ '{%' }} raw\n\non {{ topic }}."),
            chat("StructuredPrompt"),
            node(
                "PromptPlayground",
                json!({ "first": chat("ChatPromptTemplate"), "last": node("ChatOpenAI", json!({ "base_url": "x" })) }),
            ),
        ] {
            let rendered = crate::prompts::template::render(
                &template(&manifest).unwrap(),
                json!({ "topic": "<a & b>" }),
                UndefinedBehavior::Strict,
            );
            assert_eq!(rendered.unwrap(), "Give {\"a\": 1} {% raw\n\non <a & b>.", "{manifest}");
        }
    }

    #[test]
    fn what_cannot_be_carried_over_is_refused() {
        for manifest in [
            text("mustache", "{{#items}}x{{/items}}"),
            text("f-string", "{a"),
            text("other", ""),
            node("ImagePromptTemplate", json!({})),
            Value::Null,
        ] {
            assert!(template(&manifest).is_err(), "{manifest}");
        }
    }
}
