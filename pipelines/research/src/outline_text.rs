//! The outline as Markdown that a reviewer edits.

use tidegate_pipelines::{
    markdown::{Kind, blocks, escape, with_unix_line_ends},
    text::{is_same_heading, one_line},
};

use crate::section::{LONGEST_LINE, MOST_SECTIONS, PARTS, Part, Plan};

const FORM: &str = "give `##` headings for chapters and `###` for their sections";

pub(crate) fn write<'a>(plans: impl Iterator<Item = &'a Plan>) -> String {
    let (mut text, mut chapter) = (String::new(), "");
    for plan in plans {
        if std::mem::replace(&mut chapter, plan.chapter()) != chapter {
            text += &format!("## {}\n\n", escape(chapter));
        }
        text += &format!("### {}\n\n{}\n\n", escape(&plan.title), escape(&plan.evidence));
    }
    text.trim_end().to_owned() + "\n"
}

/// A heading's level and words, and the text under it.
type Heading = (u8, String, Vec<String>);

fn headings(text: &str) -> Result<Vec<Heading>, String> {
    let mut headings: Vec<Heading> = Vec::new();
    for block in blocks(&with_unix_line_ends(text.trim_start_matches('\u{feff}'))) {
        let line = block.lines.start + 1;
        match (&block.kind, headings.last_mut()) {
            (Kind::Heading { .. }, _) if block.text.trim().is_empty() => {
                return Err(format!("has an empty heading on line {line}; name it, or take it out"));
            }
            (Kind::Heading { level, .. }, _) => headings.push((*level, one_line(&block.text), Vec::new())),
            (Kind::Paragraph | Kind::Item, Some((.., under))) => under.push(one_line(&block.text)),
            _ => {
                return Err(format!(
                    "has something on line {line} that is neither a heading nor plain text under one; {FORM}"
                ));
            }
        }
    }
    // The report's own title is the question.
    if matches!(&headings[..], [(1, _, under), (2, ..), ..] if under.is_empty()) {
        headings.remove(0);
    }
    Ok(headings)
}

/// A chapter with text of its own, or with no sections, is a section too. A section keeps the part that it had in `before`.
pub(crate) fn read(text: &str, before: &[Plan]) -> Result<Vec<Plan>, String> {
    let headings = headings(text)?;
    let (mut plans, mut chapter): (_, Option<&Heading>) = (Vec::new(), None);
    for (place, heading @ (level, title, under)) in headings.iter().enumerate() {
        let (_, name, _) = *chapter.insert(chapter.filter(|(outer, ..)| outer < level).unwrap_or(heading));
        let has_sections = headings.get(place + 1).is_some_and(|(next, ..)| next > level);
        if std::ptr::eq(name, title) && has_sections && under.is_empty() {
            continue;
        }
        let evidence = if under.is_empty() { title.clone() } else { under.join(" ") };
        if title.len().max(evidence.len()) > 2 * LONGEST_LINE {
            return Err(format!("says too much in or under {title:?}; keep to a sentence or two"));
        }
        let kept = before.iter().find(|plan| is_same_heading(&plan.title, title)).map(|plan| plan.part);
        let usual = PARTS.iter().find(|(_, chapter, ..)| is_same_heading(chapter, name)).map(|(part, ..)| *part);
        let part = kept.or(usual).unwrap_or(Part::EmpiricalFindings);
        plans.push(Plan { part, title: title.clone(), evidence, chapter: Some(name.clone()) });
    }
    match plans.len() {
        0 => Err(format!("has no section; {FORM}")),
        count if count > 2 * MOST_SECTIONS => Err(format!("has {count} sections; keep at most {}", 2 * MOST_SECTIONS)),
        _ => Ok(plans),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(plans: &[Plan]) -> Vec<String> {
        plans.iter().map(|plan| format!("{} / {} / {}", plan.chapter(), plan.title, plan.evidence)).collect()
    }

    #[test]
    fn an_outline_is_read_as_it_was_written_and_as_people_type_one() {
        let plan =
            Plan { part: Part::Challenges, title: "C# & *costs*".into(), evidence: "# 1. <b>".into(), chapter: None };
        let again = read(&write([&plan].into_iter()), std::slice::from_ref(&plan)).unwrap();
        assert_eq!((lines(&again), again[0].part), (lines(&[plan]), Part::Challenges));

        let typed =
            "\u{feff}# Naps\r\n## Findings\r\n### Recall\r\n- word pairs\r\n- faces\r\n#### Children\r\n## Costs\r\n";
        let expected =
            ["Findings / Recall / word pairs faces", "Findings / Children / Children", "Costs / Costs / Costs"];
        assert_eq!(lines(&read(typed, &[]).unwrap()), expected);
        for (text, fault) in [("Findings\n\n## Costs", "line 1"), (" ", "no section"), ("## A\n###\n", "empty heading")]
        {
            assert!(read(text, &[]).unwrap_err().contains(fault), "{text}");
        }
    }
}
