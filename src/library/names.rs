//! How collections and their files are named.

use tidegate_engine::{Error, closest, sqlx::PgPool};
use tidegate_models::Collection;
use tidegate_pipelines::Failure;
use tidegate_sources::as_url;

pub fn check_name(name: &str) -> Result<(), Failure> {
    if !(1..=100).contains(&name.len())
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    {
        return Err(Failure::bad_input(format!(
            "{name:?} cannot name a collection, which takes letters, digits, `_` and `-`; \
             the name comes first, as in `tidegate import style posts/`"
        )));
    }
    Ok(())
}

/// Refuses a name that looks like a slip for one of `known`, whose pipeline would never see what is put there.
pub fn refuse_slip(name: &str, known: impl Iterator<Item = &'static str>) -> Result<(), Failure> {
    match closest(&name.to_lowercase(), known).filter(|near| *near != name && near.len().abs_diff(name.len()) <= 1) {
        Some(near) => Err(Failure::bad_input(format!(
            "no pipeline reads a collection `{name}`; did you mean `{near}`? For one of your own, add `--own`"
        ))),
        None => Ok(()),
    }
}

/// A file's name without its folder. An address has none, since an upload is never the same as one.
pub fn base_name(file: &str) -> Option<&str> {
    file.rsplit('/').next().filter(|_| as_url(file).is_none())
}

pub async fn file_names(collection: &Collection, pool: &PgPool) -> Result<Vec<String>, tidegate_models::Error> {
    Ok(collection.files(pool).await?.into_iter().map(|stored| stored.file).collect())
}

/// Those of `stored` that `name` means: by all of it, or else the one imported file that it is the end of the path of.
/// With an upload of that name too, both.
pub fn files_called(stored: &[String], name: &str) -> Result<Vec<String>, Error> {
    let ending = format!("/{name}");
    let mut found =
        Vec::from_iter(stored.iter().filter(|file| base_name(file).is_some() && file.ends_with(&ending)).cloned());
    let exact = stored.iter().find(|file| *file == name).cloned();
    match (found.len(), exact) {
        (2.., Some(exact)) => return Ok(vec![exact]),
        (2.., None) => {
            return Err(Error::Conflict(format!(
                "{name} could be {}; import or remove it by its whole path, or rename the file",
                found[..found.len().min(5)].join(" or ")
            )));
        }
        (_, exact) => found.extend(exact),
    }
    Ok(found)
}
