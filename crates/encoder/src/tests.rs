//! Small random models give what candle's own implementations give.

use candle_core::{DType, Device, Tensor};
use candle_nn::{VarBuilder, VarMap};
use candle_transformers::models::{bert::BertModel, debertav2::DebertaV2SeqClassificationModel, llama};
use serde_json::{Value, from_value, json};
use tempfile::NamedTempFile;

use crate::{Classifier, Encoder, Pooling, Tokens, Weights, llama::Llama};

fn config(model_type: &str) -> Value {
    json!({
        "model_type": model_type, "vocab_size": 50, "hidden_size": 24, "intermediate_size": 37, "num_hidden_layers": 2,
        "num_attention_heads": 3, "max_position_embeddings": 512, "type_vocab_size": 2, "layer_norm_eps": 1e-7,
        "hidden_act": "gelu", "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "initializer_range": 0.02,
        "pad_token_id": 0,
    })
}

/// Biases and norms begin as zeros and ones, which would hide their being left out.
fn scramble(variables: &VarMap) {
    for variable in variables.all_vars() {
        variable.set(&Tensor::randn(0_f32, 0.4, variable.shape(), &Device::Cpu).unwrap()).unwrap();
    }
}

fn file_of(variables: &VarMap, kind: DType) -> NamedTempFile {
    let (file, tensors) = (NamedTempFile::new().unwrap(), variables.data().lock().unwrap());
    let converted = tensors.iter().map(|(name, tensor)| (name, tensor.to_dtype(kind).unwrap()));
    candle_core::safetensors::save(&converted.map(|(name, tensor)| (name.clone(), tensor)).collect(), &file).unwrap();
    file
}

fn saved(variables: &VarMap, kind: DType) -> Weights {
    Weights::open(file_of(variables, kind).path()).unwrap()
}

/// More than one batch, with texts on both sides of the distance at which DeBERTa's buckets begin to widen.
fn texts() -> Vec<Tokens> {
    let text = |length: u32| Tokens {
        ids: (0..length).map(|place| (place * 7 + length) % 50).collect(),
        types: (0..length).map(|place| u32::from(place > length / 2)).collect(),
    };
    [1, 2, 17, 512, 300, 33].map(text).into()
}

fn row(values: &[u32]) -> Tensor {
    Tensor::new(values, &Device::Cpu).unwrap().unsqueeze(0).unwrap()
}

fn assert_near(ours: &[f32], theirs: &Tensor) {
    let theirs = theirs.flatten_all().unwrap().to_vec1::<f32>().unwrap();
    assert!(
        ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-4),
        "{ours:?} {theirs:?}"
    );
}

#[test]
fn bert_matches() {
    let variables = VarMap::new();
    let weights = VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu);
    let reference = BertModel::load(weights.clone(), &from_value(config("bert")).unwrap()).unwrap();
    scramble(&variables);
    let file = file_of(&variables, DType::F32);
    let encoder = Encoder::load(&from_value(config("bert")).unwrap(), &Weights::open(file.path()).unwrap()).unwrap();
    for (text, vector) in texts().iter().zip(encoder.encode(&texts(), Pooling::Mean).unwrap()) {
        assert_near(&vector, &reference.forward(&row(&text.ids), &row(&text.types), None).unwrap().mean(1).unwrap());
    }
    for ids in [vec![], vec![50], vec![0; 513]] {
        assert!(encoder.encode(&[Tokens { types: vec![0; ids.len()], ids }], Pooling::First).is_err());
    }
    std::fs::write(&file, "another model").unwrap();
    assert!(encoder.encode(&texts(), Pooling::Mean).unwrap_err().to_string().contains("written over"));
}

#[test]
fn deberta_matches() {
    let mut config = config("deberta-v2");
    let own = json!({
        "relative_attention": true, "max_relative_positions": -1, "position_buckets": 256, "share_att_key": true,
        "pos_att_type": ["p2c", "c2p"], "norm_rel_ebd": "layer_norm", "position_biased_input": false, "type_vocab_size": 0,
        "pooler_dropout": 0, "pooler_hidden_act": "gelu", "pooler_hidden_size": 24, "id2label": { "0": "a", "1": "b", "2": "c" },
    });
    config.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
    let variables = VarMap::new();
    let weights = VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu);
    let reference =
        DebertaV2SeqClassificationModel::load(weights.pp("deberta"), &from_value(config.clone()).unwrap(), None)
            .unwrap();
    scramble(&variables);
    let classifier = Classifier::load(&from_value(config).unwrap(), &saved(&variables, DType::F32), 3).unwrap();
    for (text, logits) in texts().iter().zip(classifier.logits(&texts()).unwrap()) {
        assert_near(&logits, &reference.forward(&row(&text.ids), None, None).unwrap());
    }
}

#[test]
fn llama_matches_however_much_of_a_prompt_it_has_read_before() {
    for (is_tied, kind) in [(true, DType::BF16), (false, DType::F16)] {
        let config = json!({
            "model_type": "llama", "vocab_size": 150, "hidden_size": 96, "intermediate_size": 64, "num_hidden_layers": 2,
            "num_attention_heads": 6, "num_key_value_heads": 2, "max_position_embeddings": 600, "rms_norm_eps": 1e-5,
            "rope_theta": 10_000, "tie_word_embeddings": is_tied, "rope_scaling": null,
        });
        let (variables, theirs) =
            (VarMap::new(), from_value::<llama::LlamaConfig>(config.clone()).unwrap().into_config(false));
        let reference =
            llama::Llama::load(VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu), &theirs).unwrap();
        scramble(&variables);
        // Weights of one size lose nothing in 8 or 16 bits.
        for variable in variables.all_vars() {
            let size = if variable.rank() == 1 { 1.0 } else { 0.125 };
            variable.set(&(variable.sign().unwrap() * size).unwrap()).unwrap();
        }
        let mut ours = Llama::load(from_value(config).unwrap(), &saved(&variables, kind)).unwrap();
        let mut tokens = Vec::from_iter((0..600).map(|place| place * 7 % 150));
        for length in [1, 30, 31, 36, 590, 590, 20] {
            tokens[length - 1] = (tokens[length - 1] + 1) % 150;
            let mut cache = llama::Cache::new(false, DType::F32, &theirs, &Device::Cpu).unwrap();
            let expected = reference.forward(&row(&tokens[..length]), 0, &mut cache).unwrap();
            assert_near(&ours.predict(&tokens[..length], &|| false).unwrap(), &expected);
        }
        for tokens in [vec![], vec![150], vec![0; 601]] {
            assert!(ours.predict(&tokens, &|| false).is_err());
        }
    }
}
