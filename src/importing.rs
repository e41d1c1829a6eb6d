//! Reading files for a collection, as `import` and an upload both do.

use tidegate_engine::closest;
use tidegate_pipelines::{
    Fetcher,
    author::{self, DateOrder, SOURCES, STYLE, TOPICS},
    digest::NEWS,
    documents::{self, Found, Purpose},
    study::BIBLE,
    validate::{MEDICAL, read_knowledge_base},
};

use crate::{commands::read_text, failure::Failure};

pub const BUILT_IN: [&str; 6] = [STYLE, TOPICS, SOURCES, NEWS, BIBLE, MEDICAL];

pub fn check_name(name: &str) -> Result<(), Failure> {
    if !(1..=100).contains(&name.len())
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    {
        return Err(Failure::bad_input(format!(
            "{name:?} cannot name a collection, which takes letters, digits, `_` and `-`; \
             the name comes first, as in `tidegate import style posts/`"
        )));
    }
    match closest(&name.to_lowercase(), BUILT_IN).filter(|near| *near != name && near.len().abs_diff(name.len()) <= 1) {
        Some(near) => {
            Err(Failure::bad_input(format!("no pipeline reads a collection `{name}`; did you mean `{near}`?")))
        }
        None => Ok(()),
    }
}

/// `own` is for `style`, and `order` for `topics`.
pub async fn read(
    collection: &str,
    places: &[String],
    own: bool,
    order: Option<DateOrder>,
    fetcher: &Fetcher,
) -> Result<Found, Failure> {
    let mut all = Found::default();
    match collection {
        STYLE => all = documents::read(places, Purpose::Style { own }, fetcher).await?,
        TOPICS => {
            for place in places {
                all.append(author::read_catalogue(
                    &documents::Source::open(place, fetcher).await?,
                    order,
                    fetcher.max_bytes(),
                )?);
            }
        }
        MEDICAL if places.iter().any(|place| is_json(place)) => {
            for place in places {
                all.append(read_knowledge_base(place, &read_text(place.as_ref())?)?);
            }
        }
        _ => all = documents::read(places, Purpose::Reference, fetcher).await?,
    }
    Ok(all)
}

fn is_json(place: &str) -> bool {
    [".json", ".jsonl", ".ndjson"].iter().any(|ending| place.to_lowercase().ends_with(ending))
}
