//! A result on its way.

use tidegate_engine::{
    outbox::{Outbox, Place},
    runs::{Artifact, Run},
};

pub(super) struct Parcel<'a> {
    pub run: &'a Run,
    /// On one line.
    pub title: String,
    /// Letters, digits and hyphens.
    pub slug: String,
    pub artifacts: Vec<Artifact>,
    pub place: Place,
    pub outbox: &'a Outbox,
}

impl Parcel<'_> {
    /// Records what the destination knows it by. Returns false if another result has that name.
    pub async fn name(&self, name: &str) -> Result<bool, String> {
        self.outbox.name_place(&self.place, name).await.map_err(|error| error.to_string())
    }
}
