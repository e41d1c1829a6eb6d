//! Where a result's files go, in a folder or a repository.

use tidegate_engine::Error;

use super::parcel::Parcel;
use crate::DeliverConfig;

const ARTIFACT: &str = "{artifact}";

/// A template of each file's path.
pub(super) struct Layout(String);

/// A path and its content.
pub(super) type File<'a> = (String, &'a [u8]);

impl Layout {
    pub fn new(config: &DeliverConfig) -> Result<Self, Error> {
        let path = config.path.as_deref().unwrap_or("{slug}/{artifact}");
        let plain = ["{slug}", "{date}", "{workflow}", ARTIFACT]
            .iter()
            .fold(path.to_owned(), |path, name| path.replace(name, "x"));
        let fault = if plain.contains(['{', '}']) {
            "may name only {slug}, {date}, {workflow} and {artifact}"
        } else if plain.split('/').any(|part| ["", ".", "..", ".git"].contains(&part))
            || plain.contains(char::is_control)
        {
            "must stay within the destination; give a path like posts/{slug}/{artifact}"
        } else if !path.contains("{slug}") {
            "would be the same for every run; put {slug} in it"
        } else if !path.contains(ARTIFACT) && config.artifacts.len() != 1 {
            "would be the same for every artifact; put {artifact} in it, or name just one in `artifacts`"
        } else {
            return Ok(Self(path.to_owned()));
        };
        Err(Error::invalid("path", fault))
    }

    /// The files of `parcel`. A new result takes a place where nothing `exists` yet, and that is recorded before anything is written.
    pub async fn files<'a, F>(
        &self,
        parcel: &'a Parcel<'_>,
        exists: impl Fn(String) -> F,
    ) -> Result<Vec<File<'a>>, String>
    where
        F: Future<Output = Result<bool, String>>,
    {
        let at = |name: &str| {
            Vec::from_iter(
                parcel.artifacts.iter().map(|artifact| (name.replace(ARTIFACT, &artifact.name), &artifact.content[..])),
            )
        };
        if let Some(name) = &parcel.place.name {
            return Ok(at(name));
        }
        let (slug, id) = (&parcel.slug, parcel.place.origin);
        let date = parcel.run.finished_at.unwrap_or_default().date_naive().to_string();
        for slug in [slug.clone(), format!("{slug}-{}", id.short()), format!("{slug}-{id}")] {
            let name =
                self.0.replace("{slug}", &slug).replace("{date}", &date).replace("{workflow}", &parcel.run.workflow);
            let mut is_free = true;
            for (path, _) in at(&name) {
                is_free = is_free && !exists(path).await?;
            }
            if is_free && parcel.name(&name).await? {
                return Ok(at(&name));
            }
        }
        Err(format!("other files have its path, even with {id} in it; move those away"))
    }
}
