//! Maximal marginal relevance.

/// The places of up to `limit` candidates, in the order of their choice. After the most relevant, each is the
/// one with the highest `lambda * relevance - (1 - lambda) * (its greatest likeness to one that was chosen)`.
pub(super) fn choose(
    relevance: &[f64],
    likeness: impl Fn(usize, usize) -> f64,
    limit: usize,
    lambda: f64,
) -> Vec<usize> {
    let mut chosen: Vec<usize> = Vec::new();
    while chosen.len() < limit {
        let worth = |place: usize| match chosen.iter().map(|other| likeness(place, *other)).max_by(f64::total_cmp) {
            Some(redundancy) => lambda * relevance[place] - (1.0 - lambda) * redundancy,
            None => relevance[place],
        };
        let left = (0..relevance.len()).rev().filter(|place| !chosen.contains(place));
        let Some(best) = left.max_by(|a, b| worth(*a).total_cmp(&worth(*b))) else { break };
        chosen.push(best);
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With λ 0.5, A is first. Then B is worth (0.85 - 0.98) / 2 = -0.065, C (0.7 - 0.4) / 2 = 0.15 and D (0.6 - 0.35) / 2 =
    /// 0.125, so C is second. That leaves D only (0.6 - 0.9) / 2 = -0.15, as it is like C, so B is third after all.
    #[test]
    fn the_choice_is_the_one_worked_out_on_paper() {
        let relevance = [0.9, 0.85, 0.7, 0.6];
        let likeness = [[1.0, 0.98, 0.4, 0.35], [0.98, 1.0, 0.45, 0.3], [0.4, 0.45, 1.0, 0.9], [0.35, 0.3, 0.9, 1.0]];
        let pick = |limit, lambda| choose(&relevance, |a, b| likeness[a][b], limit, lambda);
        assert_eq!((pick(3, 0.5), pick(9, 1.0), pick(2, 0.0)), (vec![0, 2, 1], vec![0, 1, 2, 3], vec![0, 3]));
    }
}
