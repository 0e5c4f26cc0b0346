//! Which pod each process on a GPU belongs to, and when a reading is worth a write. No I/O.

use std::cmp::Reverse;
use std::sync::Arc;

use super::nvml::{Process, Sample};
use crate::objects::{GpuReading, Pod, PodReading, UnsharedProcess};

/// How many processes without a share a reading lists. The largest are kept.
const MAX_UNSHARED: usize = 16;
/// The gap between Lease writes, in readings: the shortest applies while usage changes, the longest otherwise.
pub(crate) const SHORTEST_GAP: u32 = 3;
pub(crate) const LONGEST_GAP: u32 = 24;

/// The outermost container ID in a cgroup's path. A container can name the cgroups inside its own as it likes.
pub(crate) fn container_id(path: &str) -> Option<&str> {
    path.split(|letter: char| !letter.is_ascii_hexdigit()).find(|word| word.len() == 64)
}

/// The pod UID in a cgroup's path. systemd writes `_` for `-`.
fn pod_uid(path: &str) -> Option<String> {
    let uid = |part: &str| Some(part.trim_end_matches(".slice").rsplit_once("pod")?.1.replace('_', "-"));
    path.split('/').filter_map(uid).find(|uid| uid.len() == 36)
}

/// `cgroups` has a line for each hierarchy.
fn owner<'a>(cgroups: &str, pods: &'a [Arc<Pod>]) -> Option<&'a Arc<Pod>> {
    let by_container = |id: &str| pods.iter().find(|pod| pod.running.iter().any(|(_, running)| running == id));
    let by_uid = |uid: String| pods.iter().find(|pod| *pod.facts.uid == uid);
    cgroups.lines().find_map(container_id).and_then(by_container).or_else(|| by_uid(cgroups.lines().find_map(pod_uid)?))
}

/// `tenants` are the pods with a share of the GPU, in MiB; `pods` are all pods of the node. `before` is the previous
/// reading, taken `millis` ago.
pub(crate) fn attribute(
    sample: &Sample,
    tenants: &[(&Pod, u64)],
    pods: &[Arc<Pod>],
    (before, millis): (Option<&GpuReading>, u64),
) -> GpuReading {
    let (mut bytes, mut unshared) = (vec![0_u64; tenants.len()], Vec::new());
    for &Process { pid, used, ref cgroups, serves_others } in &sample.processes {
        let pod = owner(cgroups, pods);
        let charged = pod.filter(|_| !serves_others);
        match tenants.iter().position(|(tenant, _)| charged.is_some_and(|pod| pod.facts.uid == tenant.facts.uid)) {
            Some(position) => bytes[position] = bytes[position].saturating_add(used),
            None => unshared.push(UnsharedProcess { pid, pod: pod.map(ToString::to_string), used: used >> 20 }),
        }
    }
    unshared.sort_by_key(|process| Reverse(process.used));
    unshared.truncate(MAX_UNSHARED);
    let pod = |(&(pod, share), bytes): (&(&Pod, u64), u64)| {
        let so_far = before.and_then(|before| before.pod(&pod.facts.uid)?.over_for_millis);
        let over_for_millis = (bytes >> 20 > share).then(|| so_far.map_or(0, |so_far| so_far + millis));
        PodReading { uid: pod.facts.uid.clone(), used: bytes >> 20, over_for_millis, limited: None }
    };
    let pods = tenants.iter().zip(bytes).map(pod).collect();
    GpuReading { total: sample.total >> 20, used: sample.used >> 20, pods, unshared, ..GpuReading::default() }
}

/// Whether `now` differs enough from `written` to publish. A pod over its share always counts, since no pod is evicted
/// on an old reading.
pub(crate) fn has_news(written: &[GpuReading], now: &[GpuReading]) -> bool {
    let differs = |(old, new): (&GpuReading, &GpuReading)| {
        let moved = |old: u64, new: u64| old.abs_diff(new) > (old / 10).max(128);
        let pod = |(old, new): (&PodReading, &PodReading)| {
            (&old.uid, old.limited) != (&new.uid, new.limited)
                || moved(old.used, new.used)
                || old.over_for_millis.or(new.over_for_millis).is_some()
        };
        (&old.flaw, old.pods.len(), old.unshared.len()) != (&new.flaw, new.pods.len(), new.unshared.len())
            || moved(old.used, new.used)
            || old.pods.iter().zip(&new.pods).any(pod)
    };
    written.len() != now.len() || written.iter().zip(now).any(differs)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::nvml::Process;
    use super::*;

    const UID: &str = "0a1b2c3d-0000-4000-8000-123456789abc";

    fn pod(uid: &str, digit: &str) -> Arc<Pod> {
        let mut pod = Pod { running: vec![("main".into(), digit.repeat(64))], ..Pod::default() };
        (pod.facts.uid, pod.facts.name) = (uid.into(), digit.into());
        pod.into()
    }

    #[test]
    fn a_process_belongs_to_the_outermost_container_or_else_to_the_pod_in_its_path() {
        let (pods, [a, b, unknown]) =
            ([pod(UID, "a"), pod("other", "b")], ["a", "b", "c"].map(|digit| digit.repeat(64)));
        let slice = format!("kubepods-burstable.slice/kubepods-burstable-pod{}.slice", UID.replace('-', "_"));
        let paths = [
            (format!("0::/kubepods/burstable/pod{UID}/{unknown}"), Some("a")),
            (format!("0::/../../{slice}/cri-containerd-{unknown}.scope"), Some("a")),
            (format!("0::/kubepods.slice/crio-{b}.scope/container"), Some("b")),
            (format!("0::/\n4:memory:/k8s.io/{a}\n"), Some("a")),
            (format!("0::/k8s.io/{b}/pod{UID}/{a}"), Some("b")),
            (format!("0::/k8s.io/{unknown}/{a}"), None),
            ("0::/system.slice/podman.service".into(), None),
        ];
        for (cgroups, name) in paths {
            assert_eq!(owner(&cgroups, &pods).map(|pod| &*pod.facts.name), name, "{cgroups}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nothing_that_a_container_names_below_its_cgroup_changes_its_owner(
            layout in 0..3_usize, is_known: bool, inner in "(/(b{64}|pod[0-9a-f_-]{36}|\\PC{0,70})(\\.slice)?){0,4}",
        ) {
            let (pods, id) = ([pod(UID, "a"), pod("other", "b")], if is_known { "a" } else { "c" }.repeat(64));
            let own = [
                format!("/kubepods/pod{UID}/{id}"),
                format!("/kubepods.slice/kubepods-pod{}.slice/cri-containerd-{id}.scope", UID.replace('-', "_")),
                format!("/../pod{UID}/crio-{id}"),
            ];
            let found = owner(&format!("0::{}{inner}", own[layout]), &pods);
            prop_assert_eq!(found.map(|pod| &*pod.facts.uid), Some(UID));
            prop_assert!(owner(&inner, &pods).is_none() || inner.contains(&"b".repeat(64)));
        }
    }

    #[test]
    fn time_over_a_share_adds_up_only_while_every_reading_finds_it() {
        let pods = [pod(UID, "a")];
        let read = |mebibytes: &[u64], before: Option<&GpuReading>| {
            let process =
                |used: &u64| Process { pid: 1, used: used << 20, cgroups: "a".repeat(64), serves_others: *used == 99 };
            let sample = Sample { total: 0, used: 0, processes: mebibytes.iter().map(process).collect() };
            attribute(&sample, &[(&pods[0], 10)], &pods, (before, 5))
        };
        let (within, first) = (read(&[4, 6, 99], None), read(&[5, 6], None));
        let (second, failed) = (read(&[11], Some(&first)), GpuReading::default());
        let readings = [&within, &first, &second, &read(&[10], Some(&second)), &read(&[11], Some(&failed))];
        assert_eq!(readings.map(|it| it.pods[0].over_for_millis), [None, Some(0), Some(5), None, Some(0)]);
        let news = |old: &GpuReading, new: &GpuReading| has_news(std::slice::from_ref(old), std::slice::from_ref(new));
        assert_eq!(
            [news(&within, &read(&[9, 99], None)), news(&first, &first), news(&first, &within)],
            [false, true, true]
        );
    }
}
