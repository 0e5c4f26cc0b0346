//! `ttl` and `max-wait`.

use std::time::Duration;

use reeve_policy::lock_expiry::{Lock, OwnerState, Verdict};
use reeve_policy::{Context, Lookup, Node, SettingValue, nanos, readable};

use crate::Settings;
use crate::language::{Record, kept};
use crate::program::{Program, Samples};
use crate::variables::{self, Facts, HOST, SAMPLE, sample, text, timestamp};

fn variables<'a>(context: &'a Context, node: &'a Node, lock: &'a Lock, facts: Facts) -> Record<'a> {
    let owner = match lock.owner {
        OwnerState::Anonymous => "anonymous",
        OwnerState::Unbound => "unbound",
        OwnerState::Waiting => "waiting",
        OwnerState::Done => "done",
    };
    variables::common(context, node, facts).with("lock", move || {
        Record::default()
            .with("key", || text(&lock.key))
            .with("value", || text(&lock.value))
            .with_optional("stamped", || lock.stamped.map(timestamp))
            .with("standing_since", || timestamp(lock.standing_since))
            .with("owner", move || text(owner))
            .with_optional("owner_pod", || lock.owner_pod.as_ref().map(variables::pod))
    })
}

pub fn samples<'a>() -> Samples<'a> {
    let lock = kept(Lock { stamped: Some(0), owner_pod: Some(Default::default()), ..Lock::default() });
    ["ttl", "max-wait"].map(|setting| (setting, variables(sample(), sample(), lock, SAMPLE))).into()
}

pub fn decide(settings: &Settings, context: &Context, node: &Node, lock: &Lock) -> Result<Verdict, String> {
    if lock.owner == OwnerState::Done {
        return Ok(Verdict::Expire("its owner is done".into()));
    }
    let program = Program::new(&context.settings, samples)?;
    let variables = program.scope(variables(context, node, lock, HOST));
    let value = |setting, source: &str, default_seconds| match program.get(setting) {
        Some(rule) => rule.duration(variables),
        None => Ok(Duration::parse(source).unwrap_or(Duration::from_secs(default_seconds))),
    };
    let mut lifetime = value("ttl", &settings.ttl, 300)?;
    let is_leaving = lock.owner_pod.as_ref().is_some_and(|pod| pod.extra.value("terminating").is_some());
    if lock.owner == OwnerState::Waiting && (!is_leaving || lock.key == "reeve.dev/gpu-lock") {
        lifetime = lifetime.max(value("max-wait", &settings.max_wait, 3600)?);
    }
    let age = context.since(lock.stamped.filter(|stamp| *stamp <= context.now).unwrap_or(lock.standing_since));
    let Some(left) = lifetime.checked_sub(age) else {
        return Ok(Verdict::Expire(format!("it is older than {}", readable(lifetime))));
    };
    Ok(Verdict::Hold(nanos(program.when_time_passes(&["ttl", "max-wait"]).map_or(left, |soon| soon.min(left)))))
}
