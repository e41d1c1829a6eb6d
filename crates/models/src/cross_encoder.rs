//! Models that read two texts together: rerankers, and judges of whether one text follows from another.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_encoder::{Config, Tokens, Weights};
use tokenizers::{Tokenizer, TruncationParams};
use tokio::sync::{OnceCell, Semaphore};

use crate::{Error, Readiness, embedder::off_thread, error::Fault, hub::Source};

const MOST_TOKENS: usize = 512;
/// Text past this cannot reach the model, and would only slow the tokenizer.
const MOST_BYTES: usize = MOST_TOKENS * 32;

/// These models take hundreds of megabytes, so a process holds each once.
static IN_USE: Mutex<BTreeMap<String, Weak<Shared>>> = Mutex::new(BTreeMap::new());

/// A pass uses every core, and memory of its own. A second fills the gaps of the first.
static PASSES: Semaphore = Semaphore::const_new(2);

/// A BERT or DeBERTa-v3 classifier of pairs of texts. It loads on first use and works off the async threads.
#[derive(Clone)]
pub struct CrossEncoder(Arc<Shared>);

struct Shared {
    name: String,
    source: Source,
    loaded: OnceCell<Arc<Classifier>>,
}

/// The probabilities of how a premise bears on a hypothesis. They sum to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inference {
    /// The hypothesis follows from it.
    pub entailment: f32,
    /// They cannot both be true.
    pub contradiction: f32,
    /// Neither.
    pub neutral: f32,
}

impl CrossEncoder {
    /// The model that `name` names: a folder, or `owner/name` on the hub.
    pub fn new(name: &str) -> Result<Self, Error> {
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = in_use.get(name).and_then(Weak::upgrade) {
            return Ok(Self(shared));
        }
        let shared = Arc::new(Shared { name: name.to_owned(), source: Source::parse(name)?, loaded: OnceCell::new() });
        in_use.insert(name.to_owned(), Arc::downgrade(&shared));
        Ok(Self(shared))
    }

    /// Its name on the hub, or its folder.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Downloads and loads the model now, so that a failure shows before any work depends on it.
    pub async fn prepare(&self) -> Result<(), Error> {
        self.classifier().await.map(drop)
    }

    pub(crate) fn probe(&self) -> Readiness {
        self.0.source.probe()
    }

    /// How well the passage of each `(query, passage)` answers its query, as a logit: higher is better.
    #[tidegate_engine::compiled_once]
    pub async fn relevance(&self, pairs: Vec<(String, String)>) -> Result<Vec<f32>, Error> {
        let classifier = self.classifier().await?;
        self.in_turn(move || {
            if classifier.labels.len() != 1 {
                return Err("it gives no single score; name a reranker in `models.reranker`".into());
            }
            Ok(classifier.logits(&pairs)?.concat())
        })
        .await
    }

    /// How the premise of each `(premise, hypothesis)` bears on its hypothesis.
    #[tidegate_engine::compiled_once]
    pub async fn infer(&self, pairs: Vec<(String, String)>) -> Result<Vec<Inference>, Error> {
        let classifier = self.classifier().await?;
        self.in_turn(move || {
            let place = |label: &str| {
                let found = classifier.labels.iter().position(|own| own.eq_ignore_ascii_case(label));
                found.ok_or(format!("it has no label `{label}`; name an inference model in `models.inference`"))
            };
            let places = [place("entailment")?, place("contradiction")?, place("neutral")?];
            let inference = |logits: &Vec<f32>| {
                let share =
                    |place: usize| 1.0 / places.iter().map(|other| (logits[*other] - logits[place]).exp()).sum::<f32>();
                let [entailment, contradiction, neutral] = places.map(share);
                Inference { entailment, contradiction, neutral }
            };
            Ok(classifier.logits(&pairs)?.iter().map(inference).collect())
        })
        .await
    }

    /// The place is held until the work ends, even if its caller has given up.
    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Error> {
        let place = PASSES.acquire().await;
        off_thread(self.name(), move || {
            let _place = place;
            work()
        })
        .await
    }

    async fn classifier(&self) -> Result<Arc<Classifier>, Error> {
        let Shared { name, source, loaded } = &*self.0;
        let load = || async {
            let (config, tokenizer) = (source.file("config.json").await?, source.file("tokenizer.json").await?);
            let weights = source.file("model.safetensors").await?;
            off_thread(name, move || Classifier::load(&config, &tokenizer, &weights).map(Arc::new)).await
        };
        loaded.get_or_try_init(load).await.cloned()
    }
}

struct Classifier {
    network: tidegate_encoder::Classifier,
    tokenizer: Tokenizer,
    labels: Vec<String>,
}

impl Classifier {
    fn load(config: &Path, tokenizer: &Path, weights: &Path) -> Result<Self, Fault> {
        let config: Value = serde_json::from_slice(&fs::read(config)?)?;
        let labels =
            Vec::from_iter((0..).map_while(|id: usize| Some(config["id2label"][id.to_string()].as_str()?.to_owned())));
        let config: Config = serde_json::from_value(config)
            .map_err(|error| format!("only BERT and DeBERTa-v3 classifiers can be used ({error}); name another"))?;
        let network = tidegate_encoder::Classifier::load(&config, &Weights::open(weights)?, labels.len())?;
        let mut tokenizer: Tokenizer = fs::read_to_string(tokenizer)?.parse()?;
        let max_length = MOST_TOKENS.min(config.most_tokens());
        tokenizer.with_padding(None).with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        Ok(Self { network, tokenizer, labels })
    }

    fn logits(&self, pairs: &[(String, String)]) -> Result<Vec<Vec<f32>>, Fault> {
        let encode = |(one, other): &(String, String)| {
            let [one, other] = [one, other].map(|text| &text[..text.floor_char_boundary(MOST_BYTES)]);
            let encoding = self.tokenizer.encode_fast((one, other), true)?;
            Ok(Tokens { ids: encoding.get_ids().to_vec(), types: encoding.get_type_ids().to_vec() })
        };
        self.network.logits(&pairs.iter().map(encode).collect::<Result<Vec<_>, Fault>>()?)
    }
}
