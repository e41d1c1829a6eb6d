//! Between messages, tokens and grammars.

use std::{collections::HashMap, fs, sync::Arc};

use llguidance::{
    Matcher, ParserFactory,
    api::TopLevelGrammar,
    toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie},
};
use minijinja::UndefinedBehavior;
use serde_json::{Value, json};
use tokenizers::Tokenizer;

use super::Files;
use crate::{error::Fault, exchange::message::Message, prompts::template};

pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    settings: Value,
    grammars: ParserFactory,
    special: Vec<(u32, String)>,
    pub end_of_turn: u32,
    /// For each token, a number that it shares with those that differ only in case, spaces and punctuation.
    pub words: Vec<Option<u32>>,
}

impl Vocabulary {
    pub fn load(files: &Files, size: usize) -> Result<Self, Fault> {
        let definition = fs::read_to_string(&files.tokenizer)?;
        let tokenizer: Tokenizer = definition.parse()?;
        let settings: Value = serde_json::from_slice(&fs::read(&files.tokenizer_config)?)?;
        let end_of_turn = settings["eos_token"].as_str().and_then(|token| tokenizer.token_to_id(token));
        let end_of_turn = end_of_turn
            .filter(|_| settings["chat_template"].is_string())
            .ok_or("it has no chat template; name an instruction-tuned model")?;

        let mut token_bytes = llguidance::token_bytes_from_tokenizer_json(&serde_json::from_str(&definition)?)?;
        token_bytes.resize(size, Vec::new());
        let trie = TokTrie::from(&TokRxInfo::new(u32::try_from(size)?, end_of_turn), &token_bytes);
        let mut grammars = ParserFactory::new_simple(&(Arc::new(ApproximateTokEnv::new(trie)) as TokEnv))?;
        grammars.quiet();
        let added = tokenizer.get_added_tokens_decoder().into_iter().filter(|(_, token)| token.special);
        let special = added.map(|(id, token)| (id, token.content)).collect();
        Ok(Self { tokenizer, settings, grammars, special, end_of_turn, words: words(&token_bytes) })
    }

    /// The conversation as the model was trained to see it, up to where its answer begins.
    pub fn encode(&self, messages: &[Message]) -> Result<Vec<u32>, Fault> {
        let messages: Vec<Message> =
            messages.iter().map(|message| Message::new(message.role, self.defuse(&message.content))).collect();
        let values = json!({
            "messages": messages, "add_generation_prompt": true,
            "bos_token": self.settings["bos_token"], "eos_token": self.settings["eos_token"],
        });
        let text = template::render(
            self.settings["chat_template"].as_str().unwrap_or_default(),
            values,
            UndefinedBehavior::Lenient,
        )?;
        Ok(self.tokenizer.encode_fast(text, false)?.get_ids().to_vec())
    }

    /// Text that spells a control token stays text, and cannot end a turn.
    fn defuse(&self, text: &str) -> String {
        self.special.iter().fold(text.to_owned(), |text, (_, token)| {
            let (first, rest) = token.split_at(token.ceil_char_boundary(1));
            text.replace(token, &format!("{first} {rest}"))
        })
    }

    /// A token's bytes, which may be only a part of a character.
    pub fn bytes(&self, token: u32) -> &[u8] {
        self.grammars.tok_env().tok_trie().token(token)
    }

    /// The control tokens that have no place inside an answer.
    pub fn forbidden(&self) -> impl Iterator<Item = u32> {
        self.special.iter().map(|(id, _)| *id).filter(|id| *id != self.end_of_turn)
    }

    /// Holds decoding to `schema`. White space is fixed, since a small model can lose itself in it.
    pub fn matcher(&self, schema: &Value) -> Matcher {
        let mut schema = schema.clone();
        schema["x-guidance"] = json!({ "whitespace_flexible": false, "item_separator": ", ", "key_separator": ": " });
        Matcher::new(self.grammars.create_parser(TopLevelGrammar::from_json_schema(schema)))
    }
}

fn words(token_bytes: &[Vec<u8>]) -> Vec<Option<u32>> {
    let mut first_with_letters: HashMap<Vec<u8>, u32> = HashMap::new();
    let word = |(bytes, token): (&Vec<u8>, u32)| {
        let letters = bytes.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        let letters: Vec<u8> = letters.map(u8::to_ascii_lowercase).collect();
        (!letters.is_empty()).then(|| *first_with_letters.entry(letters).or_insert(token))
    };
    token_bytes.iter().zip(0..).map(word).collect()
}
