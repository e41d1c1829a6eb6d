//! Holding a value against a JSON Schema, with a refusal that names the field.

use jsonschema::{
    JsonType, Keyword, ValidationError, Validator,
    error::{TypeKind, ValidationErrorKind as Kind},
    paths::LocationSegment,
};
use serde_json::Value;

use crate::model::{error::Error, json};

/// What a fault is a breach of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    /// An object was due. serde would also read a struct from a list of its fields' values.
    Object,
    /// A name or a type. serde knows these better, with its aliases and its lenient readers.
    Form,
    /// A range, a length or a pattern, which serde does not see.
    Bound,
}

pub(crate) struct Schema(Validator);

impl Schema {
    /// It fetches nothing: a reference to another document is a fault.
    pub fn compile(schema: &Value) -> Result<Self, String> {
        let options = jsonschema::options().with_keyword("multipleOf", |_, step, _| match step.as_f64() {
            Some(step) if step > 0.0 => Ok(Box::new(MultipleOf(step))),
            _ => Err(ValidationError::schema("`multipleOf` must be a number above 0")),
        });
        options.build(schema).map(Self).map_err(|error| error.to_string())
    }

    /// Each way in which `value` breaks the schema. The paths of fields begin with `root`.
    pub fn faults(&self, root: &str, value: &Value) -> Vec<(Rule, Error)> {
        const ENOUGH: usize = 20;
        if self.0.is_valid(value) {
            return Vec::new();
        }
        self.0.iter_errors(value).take(ENOUGH).flat_map(|error| explain(root, &error)).collect()
    }
}

fn explain(root: &str, error: &ValidationError) -> Vec<(Rule, Error)> {
    let field = path(root, error);
    let inside = |name: &str, message: &str| vec![(Rule::Form, Error::invalid(format!("{field}.{name}"), message))];
    let rule = match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => return explain_choice(root, error, context),
        Kind::Required { property } => return inside(property.as_str().unwrap_or_default(), "is missing; give it"),
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            return inside(unexpected.first().map_or("", String::as_str), "is no known field; check its spelling");
        }
        Kind::Type { kind: TypeKind::Single(JsonType::Object) } => {
            let is_sure = error.instance().is_array() || error.instance_path().as_str().is_empty();
            return vec![(if is_sure { Rule::Object } else { Rule::Form }, json::no_object(&field))];
        }
        Kind::Enum { options } => {
            return vec![(Rule::Form, one_of(field, options.as_array().into_iter().flatten()))];
        }
        Kind::Minimum { .. }
        | Kind::Maximum { .. }
        | Kind::ExclusiveMinimum { .. }
        | Kind::ExclusiveMaximum { .. }
        | Kind::MinLength { .. }
        | Kind::MaxLength { .. }
        | Kind::MinItems { .. }
        | Kind::MaxItems { .. }
        | Kind::Pattern { .. } => Rule::Bound,
        _ => Rule::Form,
    };
    // Masked, since the value may be megabytes long.
    vec![(rule, Error::invalid(field, error.masked_with("it").to_string()))]
}

/// Of several forms, the value was meant as one whose type and whose tag it has.
fn explain_choice(root: &str, error: &ValidationError, forms: &[Vec<ValidationError>]) -> Vec<(Rule, Error)> {
    let depth = |error: &ValidationError| error.instance_path().iter().len();
    let is_tag = |fault: &&ValidationError| {
        matches!(fault.kind(), Kind::Constant { .. } | Kind::Enum { .. }) && depth(fault) <= depth(error) + 1
    };
    let is_other_type =
        |fault: &ValidationError| matches!(fault.kind(), Kind::Type { .. }) && depth(fault) == depth(error);
    let of_its_type = || forms.iter().filter(|faults| !faults.iter().any(is_other_type));
    let meant =
        of_its_type().filter(|faults| !faults.iter().any(|fault| is_tag(&fault))).min_by_key(|faults| faults.len());
    let tags = Vec::from_iter(of_its_type().filter_map(|faults| faults.iter().find(is_tag)));
    match (meant, tags.first()) {
        (None, Some(tag)) => {
            let options = tags.iter().flat_map(|tag| match tag.kind() {
                Kind::Constant { expected_value } => std::slice::from_ref(expected_value),
                Kind::Enum { options } => options.as_array().map_or(&[][..], Vec::as_slice),
                _ => &[],
            });
            vec![(Rule::Form, one_of(path(root, tag), options))]
        }
        _ => meant.or(forms.first()).into_iter().flatten().flat_map(|fault| explain(root, fault)).collect(),
    }
}

/// The crate's own takes 1070468.14 for no multiple of 0.01, since it allows nothing for the rounding of decimals.
struct MultipleOf(f64);

impl Keyword for MultipleOf {
    fn validate<'i>(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        self.is_valid(value)
            .then_some(())
            .ok_or_else(|| ValidationError::custom(format!("must be a multiple of {}", self.0)))
    }

    fn is_valid(&self, value: &Value) -> bool {
        let whole = value.as_number().and_then(|number| number.as_i128()).filter(|_| self.0.fract() == 0.0);
        match (whole, value.as_f64().map(|number| number / self.0)) {
            (Some(whole), _) => whole % self.0 as i128 == 0,
            (None, times) => {
                times.is_none_or(|times| (times - times.round()).abs() <= times.abs() * 4.0 * f64::EPSILON)
            }
        }
    }
}

fn one_of<'a>(field: String, options: impl Iterator<Item = &'a Value>) -> Error {
    Error::invalid(field, format!("must be one of: {}", Vec::from_iter(options.map(Value::to_string)).join(", ")))
}

fn path(root: &str, error: &ValidationError) -> String {
    error.instance_path().iter().fold(root.to_owned(), |path, segment| match segment {
        LocationSegment::Property(name) => format!("{path}.{name}"),
        LocationSegment::Index(place) => format!("{path}[{place}]"),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(schemars::JsonSchema)]
    #[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
    #[allow(dead_code)]
    enum Verdict {
        Approve,
        Revise { notes: Vec<Note>, by: Option<Note> },
    }

    #[derive(schemars::JsonSchema)]
    #[allow(dead_code)]
    struct Note {
        #[schemars(length(max = 3))]
        text: String,
    }

    #[test]
    fn an_amount_in_cents_is_a_multiple_of_a_cent_however_large() {
        let faults = |step: Value, value: Value| {
            Schema::compile(&json!({ "multipleOf": step })).unwrap().faults("amount", &value)
        };
        for cents in (0..2_000_000_000_000_i64).step_by(999_999_937).chain([107_046_814, -7]) {
            let amount = |text: String| serde_json::from_str(&text).unwrap();
            assert!(faults(json!(0.01), amount(format!("{cents}e-2"))).is_empty(), "{cents}");
            assert_eq!(faults(json!(0.01), amount(format!("{}e-3", cents * 10 + 1))).len(), 1, "{cents}");
        }
        assert!(faults(json!(3), json!(u64::MAX)).is_empty() && faults(json!(3), json!("no number")).is_empty());
        assert_eq!(faults(json!(3), json!(u64::MAX - 1))[0].1.to_string(), "amount: must be a multiple of 3");
    }

    #[test]
    fn a_refusal_names_the_field_of_the_form_that_was_meant() {
        let schema = Schema::compile(schemars::schema_for!(Verdict).as_value()).unwrap();
        for (value, rule, expected) in [
            (json!({ "action": "aprove" }), Rule::Form, "decision.action: must be one of: \"approve\", \"revise\""),
            (json!({}), Rule::Form, "decision.action: is missing"),
            (json!(["approve"]), Rule::Object, "decision: must be a JSON object"),
            (json!({ "action": "revise" }), Rule::Form, "decision.notes: is missing"),
            (json!({ "action": "approve", "note": 1 }), Rule::Form, "decision.note: is no known field"),
            (json!({ "action": "revise", "notes": [["a"]] }), Rule::Object, "decision.notes[0]: must be a JSON object"),
            (
                json!({ "action": "revise", "notes": [{ "text": "long" }] }),
                Rule::Bound,
                "decision.notes[0].text: it is longer",
            ),
            (
                json!({ "action": "revise", "notes": [], "by": { "text": 1 } }),
                Rule::Form,
                "decision.by.text: it is not of type",
            ),
        ] {
            let (found, refusal) = schema.faults("decision", &value).remove(0);
            assert!(found == rule && refusal.to_string().starts_with(expected), "{value}: {found:?} {refusal}");
        }
    }
}
