//! Small random models give what candle's own implementations give.

use candle_core::{DType, Device, Tensor};
use candle_nn::{VarBuilder, VarMap};
use candle_transformers::models::{bert::BertModel, debertav2::DebertaV2SeqClassificationModel};
use serde_json::{Value, from_value, json};

use crate::{Classifier, Encoder, Pooling, Tokens};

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
    let encoder = Encoder::load(&from_value(config("bert")).unwrap(), &weights).unwrap();
    for (text, vector) in texts().iter().zip(encoder.encode(&texts(), Pooling::Mean).unwrap()) {
        assert_near(&vector, &reference.forward(&row(&text.ids), &row(&text.types), None).unwrap().mean(1).unwrap());
    }
    for ids in [vec![], vec![50], vec![0; 513]] {
        assert!(encoder.encode(&[Tokens { types: vec![0; ids.len()], ids }], Pooling::First).is_err());
    }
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
    let classifier = Classifier::load(&from_value(config).unwrap(), &weights, 3).unwrap();
    for (text, logits) in texts().iter().zip(classifier.logits(&texts()).unwrap()) {
        assert_near(&logits, &reference.forward(&row(&text.ids), None, None).unwrap());
    }
}
