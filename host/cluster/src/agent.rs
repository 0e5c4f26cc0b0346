//! `reeve agent`: this node's GPUs, told to the API server and handed out to the kubelet.

pub(crate) mod allocate;
pub(crate) mod attribution;
pub(crate) mod cdi;
pub(crate) mod checkpoint;
pub(crate) mod choose;
pub(crate) mod health;
pub(crate) mod kubelet;
pub(crate) mod limits;
pub(crate) mod measure;
pub(crate) mod nvml;
pub(crate) mod plugin;
pub(crate) mod processes;
pub(crate) mod publish;
pub(crate) mod response;
pub(crate) mod wire;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use reeve_engine::Policies;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::api::{Access, Client, NODES, POLICIES};
use crate::error::{Error, Result};
use crate::job::ask;
use crate::objects::Meta;
use crate::objects::inventory::{self, Unit};
use crate::policy::follow::Follower;
use crate::tasks::{Tasks, all_of, together};
use crate::{admin, net};
use allocate::Allocator;
use cdi::Specs;
use health::HealthCheck;
use kubelet::KubeletQuery;
use limits::{Enforce, Limiter};
use measure::Meter;
use nvml::Probe;
use plugin::Plugin;
use response::Responder;

/// The options of `reeve agent`. [`run`](Self::run) can be spawned.
#[derive(Clone, Debug)]
pub struct Agent {
    pub node: String,
    pub unit: Unit,
    /// Mark a GPU unhealthy after a critical XID.
    pub health_check: bool,
    /// Beside those that harm only an application.
    pub ignored_xids: Vec<u64>,
    pub nvml_library: PathBuf,
    pub device_plugin_dir: PathBuf,
    /// Name each GPU to the container runtime as the CDI device `KIND=UUID`.
    pub cdi_kind: Option<String>,
    /// Where the runtime looks for CDI specs. Those of the limits are written to the last.
    pub cdi_spec_dirs: Vec<PathBuf>,
    /// Name the GPU's device nodes too, which are in this folder's `dev` on the host.
    pub dev_root: Option<PathBuf>,
    /// How often each pod's use of the GPUs is measured, if at all. That needs the host's PID namespace.
    pub usage_period: Option<Duration>,
    /// The limits are read back only with a `usage_period`.
    pub enforce: Enforce,
    /// Where the host's cgroups are mounted.
    pub cgroup_root: PathBuf,
    /// Ask the kubelet for its pods before the API server.
    pub query_kubelet: Option<KubeletQuery>,
    /// Where `/metrics`, `/healthz` and `/readyz` are served.
    pub listen: Option<SocketAddr>,
}

impl Agent {
    pub fn new(node: &str) -> Self {
        Self {
            node: node.into(),
            unit: Unit::GiB,
            health_check: false,
            ignored_xids: Vec::new(),
            nvml_library: "libnvidia-ml.so.1".into(),
            device_plugin_dir: "/var/lib/kubelet/device-plugins".into(),
            cdi_kind: None,
            cdi_spec_dirs: vec!["/etc/cdi".into(), "/var/run/cdi".into()],
            dev_root: None,
            usage_period: None,
            enforce: Enforce::Off,
            cgroup_root: "/sys/fs/cgroup".into(),
            query_kubelet: None,
            listen: None,
        }
    }

    /// What NVML shows. It needs no cluster.
    pub fn probe(&self) -> Result<Probe> {
        nvml::Library::open(&self.nvml_library)?.probe(self.unit)
    }

    /// Runs until `stop`. It fails only at the start; later faults are retried.
    pub async fn run(&self, access: &Access, policies: &Policies, stop: &CancellationToken) -> Result<()> {
        if self.usage_period.is_some() && std::process::id() == 1 {
            return Err(Error::Setup("measuring needs hostPID; without it, NVML shows every GPU as idle".into()));
        }
        let library = nvml::Library::open(&self.nvml_library)?;
        let table = library.probe(self.unit)?.table()?;
        wire::check_size(&table)?;
        let spec_dir = self.cdi_spec_dirs.last().cloned().unwrap_or_default();
        let limiter = Limiter::new(self.enforce, &library, self.unit, &self.cgroup_root, &spec_dir)?.map(Arc::new);
        let (table_changes, found) = watch::channel(table);
        let (asked_to_retry, retries) = mpsc::channel();
        if self.health_check {
            drop(library);
            let (library, ignored_xids) = (self.nvml_library.clone(), self.ignored_xids.clone());
            HealthCheck { library, ignored_xids, table: table_changes.clone(), retries }.start()?;
        }
        if self.unit == Unit::MiB {
            tracing::warn!(
                "from Kubernetes 1.36 a pod's status lists each MiB, and can grow too large to store; use GiB"
            );
        }

        let client = &access.connect().await?;
        table_changes.send_modify(|table| table.usage_in = self.usage_period.map(|_| client.namespace().into()));
        let own_node = NODES.named(&self.node).metadata_only(true);
        client.retry(|| client.read(&own_node)).await?;
        let follower = follower(client, policies).await;
        let kubelet = match &self.query_kubelet {
            Some(query) => Some(query.connect(access).await?),
            None => None,
        };
        let listener = match self.listen {
            Some(address) => Some(net::listen("metrics and health", address).await?),
            None => None,
        };
        let (table, checking_specs) = match &self.cdi_kind {
            Some(kind) => {
                let (mut specs, first) = (Specs::new(kind, &self.cdi_spec_dirs), found.borrow().clone());
                let (offered, table) = watch::channel(specs.check(first));
                (table, Some(specs.follow(found, offered)))
            }
            None => (found, None),
        };
        let responder =
            Responder { cdi_kind: self.cdi_kind.clone(), dev_root: self.dev_root.clone(), limiter: limiter.clone() };
        let allocator =
            Allocator::new(&self.node, &self.device_plugin_dir, client, kubelet, policies, table.clone(), responder);
        let pods = client.retry(|| inventory::read_pods(client, &self.node)).await?;
        limiter.iter().try_for_each(|limiter| limiter.restore_specs(&pods))?;
        let plugin = Plugin::new(&self.device_plugin_dir, allocator, table.clone(), &pods)?;
        let meter = self.usage_period.map(|period| Meter {
            node: self.node.clone(),
            library: self.nvml_library.clone(),
            period,
            table: table.clone(),
            limiter,
        });
        let ready = Arc::new(AtomicBool::new(false));

        let mut tasks = Tasks::default();
        tasks.add(async {
            // Not for long: an Allocate that finds no plugin fails its pod, and `pod-order` has a fallback.
            if let Some(follower) = &follower {
                let _ = tokio::time::timeout(Duration::from_secs(2), follower.synced()).await;
            }
            together!(plugin.run(&ready), ask::log_swaps(policies))
        });
        tasks.add(publish::run(client, &self.node, table, asked_to_retry));
        tasks.add(all_of(checking_specs));
        tasks.add(all_of(meter.iter().map(|meter| meter.run(client))));
        if let Some(follower) = &follower {
            tasks.add(follower.run(client));
        }
        if let Some(listener) = listener {
            tasks.add(admin::serve(listener, policies.clone(), ready.clone(), || None));
        }
        stop.run_until_cancelled(tasks.run()).await;
        plugin.stop().await;
        Ok(())
    }
}

/// None under gpushare's role, which may not read Policy objects.
async fn follower(client: &Client, policies: &Policies) -> Option<Follower> {
    let listed = client.list::<Meta>(&POLICIES.all().metadata_only(true), |_| false).await;
    if let Err(Error::Api { code: 403, .. }) = listed {
        tracing::warn!("this agent's role may not list Policy objects, so it does not follow them");
        return None;
    }
    Some(Follower::new(policies))
}
