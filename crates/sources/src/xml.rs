//! A tree of an XML file, for the formats that are read by their elements' local names.

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

/// What walks the tree recurses, and a node takes many times the bytes of its tag.
const DEEPEST: usize = 256;
const MOST_NODES: usize = 3_000_000;

/// An element, or a run of text, which has no name.
#[derive(Debug, Default)]
pub(crate) struct Node {
    pub prefix: String,
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
    pub content: String,
}

impl Node {
    /// The root element of `source`.
    pub fn parse(source: &str) -> Result<Self, String> {
        let (mut reader, mut open) = (Reader::from_str(source), vec![Self::default()]);
        let text = |content: &str| Self { content: content.to_owned(), ..Self::default() };
        for _ in 0..MOST_NODES {
            let node = match reader.read_event().map_err(|fault| fault.to_string())? {
                Event::Start(_) if open.len() > DEEPEST => return Err("it nests too deep".to_owned()),
                Event::Start(tag) => {
                    open.push(Self::of(&tag));
                    continue;
                }
                Event::End(_) => open.pop().unwrap_or_default(),
                Event::Empty(tag) => Self::of(&tag),
                Event::Text(content) => text(&content),
                Event::CData(content) => text(&content),
                Event::GeneralRef(name) => text(&unescaped(&format!("&{};", &*name))),
                Event::Eof => break,
                _ => continue,
            };
            match &mut open[..] {
                [_] if !node.name.is_empty() => return Ok(node),
                [.., parent] => parent.children.push(node),
                [] => break,
            }
        }
        Err("it breaks off, or has millions of elements".to_owned())
    }

    fn of(tag: &BytesStart) -> Self {
        let attributes = Vec::from_iter(
            tag.attributes()
                .with_checks(false)
                .map_while(Result::ok)
                .map(|attribute| (attribute.key.local_name().as_ref().to_owned(), unescaped(&attribute.value))),
        );
        let prefix = tag.name().prefix().map(|prefix| prefix.as_ref().to_owned()).unwrap_or_default();
        Self { prefix, name: tag.local_name().as_ref().to_owned(), attributes, ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first element down `path`, whose names have `/` between them.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |node, name| node.children.iter().find(|child| child.name == name))
    }

    /// All the text under it.
    pub fn text(&self) -> String {
        self.children.iter().fold(self.content.clone(), |text, child| text + &child.text())
    }
}

/// `text` with its entities resolved, or as it is if one is unknown.
pub(crate) fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.to_owned(), String::from)
}
