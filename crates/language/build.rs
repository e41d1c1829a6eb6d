//! Boils Lingua's seven models, of 32 MB, down to one table of the runs of letters that are not rare.

use std::{collections::BTreeSet, env, error::Error, fs, path::Path};

use fst::{Map, MapBuilder, Streamer};

#[path = "src/row.rs"]
mod row;

/// A run is kept if it is at least this frequent in some language.
const LEAST_FREQUENCY: f64 = 1e-7;

/// From a run of up to five letters to the logarithm of the probability of its last, given the others.
type Model = Map<&'static [u8]>;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let models = row::LANGUAGES.map(model).into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut table = MapBuilder::memory();
    for run in models.iter().flat_map(frequent_runs).collect::<BTreeSet<_>>() {
        let mut row = [0; 8];
        row.iter_mut().zip(&models).for_each(|(byte, model)| *byte = surprise(model, &run));
        table.insert(run, u64::from_le_bytes(row))?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("table.fst"), table.into_inner()?)?)
}

fn model(code: &str) -> Result<Model, Box<dyn Error>> {
    let folder = match code {
        "en" => &lingua_english_language_model::ENGLISH_MODELS_DIRECTORY,
        "pl" => &lingua_polish_language_model::POLISH_MODELS_DIRECTORY,
        "pt" => &lingua_portuguese_language_model::PORTUGUESE_MODELS_DIRECTORY,
        "es" => &lingua_spanish_language_model::SPANISH_MODELS_DIRECTORY,
        "de" => &lingua_german_language_model::GERMAN_MODELS_DIRECTORY,
        "fr" => &lingua_french_language_model::FRENCH_MODELS_DIRECTORY,
        "it" => &lingua_italian_language_model::ITALIAN_MODELS_DIRECTORY,
        _ => return Err(format!("there is no model of {code}; add its crate here").into()),
    };
    Ok(Map::new(folder.get_file("ngrams.fst").ok_or("a model has no ngrams.fst")?.contents())?)
}

fn frequent_runs(model: &Model) -> Vec<String> {
    // Runs come in order, so those that begin the present one came last of their lengths.
    let (mut runs, mut frequent, mut frequencies) = (model.stream(), Vec::new(), vec![1.0]);
    while let Some((run, logarithm)) = runs.next() {
        let run = String::from_utf8_lossy(run);
        frequencies.truncate(run.chars().count());
        let frequency = frequencies[frequencies.len() - 1] * f64::from_bits(logarithm).exp();
        frequencies.push(frequency);
        if frequency >= LEAST_FREQUENCY {
            frequent.push(run.into_owned());
        }
    }
    frequent
}

/// A run that the language lacks counts as its longest beginning, and a letter that it lacks as the worst.
fn surprise(model: &Model, run: &str) -> u8 {
    let logarithm = row::beginnings(run).rev().find_map(|beginning| model.get(beginning)).map(f64::from_bits);
    logarithm.map_or(u8::MAX, |logarithm| (-logarithm * row::STEPS_PER_NAT).round() as u8)
}
