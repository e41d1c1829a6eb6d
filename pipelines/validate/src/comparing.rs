//! Knowing an issue again on a later check: which are new, which are mended, and which a reviewer has dismissed.

use std::collections::HashSet;

use tidegate_pipelines::text::{quotable, sha256};

use crate::{
    contract::Changes,
    finding::{Checker, Code, Finding, Issue},
    history::{Dismissals, EarlierCheck, Issues},
    locating::{Sentence, sentences_around},
    profile::Profile,
};

/// The id that `issue` has if it is about sentences, and those are on the page.
///
/// A model quotes more or less of a sentence each time, and a dismissal must not outlive a change to any part of it.
fn id_in_the_text(issue: &Issue, seen: &[Sentence]) -> Option<String> {
    let (quote, place) = issue.quote.as_ref().zip(issue.place.as_deref())?;
    // A dose that names no drug is of the drug in its heading.
    let place = if issue.code == Code::DangerousDose { place } else { "" };
    Some(id(issue.code, &format!("{place}\n{}", sentences_around(seen, quote)?)))
}

fn id(code: Code, text: &str) -> String {
    sha256(&format!("{code}\n{text}"))[..10].to_owned()
}

pub(crate) fn identify(findings: &mut [Finding], seen: &[Sentence]) {
    for issue in findings.iter_mut().flat_map(|finding| &mut finding.issues) {
        // The grade moves with every edit, and is still the same fault.
        let about = issue.quote.as_ref().or(Some(&issue.message)).filter(|_| issue.code != Code::ReadingGrade);
        let otherwise = || id(issue.code, &quotable(about.map_or("", String::as_str)));
        issue.id = id_in_the_text(issue, seen).unwrap_or_else(otherwise);
    }
}

/// Sets apart the issues that are dismissed, brings back those that no longer are, and scores what counts.
pub(crate) fn apply(dismissals: &Dismissals, findings: &mut [Finding], profile: &Profile) {
    for finding in findings {
        let mut all = std::mem::take(&mut finding.issues);
        all.append(&mut finding.dismissed);
        all.iter_mut().for_each(|issue| issue.dismissal = dismissals.get(&issue.id).cloned());
        (finding.issues, finding.dismissed) = all.into_iter().partition(|issue| issue.dismissal.is_none());
        finding.score_by(profile);
    }
}

/// Marks what is new in `findings`. Returns what has changed, and the issues to compare the next check with.
pub(crate) fn compare(
    earlier: Option<EarlierCheck>,
    findings: &mut [Finding],
    seen: &[Sentence],
) -> (Option<Changes>, Issues) {
    let own = |finding: &Finding| {
        Vec::from_iter(finding.issues.iter().chain(&finding.dismissed).map(|issue| (finding.agent, issue.clone())))
    };
    let mut to_keep = Vec::from_iter(findings.iter().flat_map(own));
    let Some(EarlierCheck { run_id, checked_at, issues: before }) = earlier else { return (None, to_keep) };
    let ids = |issues: &Issues| HashSet::<String>::from_iter(issues.iter().map(|(_, issue)| issue.id.clone()));
    let (then, now) = (ids(&before), ids(&to_keep));
    let mut changes = Changes { run_id, checked_at, new: 0, mended: Vec::new(), not_raised_again: Vec::new() };
    for issue in findings.iter_mut().flat_map(|finding| &mut finding.issues) {
        issue.new = !then.contains(&issue.id);
        changes.new += usize::from(issue.new);
    }
    for (checker, issue) in before.into_iter().filter(|(_, issue)| !now.contains(&issue.id)) {
        if is_mended(checker, &issue, findings, seen) {
            changes.mended.push(issue);
            continue;
        }
        // Nothing could ever show that an unlocated one is mended.
        to_keep.extend((!issue.unlocated).then(|| (checker, issue.clone())));
        changes.not_raised_again.extend(issue.dismissal.is_none().then_some(issue));
    }
    (Some(changes), to_keep)
}

/// A model that says nothing this time has mended nothing: the text must have changed, or a rule must have looked and found no fault.
fn is_mended(checker: Checker, issue: &Issue, findings: &[Finding], seen: &[Sentence]) -> bool {
    match issue.place {
        Some(_) => id_in_the_text(issue, seen).is_none_or(|id| id != issue.id),
        None => {
            let has_looked =
                |finding: &Finding| finding.agent == checker && !finding.unlisted.contains_key(&issue.code);
            !issue.from_model && findings.iter().any(has_looked)
        }
    }
}
