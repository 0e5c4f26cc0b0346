//! Explains `lock-expiry`.

use reeve_engine::lock_expiry;

use super::Explainer;
use crate::error::Result;
use crate::jobs::lock_expiry::locks::BIND_KEY;
use crate::objects::PodId;
use crate::objects::lock::Lock;
use crate::state::locks::LockReader;

impl Explainer<'_> {
    pub(crate) async fn locks(&mut self, owner: Option<&PodId>) -> Result<()> {
        let (reader, reaped) = (LockReader::new(self.client, self.policies), self.report.scope.reap_locks.clone());
        for listed in Lock::all(&self.node.facts.annotations, &reaped) {
            let locked = reader.read(&self.node.facts.name, &listed.key).await?;
            let is_asked_for = |lock: &&Lock| {
                owner.is_none_or(|pod| lock.owner.as_ref().is_some_and(|it| it.to_string() == pod.to_string()))
            };
            let Some(lock) = locked.lock.as_ref().filter(is_asked_for) else { continue };
            let input = locked.input(lock, &reader.owner(&locked, lock).await?);
            let is_reaped = lock.key == BIND_KEY || reaped.contains(&lock.key) && self.is_selected();
            let host = |verdict: Option<&_>| match verdict {
                Some(lock_expiry::Verdict::Expire(_)) if is_reaped => "The leader removes the lock.",
                Some(lock_expiry::Verdict::Expire(_)) => {
                    "The next caller takes the lock over. The leader does not reap this key here."
                }
                Some(lock_expiry::Verdict::Hold(_)) => "The lock stays, and other callers are refused.",
                None => "The lock stays, and other callers get the error.",
            };
            self.ask(&input, &[], |verdict| vec![host(verdict).into()]).await?;
        }
        if self.decisions.is_empty() {
            self.notes.push(format!(
                "The node has no lock{}.",
                owner.map(|pod| format!(" for pod {pod}")).unwrap_or_default()
            ));
        }
        Ok(())
    }
}
