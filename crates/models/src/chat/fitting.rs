//! Fitting a prompt to a context, by shortening only what its node allows.

use crate::{
    exchange::request::Request,
    prompts::{Part, Text},
};

/// Shortens `request` as little as lets it have at most `room` tokens, or else as far as is allowed, and says what was left out.
/// `texts` are what its messages were made from, by their place.
pub(super) fn shorten(request: &mut Request, texts: &[(usize, Text)], room: u32) -> Vec<String> {
    if request.estimated_tokens() <= room {
        return Vec::new();
    }
    let parts = texts.iter().flat_map(|(place, text)| text.parts().into_iter().map(|part| (*place, part)));
    let parts: Vec<(usize, Part)> = parts.collect();
    let mut fits = |kept: &[usize]| {
        for (place, text) in texts.iter().filter(|(place, _)| parts.iter().any(|(of, _)| of == place)) {
            let own = parts.iter().zip(kept).filter(|((of, _), _)| of == place);
            request.messages[*place].content = text.keeping(own.map(|((_, part), kept)| (part, *kept)));
        }
        request.estimated_tokens() <= room
    };
    // From the least of each, the part that was named last grows back first.
    let mut kept = Vec::from_iter(parts.iter().map(|(_, part)| part.least));
    for (index, (_, part)) in parts.iter().enumerate().rev() {
        let (mut most, mut too_many) = (part.least, part.whole + 1);
        while most + 1 < too_many {
            kept[index] = most.midpoint(too_many);
            *(if fits(&kept) { &mut most } else { &mut too_many }) = kept[index];
        }
        kept[index] = most;
    }
    fits(&kept);
    let shortened = parts.iter().zip(kept).filter(|((_, part), kept)| *kept < part.whole);
    let describe = |((_, part), kept): (&(usize, Part), usize)| {
        format!("the last {} of the {} {} in `{}`", part.whole - kept, part.whole, part.unit, part.field)
    };
    shortened.map(describe).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::exchange::message::Message;

    #[test]
    fn only_what_is_allowed_goes_and_no_more_than_must() {
        let passages = Vec::from_iter((0..40).map(|number| format!("żółć 漢字 passage {number}. ").repeat(5)));
        let data = json!({ "passages": passages, "page": { "text": "word ".repeat(600) }, "question": "Why?" });
        let text = Text::json(&data).may_shorten("passages").may_shorten("page.text");
        let whole = Request {
            messages: vec![Message::system("Be brief."), Message::user(&text.content)],
            ..Request::default()
        };
        for room in (420..whole.estimated_tokens() + 100).step_by(97) {
            let mut request = whole.clone();
            let left_out = shorten(&mut request, &[(1, text.clone())], room);
            let sent: Value = serde_json::from_str(request.messages[1].text()).unwrap();
            let kept = sent["passages"].as_array().unwrap();
            assert!(request.estimated_tokens() <= room && sent["question"] == "Why?", "{room}");
            assert_eq!((kept[..] == passages[..kept.len()], left_out.is_empty()), (true, sent == data));
            assert!(sent["page"] == data["page"] || kept.len() == 1, "the passages go first");
            assert!(sent == data || request.estimated_tokens() + 120 > room, "{room}");
        }
    }
}
