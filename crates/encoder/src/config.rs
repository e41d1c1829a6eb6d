//! A model's `config.json`.

use serde::Deserialize;

use crate::Result;

/// What is read of a model's `config.json`.
#[derive(Debug, Clone, Deserialize)]
pub struct Config {
    model_type: String,
    pub(crate) vocab_size: usize,
    pub(crate) hidden_size: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) type_vocab_size: usize,
    pub(crate) layer_norm_eps: f32,
    hidden_act: String,
    position_embedding_type: Option<String>,
    #[serde(default = "yes")]
    pub(crate) position_biased_input: bool,
    #[serde(flatten)]
    pub(crate) relative: Relative,
}

/// DeBERTa's settings for attention between positions.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Relative {
    pub position_buckets: i64,
    pub max_relative_positions: i64,
    relative_attention: bool,
    share_att_key: bool,
    norm_rel_ebd: String,
    pos_att_type: Option<Kinds>,
    conv_kernel_size: usize,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
enum Kinds {
    Listed(Vec<String>),
    Joined(String),
}

fn yes() -> bool {
    true
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Family {
    Bert,
    Deberta,
}

impl Family {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Bert => "bert",
            Self::Deberta => "deberta",
        }
    }

    pub fn projections(self) -> [&'static str; 3] {
        match self {
            Self::Bert => ["query", "key", "value"],
            Self::Deberta => ["query_proj", "key_proj", "value_proj"],
        }
    }
}

impl Config {
    /// The most tokens that a text may have.
    pub fn most_tokens(&self) -> usize {
        self.max_position_embeddings
    }

    pub(crate) fn family(&self) -> Result<Family> {
        match self.model_type.as_str() {
            "bert" if self.position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute") => Ok(Family::Bert),
            "deberta-v2" if self.relative.is_version_3() => Ok(Family::Deberta),
            other => {
                Err(format!("it is of the type `{other}`, and only BERT and DeBERTa-v3 can be used; name another")
                    .into())
            }
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.hidden_act != "gelu" {
            return Err(
                format!("its activation is `{}`, and only `gelu` can be used; name another", self.hidden_act).into()
            );
        }
        let sizes = [self.hidden_size, self.intermediate_size, self.num_attention_heads];
        if sizes.contains(&0) || !self.hidden_size.is_multiple_of(self.num_attention_heads) {
            return Err("the sizes in its config.json do not fit together; download it again".into());
        }
        Ok(())
    }
}

impl Relative {
    fn is_version_3(&self) -> bool {
        let kinds = match &self.pos_att_type {
            Some(Kinds::Listed(kinds)) => kinds.concat(),
            Some(Kinds::Joined(kinds)) => kinds.clone(),
            None => String::new(),
        };
        self.relative_attention
            && self.share_att_key
            && self.position_buckets >= 4
            && self.norm_rel_ebd == "layer_norm"
            && self.conv_kernel_size == 0
            && kinds.contains("c2p")
            && kinds.contains("p2c")
    }
}
