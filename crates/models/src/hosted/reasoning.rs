//! Telling an answer from the reasoning that a server leaves inside its text.

use crate::exchange::message::Message;

/// What opens a model's reasoning, and what closes it.
const PAIRS: [(&str, &str); 9] = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<seed:think>", "</seed:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    // The same, from a server that drops special tokens.
    ("<|channel|>commentary<|message|>", "assistantfinal"),
];
/// Prompts also ask for these, and then the node wants them.
const ORDINARY_PAIRS: [(&str, &str); 3] =
    [("<thinking>", "</thinking>"), ("<thought>", "</thought>"), ("<reasoning>", "</reasoning>")];
/// Two marks in mid-line with no more bytes between them are being talked about.
const LONGEST_MENTION: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Opening,
    Closing,
    Key,
}

pub(super) struct Marks<'a>(Vec<(&'a str, Mark)>);

/// The text up to the next mark, and what stands there.
pub(super) enum Next<'t> {
    Mark {
        before: &'t str,
        mark: Mark,
        spelt: &'t str,
    },
    /// No mark. If more is to come, one may yet begin after `certain`.
    Nothing {
        certain: &'t str,
    },
}

/// An answer without its reasoning.
pub(super) struct Parted {
    pub answer: String,
    /// Whether the reasoning had only its closing mark, as when the server's template puts the opening one in the prompt.
    pub began_unmarked: bool,
}

impl<'a> Marks<'a> {
    pub fn for_answer_to(messages: &[Message]) -> Self {
        let is_asked_for = |opening: &str| messages.iter().any(|message| message.text().contains(opening));
        let pairs = PAIRS.into_iter().chain(ORDINARY_PAIRS.into_iter().filter(|(opening, _)| !is_asked_for(opening)));
        Self(pairs.flat_map(|(opening, closing)| [(opening, Mark::Opening), (closing, Mark::Closing)]).collect())
    }

    pub fn with_key(&self, key: Option<&'a str>) -> Self {
        Self(self.0.iter().copied().chain(key.map(|key| (key, Mark::Key))).collect())
    }

    pub fn next<'t>(&self, text: &'t str) -> Next<'t> {
        let mut certain = text;
        for (at, _) in text.char_indices() {
            let rest = &text[at..];
            for (spelt, mark) in self.0.iter().filter(|(spelt, _)| spelt.as_bytes()[0] == rest.as_bytes()[0]) {
                if rest.starts_with(spelt) {
                    return Next::Mark { before: &text[..at], mark: *mark, spelt: &rest[..spelt.len()] };
                } else if at < certain.len() && spelt.starts_with(rest) {
                    certain = &text[..at];
                }
            }
        }
        Next::Nothing { certain }
    }

    /// An article may well be about these marks, so one that stands in code or within a sentence is left as text.
    pub fn part(&self, text: &str) -> Parted {
        if text.trim_start().starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
            return Parted { answer: text.trim().to_owned(), began_unmarked: false };
        }
        let (mut answer, mut began_unmarked, mut at) = (Answer::default(), false, 0);
        // Where the open reasoning began, and where its words did.
        let mut open: Option<(usize, usize)> = None;
        while let Next::Mark { before, mark, spelt } = self.next(&text[at..]) {
            let start = at + before.len();
            at = start + spelt.len();
            if open.is_none() {
                answer.push(before);
            }
            match (open, mark) {
                (Some((opening, words)), Mark::Closing) => {
                    if answer.is_in_mid_line && start - words <= LONGEST_MENTION {
                        answer.push(&text[opening..at]);
                    }
                    open = None;
                }
                (Some(_), _) => {}
                (None, Mark::Opening) if !answer.is_in_span && !answer.is_in_fence => open = Some((start, at)),
                (None, Mark::Closing) if !answer.mentions(&text[at..]) => {
                    (answer, began_unmarked) = (Answer::default(), true)
                }
                (None, _) => {
                    answer.has_quoted_an_opening |= mark == Mark::Opening;
                    answer.push(spelt);
                }
            }
        }
        match open {
            None => answer.push(&text[at..]),
            Some((opening, _)) if answer.is_in_mid_line => answer.push(&text[opening..]),
            Some(_) => {}
        }
        Parted { answer: answer.text.trim().to_owned(), began_unmarked }
    }
}

/// Text, and where its end stands in Markdown.
#[derive(Default)]
struct Answer {
    text: String,
    is_in_mid_line: bool,
    is_in_span: bool,
    is_in_fence: bool,
    has_quoted_an_opening: bool,
}

impl Answer {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        for line in text.split_inclusive('\n') {
            self.is_in_fence ^= !self.is_in_mid_line && line.trim_start().starts_with("```");
            self.is_in_mid_line = !line.ends_with('\n') && (self.is_in_mid_line || !line.trim().is_empty());
            self.is_in_span = self.is_in_mid_line && self.is_in_span ^ (line.matches('`').count() % 2 == 1);
        }
    }

    /// Whether a closing mark here, with `after` behind it, is being talked about.
    fn mentions(&self, after: &str) -> bool {
        let mut following = after.chars();
        let goes_on = match following.next() {
            Some(' ') => following.next().is_some_and(char::is_lowercase),
            next => next.is_some_and(|next| ".,;:)\"'”".contains(next)),
        };
        let is_quoted = self.is_in_span && after.lines().next().is_some_and(|line| line.contains('`'));
        is_quoted
            || self.is_in_fence && (self.has_quoted_an_opening || self.text.ends_with(['"', '\'']))
            || goes_on && self.text.ends_with([' ', '"', '\'', '“', '('])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(text: &str) -> String {
        Marks::for_answer_to(&[]).part(text).answer
    }

    #[test]
    fn reasoning_goes_however_it_is_marked() {
        for text in [
            "<think>Hm.</think>\n\nParis.",
            "\n <think>\n\n</think>Paris.",
            "The user asks `where.\n```\nHm.\n</think>\n\nParis.",
            "They said \"France\"</think>Paris.",
            "<think>I end with </think> soon. Really.\n</think>\nParis.",
            "[THINK]Hm.[/THINK]Paris.",
            "◁think▷Hm.◁/think▷Paris.",
            "<thought>Hm.</thought>Paris.",
            "<reasoning>Hm.</reasoning>Paris.",
            "<|channel>thought\nHm.<channel|>Paris.",
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Paris.",
            "analysisThe user asks.assistantfinalParis.",
            "Paris.\n<think>Was that right? And so on, never closed",
            "Par<think>I should finish this word, surely.</think>is.",
        ] {
            assert_eq!(answer(text), "Paris.", "{text}");
        }
        assert_eq!(answer("<think>Never closed"), "");
    }

    #[test]
    fn a_text_about_the_marks_stays_whole() {
        for text in [
            "Strip all up to `</think>` first.",
            "It writes `<think>` and later `</think>`.",
            "It reasons between <think> and </think> tags.",
            "It opens with a <think> tag, as the whole of this long sentence says.",
            "Look for the </think> tag, or \"</think>\".",
            "Output:\n\n```\n<think>\nHm.\n</think>\n```\n\nSo it goes.",
            "In Python:\n\n```python\ntext.split(\"</think>\")\n```",
            r#"{"title": "All after </think> Is shown"}"#,
        ] {
            assert_eq!(answer(text), text);
        }
        let asked = [Message::user("Explain in <reasoning> tags.")];
        assert_eq!(Marks::for_answer_to(&asked).part("<reasoning>A</reasoning>B").answer, "<reasoning>A</reasoning>B");
    }
}
