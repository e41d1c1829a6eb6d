//! Sizes in tokens, without the provider's tokenizer; and fitting a prompt to a context.

use super::Request;

const CUT: &str = "\n[…]\n";
/// What a chat template adds around each message, and around the whole.
const TOKENS_PER_MESSAGE: usize = 16;
const TOKENS_PER_REQUEST: usize = 64;

/// In thirds of a token. Prose takes about one token for four letters, and anything else far more.
fn weight(letter: char) -> usize {
    match letter {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ => 3 * letter.len_utf8().div_ceil(2),
    }
}

/// A guess that errs on the high side for ordinary text.
pub(super) fn estimate(text: &str) -> usize {
    text.chars().map(weight).sum::<usize>().div_ceil(3)
}

impl Request {
    pub(super) fn estimated_tokens(&self) -> u32 {
        self.size(estimate)
    }

    /// No token is shorter than a byte.
    pub(super) fn most_tokens(&self) -> u32 {
        self.size(str::len)
    }

    fn size(&self, measure: fn(&str) -> usize) -> u32 {
        let messages: usize = self.messages.iter().map(|message| measure(&message.content) + TOKENS_PER_MESSAGE).sum();
        let schema = self.schema.as_ref().map_or(0, |schema| measure(&schema.to_string()));
        u32::try_from(TOKENS_PER_REQUEST + messages + schema).unwrap_or(u32::MAX)
    }

    /// Takes the middle out of the longest messages until the request has at most `room` tokens, since
    /// instructions come first or last. Returns how many characters went, or `None` if it cannot fit.
    pub(super) fn fit(&mut self, room: u32) -> Option<usize> {
        let excess = self.estimated_tokens().saturating_sub(room) as usize;
        let sizes: Vec<usize> = self.messages.iter().map(|message| estimate(&message.content)).collect();
        let saved = |level: usize| sizes.iter().map(|size| size.saturating_sub(level)).sum::<usize>();
        // The highest level to which cutting every longer message is enough.
        let (mut level, mut too_high) = (0, sizes.iter().max()? + 1);
        while level + 1 < too_high {
            let middle = level.midpoint(too_high);
            *(if saved(middle) >= excess { &mut level } else { &mut too_high }) = middle;
        }
        let mut removed = 0;
        for (message, _) in self.messages.iter_mut().zip(&sizes).filter(|(_, size)| **size > level) {
            let half = level.checked_sub(estimate(CUT)).filter(|kept| *kept >= TOKENS_PER_MESSAGE)? * 3 / 2;
            let bytes_within = |letters: &mut dyn Iterator<Item = char>| -> usize {
                let mut used = 0;
                letters
                    .take_while(|letter| {
                        used += weight(*letter);
                        used <= half
                    })
                    .map(char::len_utf8)
                    .sum()
            };
            let text = &mut message.content;
            let middle = bytes_within(&mut text.chars())..text.len() - bytes_within(&mut text.chars().rev());
            removed += text[middle.clone()].chars().count();
            text.replace_range(middle, CUT);
        }
        Some(removed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chat::Message;

    #[test]
    fn only_the_middle_of_what_is_long_goes_and_the_rest_always_fits() {
        let long = format!("Read this: {} Now answer.", "żółć 漢字 word 123 ".repeat(500));
        let messages =
            [("system", "Be brief."), ("user", &long)].map(|(role, text)| Message { role, content: text.to_owned() });
        let whole = Request { messages: messages.to_vec(), ..Request::default() };
        for room in (150..7000).step_by(37) {
            let mut request = whole.clone();
            let removed = request.fit(room).unwrap();
            assert!(
                request.estimated_tokens() <= room && (removed == 0) == (whole.estimated_tokens() <= room),
                "{room}"
            );
            let text = &request.messages[1].content;
            assert!(
                request.messages[0].content == "Be brief."
                    && text.starts_with("Read this:")
                    && text.ends_with("Now answer.")
            );
        }
        assert_eq!(whole.clone().fit(100), None);
    }
}
