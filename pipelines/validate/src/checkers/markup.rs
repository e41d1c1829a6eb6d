//! `metadata` and `empty_tag`, which are code alone.

use crate::{
    finding::{Code, Issue},
    page::{EmptyTag, types_of},
    profile::Profile,
    state::State,
};

pub(super) fn metadata(State { page, particulars, .. }: &State, profile: &Profile) -> Vec<Issue> {
    let (mut issues, (shortest, longest)) = (Vec::new(), profile.description_length);
    let describe = format!("Write a meta description of {shortest} to {longest} characters.");
    match page.meta_description.as_ref().map(|text| (text, text.chars().count())) {
        None => issues.push(Issue::new(Code::MissingDescription, "There is no meta description.", describe)),
        Some((_, length)) if (shortest..=longest).contains(&length) => {}
        Some((text, length)) => issues.push(
            Issue::new(Code::DescriptionLength, format!("The meta description has {length} characters."), describe)
                .quoting(text),
        ),
    }
    if page.canonical_url.is_none() {
        issues.push(Issue::new(
            Code::MissingCanonical,
            "There is no canonical URL.",
            "Add a link with rel=\"canonical\".",
        ));
    }
    for (fault, start) in &particulars.broken_json_ld {
        issues.push(
            Issue::new(Code::BrokenJsonLd, format!("A block of JSON-LD cannot be read: {fault}."), "Mend the JSON-LD.")
                .quoting(start),
        );
    }
    let types = Vec::from_iter(page.json_ld.iter().flat_map(types_of));
    let add_type = format!("Add JSON-LD with one of these types: {}.", profile.json_ld_types.join(", "));
    if page.json_ld.is_empty() && particulars.broken_json_ld.is_empty() {
        issues.push(Issue::new(Code::MissingJsonLd, "There is no JSON-LD.", add_type));
    } else if !page.json_ld.is_empty() && !profile.json_ld_types.iter().any(|wanted| types.contains(&wanted.as_str())) {
        issues.push(Issue::new(
            Code::JsonLdType,
            format!("The JSON-LD has only these types: {}.", types.join(", ")),
            add_type,
        ));
    }
    for tag in profile.open_graph.iter().filter(|tag| !page.open_graph.contains_key(*tag)) {
        issues.push(Issue::new(
            Code::MissingOpenGraph,
            format!("There is no {tag} tag."),
            "Add the missing Open Graph tags.",
        ));
    }
    issues
}

pub(super) fn empty_tags(state: &State) -> Vec<Issue> {
    let issue = |EmptyTag { name, line, markup }: &EmptyTag| {
        let code = match name.as_str() {
            "title" => Code::EmptyTitle,
            "p" | "a" | "li" => Code::EmptyElement,
            _ => Code::EmptyHeading,
        };
        Issue {
            line: Some(*line),
            ..Issue::new(code, format!("An empty <{name}> on line {line}."), "Fill or remove the empty elements.")
                .quoting(markup)
        }
    };
    state.particulars.empty_tags.iter().map(issue).collect()
}
