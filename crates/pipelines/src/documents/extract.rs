//! A document's title and its prose, without markup, code or page furniture.

use std::sync::LazyLock;

use dom_smoothie::{Config, Readability, TextMode};
use regex::Regex;
use tidegate_sources::as_url;

use crate::{
    markdown::{self, FrontMatter, Kind},
    text::one_line,
};

/// What Jekyll, Hugo and Zola expand before Markdown sees it.
static TEMPLATE_TAGS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\{%-?\s*highlight\b.*?endhighlight\s*-?%\}|\{%[^\n]*?%\}|\{\{<[^\n]*?>\}\}")
        .expect("the pattern is valid")
});
static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n\s*\n").expect("the pattern is valid"));
/// Keeps a page made to be slow from holding a step.
const MOST_ELEMENTS: usize = 200_000;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Format {
    Markdown,
    Plain,
    Html,
}

#[derive(Debug)]
pub(crate) struct Extracted {
    pub title: Option<String>,
    /// Where the document says that it is published.
    pub url: Option<String>,
    /// Paragraphs, with a blank line between them.
    pub text: String,
}

pub(crate) fn extract(source: &str, format: Format, with_tables: bool) -> Result<Extracted, String> {
    let extracted = match format {
        Format::Markdown => from_markdown(source, with_tables),
        Format::Plain => {
            let paragraphs = BLANK_LINE.split(source).map(one_line).filter(|paragraph| !paragraph.is_empty());
            Extracted { title: None, url: None, text: paragraphs.collect::<Vec<_>>().join("\n\n") }
        }
        Format::Html => {
            let config =
                Config { text_mode: TextMode::Markdown, max_elements_to_parse: MOST_ELEMENTS, ..Config::default() };
            let article = Readability::new(source, None, Some(config)).and_then(|mut page| page.parse());
            let article = article.map_err(|error| format!("no article was found in the page ({error})"))?;
            let body = from_markdown(&article.text_content, with_tables);
            let title = Some(one_line(&article.title)).filter(|title| !title.is_empty());
            Extracted { title: title.or(body.title), url: article.url, text: body.text }
        }
    };
    if extracted.text.is_empty() {
        return Err("it holds no prose".to_owned());
    }
    Ok(Extracted { url: extracted.url.filter(|url| as_url(url).is_some()), ..extracted })
}

fn from_markdown(source: &str, with_tables: bool) -> Extracted {
    let (matter, body) = FrontMatter::split(source);
    let blocks = markdown::blocks(&TEMPLATE_TAGS.replace_all(body, ""));
    let heading = || blocks.iter().find(|block| block.heading_level() == Some(1)).map(|block| block.text.clone());
    let kept = blocks.iter().filter(|block| block.is_prose() || (with_tables && block.kind == Kind::TableRow));
    let text = kept.map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n\n");
    Extracted { title: matter.text("title").or_else(heading), url: matter.text("url"), text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_post_is_left_with_its_prose() {
        let post = "---\ntitle: Kolejki\n---\n# Other\n\nFirst *line*\nand [more](https://a.example).\n\n<!-- more -->\n\n\
                    {% highlight css %}\np {\n\n color: red }\n{% endhighlight %}\n\n```\ncode\n```\n\n- An item.\n";
        let extracted = extract(post, Format::Markdown, false).unwrap();
        assert_eq!(
            (extracted.title.as_deref(), extracted.text.as_str()),
            (Some("Kolejki"), "First line and more.\n\nAn item.")
        );
    }

    #[test]
    fn a_page_is_left_without_its_menu_and_scripts() {
        let sentence = "A queue keeps work safe, even when the process that does it is gone. ".repeat(6);
        let page = format!(
            "<html><head><title>Queues</title><script>track()</script></head><body><nav><a href='/'>Home</a></nav>\
             <article><p>{sentence}</p><p>It costs 5 * 3 &amp; more.</p></article></body></html>"
        );
        let extracted = extract(&page, Format::Html, false).unwrap();
        assert_eq!(extracted.title.as_deref(), Some("Queues"));
        assert_eq!(extracted.text, format!("{}\n\nIt costs 5 * 3 & more.", sentence.trim()));
    }
}
