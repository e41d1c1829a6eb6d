//! Text as Markdown that shows just that text. People read the source too, so only what would be markup is escaped.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Kind, blocks};
use crate::text::one_line;

/// A plain address, which is left to be a link to itself; or a mark that may be markup.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let address = r"(?<address>\bhttps?://[\w./%?=+:@#,;-]*[[:alnum:]/](?:[.,;:!?)]*(?: |$)))";
    Regex::new(&format!(r"{address}|&#?\w+;|[\\`*_\[\]<>~#]")).expect("the pattern is valid")
});
/// What would begin a list or a rule. Its last character is the one to escape.
static BLOCK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:(\d{1,9}[.)]|[-+])(?: |$)|(-)[- ]*$)").expect("the pattern is valid"));
static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<[^\s\d=]").expect("the pattern is valid"));
static MERE_BRACKETS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[^!])\[[^\[\]^!]{2,}\](?:[ .,;]|$)|[^!]\[\d\](?:[ .,;]|$)").expect("the pattern is valid")
});

/// `text` on one line, as Markdown that shows just that.
pub fn escape(text: &str) -> String {
    let text = one_line(text);
    // Brackets that do not pair up could pair with those of a link that the text is put in.
    let (has_tag, has_link) = (TAG.is_match(&text), MERE_BRACKETS.replace_all(&text, "").contains(['[', ']']));
    let mut escaped = MARK
        .replace_all(&text, |found: &Captures| {
            let mark = found.get_match();
            let (before, after) = (text[..mark.start()].chars().next_back(), text[mark.end()..].chars().next());
            let is_between = |is: fn(char) -> bool| before.is_some_and(is) && after.is_some_and(is);
            let is_markup = match mark.as_str() {
                _ if found.name("address").is_some() => false,
                "\\" => after.is_none_or(|next| next.is_ascii_punctuation()),
                "*" => !is_between(char::is_whitespace),
                "_" => !is_between(char::is_alphanumeric),
                "[" | "]" => has_link,
                "<" => has_tag,
                ">" => has_tag || before.is_none(),
                "~" => {
                    text.matches('~').count() > 1 && !before.is_none_or(|mark| " (".contains(mark))
                        || after == Some('~')
                }
                "#" => before.is_none_or(|mark| mark == ' ') && after.is_none_or(|mark| " #".contains(mark)),
                _ => true,
            };
            if is_markup { format!("\\{}", mark.as_str()) } else { mark.as_str().to_owned() }
        })
        .into_owned();
    if let Some(mark) = BLOCK.captures(&escaped).and_then(|found| Some(found.get(1).or(found.get(2))?.end())) {
        escaped.insert(mark - 1, '\\');
    }
    // The parser has the last word.
    let is_faithful = matches!(&blocks(&escaped)[..], [only] if only.kind == Kind::Paragraph && only.text == text);
    if is_faithful { escaped } else { comrak::escape_commonmark_inline(&text) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::markdown::link;

    #[test]
    fn only_markup_is_escaped() {
        for plain in [
            "Use snake_case (e.g. max_tokens) in C#, at ~$5 or ~40% less [1].",
            "It is #1: 3 * 4 > 11, p < 0.05, and R&D - see https://a.example/my_page_/x?a=1.",
            r"Open C:\Users, or write to news@example.com [sic].",
        ] {
            assert_eq!(escape(plain), plain);
        }
        for (text, expected) in [
            ("1. Call `run()`, e.g. *now*.", r"1\. Call \`run()\`, e.g. \*now\*."),
            ("# See <b> and [x](y).", r"\# See \<b\> and \[x\](y)."),
        ] {
            assert_eq!(escape(text), expected);
        }
    }

    proptest! {
        #[test]
        fn any_text_shows_as_itself_alone_and_in_a_link(text in r"a?([-\\`*_\[\]<>~#!()&;:.1 a]|amp|\]\(b\)){1,12}a") {
            let text = one_line(&text);
            prop_assert_eq!(&blocks(&escape(&text))[0].text, &text);
            let linked = &blocks(&link(&text, "https://good.example/"))[0];
            prop_assert_eq!((&linked.text, &linked.links[..]), (&text, &["https://good.example/".to_owned()][..]));
        }
    }
}
