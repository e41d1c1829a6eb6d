//! Holds nodes at a known point, and counts them.

use std::sync::Arc;

use tokio::sync::watch;

use super::PATIENCE;

#[derive(Clone, Default)]
pub struct Latch {
    arrivals: Arc<watch::Sender<usize>>,
    is_open: Arc<watch::Sender<bool>>,
}

impl Latch {
    /// Counts the caller and returns its number, from 1.
    pub fn tick(&self) -> usize {
        let mut number = 0;
        self.arrivals.send_modify(|arrivals| {
            *arrivals += 1;
            number = *arrivals;
        });
        number
    }

    /// Counts the caller, and holds it until the latch is open.
    pub async fn pass(&self) {
        self.tick();
        self.is_open.subscribe().wait_for(|is_open| *is_open).await.unwrap();
    }

    /// Counts the attempt of `ctx` once it is over.
    pub fn on_cancel(&self, ctx: &tidegate_engine::StepContext) {
        let (latch, cancellation) = (self.clone(), ctx.cancellation().clone());
        tokio::spawn(async move { (cancellation.cancelled().await, latch.tick()) });
    }

    pub fn open(&self) {
        self.is_open.send_replace(true);
    }

    pub fn count(&self) -> usize {
        *self.arrivals.borrow()
    }

    pub async fn reached(&self, times: usize) {
        let mut arrivals = self.arrivals.subscribe();
        let reached = tokio::time::timeout(PATIENCE, arrivals.wait_for(|arrivals| *arrivals >= times)).await.is_ok();
        assert!(reached, "the latch was reached {} times, not {times}", self.count());
    }
}

/// `with!(a, b => |ctx, state| body)` is an async closure that has its own clones of `a` and `b` at each call.
macro_rules! with {
    ($($shared:ident),+ => |$($argument:tt $(: $kind:ty)?),*| $body:expr) => {{
        $(let $shared = $shared.clone();)+
        move |$($argument $(: $kind)?),*| {
            $(let $shared = $shared.clone();)+
            async move { $body }
        }
    }};
}
pub(crate) use with;
