//! Identifiers. All are UUIDv7, so they sort by creation time.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::model::error::Error;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $noun:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, schemars::JsonSchema, tidegate_derive::Column)]
        #[schemars(inline)]
        #[serde(transparent)]
        pub struct $name(Uuid);

        impl $name {
            pub(crate) fn generate() -> Self {
                Self(Uuid::now_v7())
            }

            /// Its 16 bytes.
            pub fn as_bytes(&self) -> &[u8; 16] {
                self.0.as_bytes()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                text.trim().parse().map(Self).map_err(|_| {
                    Error::invalid("id", format!("{text:?} is not a {0} id; give the {0}'s whole UUID", $noun))
                })
            }
        }
    };
}

id!(
    /// Names a run.
    RunId, "run"
);
id!(
    /// Names one visit to a gate. A run that comes back to the same gate gets a new id.
    GateId, "gate"
);
id!(
    /// Names an API key. It is not the key's secret.
    KeyId, "key"
);
id!(
    /// Names a worker for as long as it keeps its lease.
    WorkerId, "worker"
);

impl RunId {
    /// Its last eight characters, which are random, and by which a search finds the run.
    pub fn short(&self) -> String {
        hex::encode(&self.as_bytes()[12..])
    }
}
