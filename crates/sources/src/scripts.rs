//! Raised, lowered and struck text, written so that 10⁵ does not become 105.

const LEVEL: &str = "0123456789+-−–=()n";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₙ";
/// These mean the same on the line.
const ENDINGS: [&str; 11] = ["st", "nd", "rd", "th", "er", "re", "ère", "ème", "TM", "SM", "tm"];

pub(crate) fn raised(text: &str) -> String {
    if ENDINGS.contains(&text.trim()) { text.to_owned() } else { shifted(text, RAISED, '^') }
}

pub(crate) fn lowered(text: &str) -> String {
    shifted(text, LOWERED, '_')
}

pub(crate) fn struck(text: &str) -> String {
    text.replacen(text.trim(), &format!("~~{}~~", text.trim()), 1)
}

fn shifted(text: &str, forms: &str, mark: char) -> String {
    let core = text.trim();
    if !core.contains(char::is_alphanumeric) && !["+", "-", "−"].contains(&core) || core.starts_with('[') {
        return text.to_owned();
    }
    let form = |letter: char| forms.chars().nth(LEVEL.chars().position(|level| level == letter)?);
    let written = core.chars().map(form).collect::<Option<String>>().unwrap_or_else(|| format!("{mark}({core})"));
    text.replacen(core, &written, 1)
}
