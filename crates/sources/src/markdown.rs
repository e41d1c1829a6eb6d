//! Markdown, read as the HTML that it stands for, so that its own HTML counts too.

use std::{collections::HashSet, sync::LazyLock};

use comrak::{Arena, Options, nodes::NodeValue};
use regex::Regex;

use crate::{
    FrontMatter,
    blocks::Text,
    html::{self, NEVER_CLOSED, TAG},
};

static HIGHLIGHT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\{%-?|\{\{<)\s*(?:end|/\s*)?highlight\b[^\n]*?(?:%\}|>\}\})").expect("the pattern is valid")
});
/// What Jekyll, Hugo and Zola expand before Markdown sees it.
static TEMPLATE_TAGS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{%[^\n]*?%\}|\{\{<[^\n]*?>\}\}").expect("the pattern is valid"));

pub(crate) fn read(source: &str) -> Result<Text, String> {
    let (matter, body) = FrontMatter::split(source);
    let text = Text::of(html::blocks(&to_html(body)?, None)?);
    Ok(Text { title: matter.text("title").or(text.title), url: matter.text("url"), ..text })
}

pub(crate) fn to_html(source: &str) -> Result<String, String> {
    let source = HIGHLIGHT.replace_all(source, "\n~~~~~~\n");
    let source = TEMPLATE_TAGS.replace_all(&source, "");
    let (arena, mut options) = (Arena::new(), Options::default());
    (options.extension.table, options.extension.footnotes, options.render.r#unsafe) = (true, true, true);
    // With one tilde, "5~10 mg or 15~20 mg" would be struck out. Two are kept as they are written.
    options.extension.strikethrough = false;
    let root = comrak::parse_document(&arena, &source, &options);

    // The `<T>` of `Vec<T>` is never closed, and was meant as text.
    let tags = TAG.captures_iter(&source).map(|tag| tag.extract().1);
    let closed: HashSet<String> =
        tags.filter(|[slash, _]| !slash.is_empty()).map(|[_, name]| name.to_lowercase()).collect();
    let is_text = |markup: &str| {
        let name = TAG.captures(markup).filter(|_| markup.starts_with('<') && !markup.starts_with("<!"));
        name.map(|tag| tag[2].to_lowercase())
            .is_some_and(|name| !markup.ends_with("/>") && !closed.contains(&name) && !NEVER_CLOSED.contains(&&*name))
    };
    for node in root.descendants() {
        let mut data = node.data_mut();
        if let NodeValue::HtmlInline(markup) = &data.value
            && is_text(markup)
        {
            data.value = NodeValue::Text(markup.clone().into());
        }
    }
    let mut page = String::new();
    comrak::format_html(root, &options, &mut page).map_err(|error| error.to_string())?;
    // The arrow that leads back from a footnote is not the writer's.
    Ok(page.replace("class=\"footnote-backref\"", "hidden"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_post_keeps_all_that_it_shows_and_its_prose_can_be_had_alone() {
        let post = "---\ntitle: Kolejki\n---\n# Other\n\nFirst *line*\nand [more](https://a.example).\n\n<!-- more -->\n\n\
                    {% highlight css %}\np {\n\n color: red }\n{% endhighlight %}\n\n- A <title> of Vec<T>, 10<sup>5</sup>.\n\n\
                    <div>Boxed[^1]</div>\n\nNoted[^1]\n\n[^1]: The note.\n";
        let text = read(post).unwrap();
        assert_eq!(text.title.as_deref(), Some("Kolejki"));
        let prose = "First line and more.\n\nA <title> of Vec<T>, 10⁵.\n\nBoxed[^1]\n\nNoted¹\n\n1. The note.";
        assert_eq!(text.prose(), prose);
        assert!(text.text().starts_with("Other\n\nFirst line and more.\n\np {\n\n color: red }\n\n"));
    }
}
