//! `reeve lock`.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use reeve_cluster::{Claim, Error, Format, Locked, Locks, PodId, Proof, policy};
use reeve_engine::Kind;
use reeve_engine::flags::{duration, name};
use serde_json::json;

use crate::flags::{Folder, Global};
use crate::output::table;

#[derive(Args)]
pub struct Flags {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    folder: Folder,
}

#[derive(Subcommand)]
enum Command {
    /// Take a lock that is free or expired, and print its token
    Acquire {
        /// The Node
        #[arg(value_parser = name)]
        node: String,
        /// The annotation that is the lock, such as gpu or hami.io/mutex.lock
        key: String,
        /// The pod that the lock is for. The lock expires when that pod is done, or does not exist
        #[arg(long, value_name = "NS/POD")]
        owner: Option<PodId>,
        /// How long to keep trying while another holds it
        #[arg(long, default_value = "0s", value_parser = duration, value_name = "DURATION")]
        wait: Duration,
        /// How the value is written. Without it: owned on HAMi's key and reeve's, else plain
        #[arg(long)]
        format: Option<Format>,
    },
    /// Remove your lock. With no flag, only a lock that records no holder is removed
    Release {
        /// The Node
        #[arg(value_parser = name)]
        node: String,
        /// The annotation that is the lock
        key: String,
        /// The token that `acquire` printed
        #[arg(long, group = "proof")]
        token: Option<String>,
        /// The pod that the lock is for
        #[arg(long, group = "proof", value_name = "NS/POD")]
        owner: Option<PodId>,
        /// Remove it whoever holds it
        #[arg(long, group = "proof")]
        force: bool,
    },
    /// List the locks on the keys of Volcano, HAMi and reeve, and all that reeve took
    List {
        /// Look at these keys too
        #[arg(long, value_delimiter = ',', value_name = "KEY,...")]
        keys: Vec<String>,
    },
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let client = global.client().await?;
        let undeciding = global.no_policies()?;
        let locks = Locks::new(&client, &undeciding);
        match self.command {
            Command::Acquire { node, key, owner, wait, format } => {
                let claim = Claim { owner, wait, format };
                let read = || self.folder.read(undeciding.engine.clone(), Kind::LockExpiry);
                let checked = self.folder.policy_dir.as_ref().map(|_| read()).transpose()?;
                // A free lock needs no decision, so the policy is fetched and compiled only if the lock is held.
                let token = match locks.acquire(&node, &key, &claim).await {
                    Err(Error::Suspended { .. }) => {
                        let policies = checked.map_or_else(read, Ok)?;
                        policy::load(&client, &policies).await;
                        Locks::new(&client, &policies).acquire(&node, &key, &claim).await?
                    }
                    taken => taken?,
                };
                global.output.show(&json!({"node": node, "key": key, "token": token}), |_| token.clone())
            }
            Command::Release { node, key, token, owner, force } => {
                let without = if force { Proof::Force } else { Proof::None };
                let proof = token.map(Proof::Token).or(owner.map(Proof::Owner)).unwrap_or(without);
                let released = locks.release(&node, &key, &proof).await?;
                let outcome = match (released, proof) {
                    (true, _) => "is released",
                    (false, Proof::Token(_)) => "was not held: it was released before, has expired, or was lost",
                    (false, _) => "was not held",
                };
                let outcome = format!("lock {key} on node {node} {outcome}");
                global.output.show(&json!({"node": node, "key": key, "released": released}), |_| outcome)
            }
            Command::List { keys } => global.output.show(&locks.list(&keys).await?, |locks| describe(locks)),
        }
    }
}

pub fn describe(locks: &[Locked]) -> String {
    let age = |lock: &Locked| match lock.age_seconds.map(u64::try_from) {
        Some(Ok(seconds)) => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
        Some(Err(_)) => "in the future".into(),
        None => "unreadable".into(),
    };
    let row = |lock: &Locked| {
        [lock.node.clone(), lock.key.clone(), lock.owner.clone().unwrap_or_default(), age(lock), lock.value.clone()]
    };
    let rows = table(["NODE", "LOCK", "OWNER", "AGE", "VALUE"], locks.iter().map(row));
    if locks.is_empty() { "No node is locked.".into() } else { rows }
}
