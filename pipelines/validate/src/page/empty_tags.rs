//! Empty and self-closed elements. They are found in the raw HTML, since a parser mends some and forgets all lines.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use tidegate_pipelines::text::{one_line, opening};

const MOST: usize = 500;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EmptyTag {
    pub name: String,
    pub line: usize,
    pub markup: String,
}

/// What is not markup; or an opening tag, with its `/` or with the blank content and the closing tag that follow it.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let unseen =
        ["script", "style", "textarea", "template", "svg"].map(|name| format!(r"<{name}\b.*?</{name}\s*>")).join("|");
    let attributes = r#"(?:\s+[^\s"'>/=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+))?)*\s*"#;
    let blank = r"(?:\s|&nbsp;|&#160;|&#xa0;|<br\s*/?>|<!--[^>]*-->|</?(?:span|strong|em|b)>)*";
    let names = "title|h[1-6]|p|a|li";
    Regex::new(&format!(r"(?is)<!--.*?-->|{unseen}|<({names}){attributes}(?:(/)>|>{blank}</({names})\s*>)|<[a-z][a-z0-9-]*{attributes}/?>")).expect("the pattern is valid")
});

pub(super) fn find(source: &str) -> Vec<EmptyTag> {
    let (mut line, mut counted_to) = (1, 0);
    let empty = TAG.captures_iter(source).filter_map(|tag| {
        let name = tag.get(1)?.as_str().to_lowercase();
        // In `<a href=/x/>`, the slash is the value's.
        let ends_a_value = tag[0].rsplit([' ', '\t', '\n', '"', '\'']).next().is_some_and(|last| last.contains('='));
        tag.get(2)
            .filter(|_| !ends_a_value)
            .or(tag.get(3).filter(|closing| closing.as_str().eq_ignore_ascii_case(&name)))?;
        line += source[counted_to..tag.get_match().start()].matches('\n').count();
        counted_to = tag.get_match().start();
        Some(EmptyTag { name, line, markup: opening(&one_line(&tag[0]), 160).to_owned() })
    });
    empty.take(MOST).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_elements_are_found_with_their_lines_and_nothing_else_is() {
        let source = "<title/>\n<H2 class='a>b'>\n</h2><p>&nbsp;<br></p><p>Text</p><pre></pre>\n<!-- <p></p> --><script>'<li></li>'</script>\n\
                      <a href=/x/>Link</a><a href='/'><img src=a></a><li><a href='/y' /></li><div data-x='<p></p>'></div><li></p>";
        let found = Vec::from_iter(find(source).into_iter().map(|tag| format!("{}:{}", tag.name, tag.line)));
        assert_eq!(found, ["title:1", "h2:2", "p:3", "a:5"]);
    }
}
