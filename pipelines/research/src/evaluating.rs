//! What to do about a checked draft.

use tidegate_engine::StepResult;

use crate::{
    claims::Code,
    names::REPORT_ROLE,
    nodes::{EXPORT, REPAIR, RETRIEVE},
    services::Ctx,
    state::{Evaluation, Next, Route, State},
    writing,
};

const MOST_REPAIRS: u32 = 3;
const ENOUGH_SOURCES: usize = 5;
const QUERIES_FROM_CLAIMS: usize = 5;

#[derive(Clone, Copy, Default)]
struct Standing {
    claims: usize,
    errors: usize,
    warnings: usize,
    hedged: usize,
    /// Taken out by earlier repairs, and not among `claims`.
    removed: usize,
    sources: usize,
    is_last_iteration: bool,
    can_retrieve: bool,
    can_rewrite: bool,
    can_repair: bool,
}

/// Whether a report can be called verified although `failed` of its `claims` were not.
pub(crate) fn is_few(failed: usize, claims: usize) -> bool {
    failed * 10 < claims
}

fn route(draft: Standing) -> (Route, &'static str) {
    match draft {
        Standing { claims: 0, .. } => (Route::GiveUp, "no claim could be made from the sources"),
        Standing { errors: 0, warnings, claims, removed, .. } if is_few(warnings + removed, claims + removed) => {
            (Route::Stop, "no error is left, and under a tenth are unverified or were taken out")
        }
        Standing { is_last_iteration: true, .. } => (Route::GiveUp, "the iterations have run out"),
        Standing { errors: 1.., sources: ..ENOUGH_SOURCES, can_retrieve: true, .. } => {
            (Route::Retrieve, "there are too few sources")
        }
        Standing { errors, claims, can_rewrite: true, .. } if errors * 2 > claims => {
            (Route::Rewrite, "over half are in error")
        }
        Standing { errors: 0, warnings, hedged, .. } if warnings == hedged => {
            (Route::GiveUp, "the sources bear out no more of them")
        }
        Standing { can_repair: true, .. } => (Route::Repair, "single sentences can be mended"),
        _ => (Route::GiveUp, "the repairs have run out"),
    }
}

pub(crate) async fn evaluate(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let unsupported = || state.claims.iter().filter(|claim| claim.issue == Some(Code::UnsupportedClaim));
    let draft = Standing {
        claims: state.claims.len(),
        errors: state.errors().count(),
        warnings: unsupported().count(),
        hedged: unsupported().filter(|claim| state.is_hedged(claim)).count(),
        removed: state.removed.len(),
        sources: state.sources.len(),
        is_last_iteration: state.iterations >= state.input.max_iterations,
        can_retrieve: !state.is_exhausted,
        // The trial model cites nothing, however often it is asked.
        can_rewrite: !ctx.services().models.role(REPORT_ROLE).is_builtin(),
        can_repair: state.repairs < MOST_REPAIRS,
    };
    let (route, why) = route(draft);
    let Standing { claims, errors, warnings, removed, .. } = draft;
    let counts = format!("{errors} in error, {warnings} unverified, {removed} taken out");
    let reason = format!("{} claims ({counts}): {why}.", claims + removed);
    let evaluation = Evaluation { iteration: state.iterations, route, reason };
    ctx.progress_with(&evaluation.reason, &evaluation)?;
    state.evaluations.push(evaluation);
    Ok(match route {
        Route::Stop | Route::GiveUp => Next::node(EXPORT, state),
        Route::Repair => Next::node(REPAIR, state),
        Route::Retrieve => {
            let failed = Vec::from_iter(state.errors().take(QUERIES_FROM_CLAIMS).map(|claim| claim.statement.clone()));
            state
                .queries
                .splice(0..0, failed.into_iter().filter(|statement| statement.contains(char::is_alphanumeric)));
            Next::node(RETRIEVE, state)
        }
        Route::Rewrite => {
            for place in Vec::from_iter(state.errors().map(|claim| claim.section)) {
                state.sections[place].is_assigned = true;
            }
            writing::assign(state)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_route_begins_at_its_bound() {
        let draft = Standing {
            claims: 20,
            sources: 5,
            can_retrieve: true,
            can_rewrite: true,
            can_repair: true,
            ..Standing::default()
        };
        for (standing, expected) in [
            (Standing { warnings: 1, sources: 1, is_last_iteration: true, ..draft }, Route::Stop),
            (Standing { warnings: 2, sources: 1, ..draft }, Route::Repair),
            (Standing { removed: 2, ..draft }, Route::Stop),
            (Standing { removed: 3, ..draft }, Route::GiveUp),
            (Standing { warnings: 2, hedged: 2, ..draft }, Route::GiveUp),
            (Standing { errors: 11, sources: 4, ..draft }, Route::Retrieve),
            (Standing { errors: 1, sources: 4, can_retrieve: false, ..draft }, Route::Repair),
            (Standing { errors: 11, ..draft }, Route::Rewrite),
            (Standing { errors: 10, ..draft }, Route::Repair),
            (Standing { errors: 1, can_repair: false, ..draft }, Route::GiveUp),
            (Standing { errors: 1, is_last_iteration: true, ..draft }, Route::GiveUp),
            (Standing { claims: 0, ..draft }, Route::GiveUp),
        ] {
            assert_eq!(route(standing).0, expected);
        }
    }
}
