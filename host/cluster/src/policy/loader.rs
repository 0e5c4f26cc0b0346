//! Turns a Policy's spec into a revision, and remembers the outcome until something that it depends on changes.

use std::sync::Arc;

use backon::ExponentialBackoff;
use reeve_engine::{Engine, Kind, Revision, Text};
use tokio::time::Instant;

use super::change::reason_for;
use super::copies;
use super::fetch::{self, Fetched};
use super::object::Policy;
use super::spec::ModuleSource;
use super::status::{PinnedRevision, Reason};
use crate::api::{Client, POLICIES};
use crate::error::{Error, Result};
use crate::objects::Meta;

/// All that the outcome of a load depends on.
#[derive(PartialEq)]
pub(crate) struct LoadKey {
    pub uid: Text,
    pub generation: i64,
    /// The `resourceVersion` of the ConfigMap that the spec names.
    pub source_version: Option<Text>,
    /// Loading again restores a copy that was deleted.
    pub copy_exists: bool,
}

struct Loaded {
    key: LoadKey,
    /// The revision is kept so that it is not fetched and compiled again when it goes live.
    outcome: Result<(PinnedRevision, Arc<Revision>)>,
    /// Set while the source is unavailable, or awaits its signature.
    retry_at: Option<Instant>,
}

pub(crate) struct Loader {
    client: Client,
    engine: Engine,
    kind: Kind,
    last: Option<Loaded>,
    retries: ExponentialBackoff,
}

impl Loader {
    pub fn new(client: &Client, engine: &Engine, kind: Kind) -> Self {
        Self { client: client.clone(), engine: engine.clone(), kind, last: None, retries: fetch::retries() }
    }

    pub fn retry_at(&self) -> Option<Instant> {
        self.last.as_ref()?.retry_at
    }

    pub fn forget(&mut self) {
        self.last = None;
    }

    pub fn forget_failure(&mut self) {
        self.last.take_if(|last| last.outcome.is_err());
    }

    /// The inner result is the outcome of the load. The outer one fails if the spec was replaced meanwhile.
    pub async fn load(&mut self, policy: &Policy, key: LoadKey) -> Result<Result<&PinnedRevision, &Error>> {
        let is_current = |last: &Loaded| last.key == key && last.retry_at.is_none_or(|at| Instant::now() < at);
        let loaded = match self.last.take().filter(is_current) {
            Some(last) => last,
            None => match self.fetch_and_pin(policy).await {
                Err(replaced @ Error::Superseded { .. }) => return Err(replaced),
                outcome => Loaded { key, retry_at: self.next_retry(&policy.spec.source, &outcome), outcome },
            },
        };
        Ok(self.last.insert(loaded).outcome.as_ref().map(|(pinned, _)| pinned))
    }

    fn next_retry<T>(&mut self, source: &ModuleSource, outcome: &Result<T>) -> Option<Instant> {
        // An artifact is often signed a moment after its push, and no watch shows that.
        let may_be_signed = |error: &Error| error.is_untrusted() && matches!(source, ModuleSource::Oci(_));
        if outcome.as_ref().is_err_and(|error| reason_for(error) == Reason::Unavailable || may_be_signed(error)) {
            return self.retries.next().map(|pause| Instant::now() + pause);
        }
        self.retries = fetch::retries();
        None
    }

    async fn fetch_and_pin(&self, policy: &Policy) -> Result<(PinnedRevision, Arc<Revision>)> {
        let Self { client, engine, kind, .. } = self;
        let settings = policy.spec.settings()?;
        let Fetched { module, mut source, stored } =
            fetch::module(client, engine, *kind, &policy.spec.source, client.namespace()).await?;
        // Compiling can take half a minute, and cannot be interrupted.
        let live = client.get::<Meta>(&POLICIES.named(kind.name()).metadata_only(true)).await;
        if live.is_ok_and(|live| live.is_none_or(|live| live.generation != policy.generation)) {
            return Err(Error::Superseded { kind: *kind });
        }
        let revision = fetch::compile(engine, *kind, module, settings).await?;
        if let Some(stored) = stored {
            source = copies::create(client, *kind, stored).await?;
        }
        Ok((PinnedRevision::new(&revision, source, client.namespace()), revision))
    }

    pub async fn builtin(&self) -> Result<PinnedRevision> {
        let builtin = fetch::builtin(&self.engine, self.kind).await?;
        Ok(PinnedRevision::new(&builtin, ModuleSource::default(), self.client.namespace()))
    }
}
