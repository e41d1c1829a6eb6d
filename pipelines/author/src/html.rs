//! An article as HTML that is safe to open: its own markup is kept, and nothing in it runs.

use std::{collections::BTreeSet, sync::LazyLock};

use ammonia::Builder;
use comrak::{Arena, nodes::NodeValue};
use regex::{Captures, Regex};
use tidegate_pipelines::{markdown, prose::pattern};

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?([A-Za-z][A-Za-z0-9-]*))"));
/// Elements that run, embed or submit something.
const UNSAFE: &str = "script style iframe object embed applet form button select textarea svg math template noscript";

fn sanitiser() -> Builder<'static> {
    let mut sanitiser = Builder::default();
    sanitiser
        .add_tags(["section", "input", "tfoot", "picture", "source", "video", "audio"])
        .add_generic_attributes(["id", "class", "aria-label"])
        .add_tag_attributes("input", ["checked"])
        .add_tag_attributes("details", ["open"])
        .add_tag_attributes("source", ["src", "type", "media"])
        .add_tag_attributes("video", ["src", "controls", "poster", "width", "height"])
        .add_tag_attributes("audio", ["src", "controls"])
        .set_tag_attribute_value("input", "type", "checkbox")
        .set_tag_attribute_value("input", "disabled", "")
        .link_rel(None);
    sanitiser
}

/// The HTML of `article`, and the elements that were left out of it.
pub(crate) fn render(article: &str) -> (String, BTreeSet<String>) {
    let (mut options, arena, sanitiser) = (markdown::options(), Arena::new(), sanitiser());
    options.parse.leave_footnote_definitions = false;
    options.render.r#unsafe = true;
    (options.extension.description_lists, options.extension.alerts) = (true, true);
    options.extension.header_id_prefix = article.contains("](#").then(String::new);

    let (document, kept, mut left_out) =
        (comrak::parse_document(&arena, article, &options), sanitiser.clone_tags(), BTreeSet::new());
    // One that is only mentioned, as in "the <script> tag", would take the rest of the article with it.
    let is_whole = |name: &str| name == "embed" || article.to_lowercase().contains(&format!("</{name}"));
    // What is no element, such as the `<T>` of a type, is text that the sanitiser would drop.
    let mut escape_others = |html: &mut String| {
        let settled = TAG.replace_all(html, |tag: &Captures| match tag[2].to_lowercase() {
            name if kept.contains(name.as_str()) => tag[0].to_owned(),
            name if UNSAFE.split(' ').any(|known| known == name) && is_whole(&name) => {
                left_out.insert(name);
                tag[0].to_owned()
            }
            _ => format!("&lt;{}", &tag[1]),
        });
        *html = settled.into_owned();
    };
    for node in document.descendants() {
        match &mut node.data_mut().value {
            NodeValue::HtmlInline(html) => escape_others(html),
            NodeValue::HtmlBlock(block) => escape_others(&mut block.literal),
            _ => {}
        }
    }
    let mut html = String::new();
    comrak::format_html(document, &options, &mut html).expect("a string takes any text");
    (sanitiser.clean(&html).to_string(), left_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_extensions_and_an_editors_own_markup_are_rendered() {
        let (html, left_out) = render(
            "# Keys\n\nPress <kbd>Ctrl</kbd>[^1] for a Vec<T>, ~~not~~ as [above](#keys).\n\n[^1]: A note.\n\n- [x] Done\n\n\
             | A |\n|--:|\n| 1 |\n\n> [!NOTE]\n> Mind.\n\n<figure><img src=\"/a.png\" alt=\"A\"><figcaption>Cap</figcaption></figure>\n",
        );
        for expected in [
            "<kbd>Ctrl</kbd>",
            "href=\"#fn-1\"",
            "<li id=\"fn-1\">",
            "Vec&lt;T&gt;",
            "<del>not</del>",
            "id=\"keys\"",
            "checked",
            "<td align=\"right\">1</td>",
            "markdown-alert-note",
            "<figure><img src=\"/a.png\" alt=\"A\"><figcaption>Cap",
        ] {
            assert!(html.contains(expected), "{expected} in {html}");
        }
        assert!(left_out.is_empty() && html.find("A note.") > html.find("Cap"), "{html}");
    }

    #[test]
    fn nothing_that_runs_is_kept_and_what_is_left_out_is_named() {
        let (html, left_out) = render(
            "<script>alert(1)</script>\n\n[x](javascript:alert(2)) <a href=\"JaVaScript:alert(3)\">y</a> <img src=x onerror=alert(4)>\n\n\
             <IFRAME src=\"https://a.example\"></IFRAME>\n\nA <style> tag. The end.",
        );
        assert!(!html.contains("alert") && !html.contains("a.example") && html.contains("The end."), "{html}");
        assert_eq!(Vec::from_iter(left_out), ["iframe", "script"]);
    }
}
