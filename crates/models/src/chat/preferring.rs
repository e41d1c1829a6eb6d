//! A role's chain, led by another of the config's models.

use super::{chain::ChatModel, link::Link, roles::Roles};

impl Roles {
    pub fn preferring(&self, own: &ChatModel, model: &str) -> Option<ChatModel> {
        if own.is_on_trial {
            return None;
        }
        let is_it =
            |link: &&Link| link.name == model || link.name.split_once('/').is_some_and(|(_, name)| name == model);
        // What the config sets for it in another role is not for this one.
        let borrowed =
            || self.in_use().find(is_it).map(|link| Link { temperature: None, effort: None, ..link.clone() });
        let first = own.in_use().find(is_it).cloned().or_else(borrowed)?;
        let stand_ins = own.in_use().filter(|link| link.name != first.name).cloned().collect();
        Some(ChatModel { first, stand_ins, logs_messages: own.logs_messages, notice: None, is_on_trial: false })
    }
}
