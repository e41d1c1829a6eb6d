//! What a gate offers to choose among, and which of it a decision means.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::Error;

use crate::text::{fold, opening};

const NAMED_IN_A_REFUSAL: usize = 20;

/// An item of a list that a decision's `choose` hint names.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    /// What a decision calls it.
    pub id: String,
    /// What a person reads.
    pub title: String,
}

/// The ids of those of `offered` that `given` names, each by its id or its whole title. A refusal is about `field`.
pub fn chosen(field: &str, given: &[String], offered: &[Choice]) -> Result<Vec<String>, Error> {
    let mut ids = Vec::new();
    for (place, name) in given.iter().enumerate() {
        let by_title = || Vec::from_iter(offered.iter().filter(|choice| fold(&choice.title) == fold(name)));
        let meant = offered.iter().find(|choice| choice.id == name.trim()).map_or_else(by_title, |only| vec![only]);
        let fault = match &meant[..] {
            [only] => {
                ids.extend((!ids.contains(&only.id)).then(|| only.id.clone()));
                continue;
            }
            [] if offered.is_empty() => "this review offers nothing to choose there; leave it out".to_owned(),
            [] => format!("this review has no {name:?}; use one of: {}", listed(offered.iter())),
            several => format!("{name:?} is the title of several; use one of: {}", listed(several.iter().copied())),
        };
        return Err(Error::invalid(format!("{field}[{place}]"), fault));
    }
    Ok(ids)
}

fn listed<'a>(choices: impl ExactSizeIterator<Item = &'a Choice>) -> String {
    let more = if choices.len() > NAMED_IN_A_REFUSAL { ", …" } else { "" };
    let named =
        choices.take(NAMED_IN_A_REFUSAL).map(|choice| format!("{} ({})", choice.id, opening(&choice.title, 60)));
    Vec::from_iter(named).join(", ") + more
}
