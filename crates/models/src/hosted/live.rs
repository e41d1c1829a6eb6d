//! Showing an answer to watchers as it arrives, with each byte looked at once.

use tidegate_engine::StepContext;

use super::reasoning::{Mark, Marks, Next};

/// It takes every mark at its word. Only the whole text can tell a mention, so the end puts right what that got wrong.
pub(super) struct Live<'a> {
    ctx: &'a StepContext,
    marks: Marks<'a>,
    /// How much of the arriving text has been dealt with.
    taken: usize,
    is_in_reasoning: bool,
    pub shown: String,
}

impl<'a> Live<'a> {
    pub fn new(ctx: &'a StepContext, marks: Marks<'a>, begins_in_reasoning: bool) -> Self {
        Self { ctx, marks, taken: 0, is_in_reasoning: begins_in_reasoning, shown: String::new() }
    }

    /// `text` is all that has arrived.
    pub fn advance(&mut self, text: &str) {
        loop {
            match self.marks.next(&text[self.taken..]) {
                Next::Nothing { certain } => {
                    self.taken += certain.len();
                    return self.show(certain);
                }
                Next::Mark { before, mark: Mark::Closing, spelt } => {
                    self.taken += before.len() + spelt.len();
                    if !std::mem::take(&mut self.is_in_reasoning) {
                        self.retract();
                    }
                }
                Next::Mark { before, mark, spelt } => {
                    self.taken += before.len() + spelt.len();
                    self.show(before);
                    self.is_in_reasoning |= mark == Mark::Opening;
                    self.show("[key]");
                }
            }
        }
    }

    /// Leaves watchers with exactly `answer`.
    pub fn finish(&mut self, answer: &str) {
        if !answer.starts_with(self.shown.trim_end())
            || answer.len() > self.shown.trim_end().len() && !answer.starts_with(&self.shown)
        {
            self.retract();
        }
        self.is_in_reasoning = false;
        self.show(answer.get(self.shown.len()..).unwrap_or_default());
    }

    fn show(&mut self, text: &str) {
        let text = if self.shown.is_empty() { text.trim_start() } else { text };
        if !self.is_in_reasoning && !text.is_empty() {
            self.ctx.token(text);
            self.shown.push_str(text);
        }
    }

    fn retract(&mut self) {
        if !self.shown.is_empty() {
            self.ctx.retract_tokens(self.shown.len(), "that was not the answer yet");
            self.shown.clear();
        }
    }
}
