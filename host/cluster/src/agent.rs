//! `reeve agent`: publishes this node's GPUs on its Node, and serves them to the kubelet as a device plugin.

mod allocate;
mod attribution;
mod checkpoint;
mod choose;
mod health;
mod limits;
mod links;
mod measure;
pub(crate) mod nvml;
mod plugin;
mod publish;
mod response;
mod restart;
mod wire;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use clap::Args;
use futures::FutureExt;
use futures::future::OptionFuture;
use reeve_engine::Policies;
use reeve_engine::flags::{Switch, address};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::api::{Access, Client, NODES, POLICIES};
use crate::objects::{GpuResource, Meta, Node, Table, Unit};
use crate::policy::Follower;
use crate::state::read_gpu_pods;
use crate::{Error, Result, admin, all_of, fail, net, together};
use allocate::{Allocator, KubeletQuery};
use health::HealthCheck;
use limits::{Limiter, MemoryFlags};
use measure::Meter;
use nvml::Probe;
use plugin::{KUBELET_SOCKET, Plugin};
use response::{RuntimeFlags, Specs};

const DISABLE_VARIABLE: &str = "DP_DISABLE_HEALTHCHECKS";

/// The flags of `reeve agent`.
#[derive(Args)]
pub struct Agent {
    /// This node's name
    #[arg(long, default_value = "", hide_default_value = true, value_name = "NAME")]
    #[arg(env = "NODE_NAME", hide_env_values = true)]
    node_name: String,
    /// What one aliyun.com/gpu-mem stands for: GiB or MiB. Drain the node before you change it
    #[arg(long, default_value = "GiB", ignore_case = true, hide_possible_values = true, value_name = "UNIT")]
    memory_unit: Unit,
    /// Mark a GPU unhealthy after a critical XID, until `reeve gpus uncordon` or a reboot
    #[arg(long, switch = "false")]
    health_check: bool,
    /// More XIDs that leave a GPU healthy. DP_DISABLE_HEALTHCHECKS can list them too, or be `all`
    #[arg(long, value_delimiter = ',', value_name = "XID,...")]
    ignore_xids: Vec<u64>,
    /// NVML, as a name for the dynamic loader or a path
    #[arg(long, default_value = "libnvidia-ml.so.1", value_name = "PATH")]
    nvml_library: PathBuf,
    /// The kubelet's folder of device plugin sockets
    #[arg(long, default_value = "/var/lib/kubelet/device-plugins", value_name = "DIR")]
    device_plugin_dir: PathBuf,
    /// Serve /metrics, /healthz and /readyz here
    #[arg(long, value_parser = address, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    runtime: RuntimeFlags,
    #[command(flatten)]
    memory: MemoryFlags,
    #[command(flatten)]
    kubelet: KubeletQuery,
}

impl Agent {
    /// Lists the GPUs that NVML shows. Needs no cluster.
    pub fn probe(&self) -> Result<Probe> {
        nvml::probe(&nvml::open(&self.nvml_library)?, self.memory_unit)
    }

    /// The XIDs to ignore; None if health is not checked. Like NVIDIA's device plugin, this skips any entry of
    /// `DP_DISABLE_HEALTHCHECKS` that it does not understand.
    fn ignored_xids(&self) -> Option<Vec<u64>> {
        let mut xids = self.ignore_xids.clone();
        let listed = std::env::var(DISABLE_VARIABLE).unwrap_or_default().to_lowercase();
        for item in listed.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            match item.parse() {
                Ok(xid) => xids.push(xid),
                Err(_) if item == "all" || item == "xids" => return None,
                Err(_) => tracing::warn!("{DISABLE_VARIABLE}: {item:?} is no XID, and is passed over"),
            }
        }
        self.health_check.then_some(xids)
    }

    /// Runs until `stop`. Only a fault at startup is an error; later faults are retried.
    pub async fn run(&self, access: &Access, policies: &Policies, stop: &CancellationToken) -> Result<()> {
        if self.node_name.is_empty() {
            return Err(Error::Invalid("the agent needs its node's name; set NODE_NAME or pass --node-name".into()));
        }
        let usage_period = (self.memory.usage || self.memory.reads_limits_back()).then_some(self.memory.usage_period);
        if usage_period.is_some() && std::process::id() == 1 {
            fail!("measuring needs hostPID; without it, NVML shows every GPU as idle");
        }
        let library = nvml::open(&self.nvml_library)?;
        let mut table = nvml::probe(&library, self.memory_unit)?.table()?;
        let driver = nvml::Driver::new(&self.nvml_library, &library);
        table.links = links::links(&library, &driver, &table.gpus);
        wire::check_size(&table)?;
        let spec_dir = self.runtime.cdi_spec_dirs.last().cloned().unwrap_or_default();
        let limiter = Limiter::new(&self.memory, &library, self.memory_unit, spec_dir)?.map(Arc::new);

        let client = &access.connect().await?;
        let node: Node = client.fetch(&NODES.named(&self.node_name).metadata_only(true)).await?.reduce()?;
        let pods = client.retry(|| read_gpu_pods(client, &self.node_name)).await?;
        let ignored_xids = self.ignored_xids();
        if let Some(earlier) = Table::published(&node) {
            restart::check_unit(&earlier, &table, &pods)?;
            restart::record_uuids(client, &earlier, &table, &pods).await?;
            if ignored_xids.is_some() {
                restart::keep_xids(&earlier, &mut table);
            }
        }
        table.usage_in = usage_period.map(|_| client.namespace().into());
        table.enforces = limiter.is_some();
        let (table_changes, found) = watch::channel(table);
        let (asked_to_retry, retries) = mpsc::channel();
        if let Some(ignored_xids) = ignored_xids {
            drop(library);
            HealthCheck { driver: driver.clone(), ignored_xids, table: table_changes.clone(), retries }.start()?;
        }

        let follower = follower(client, policies).await;
        let kubelet = self.kubelet.connect(access).await?;
        let listener = self.listen.map(|address| net::listen("metrics and health", address));
        let listener = OptionFuture::from(listener).await.transpose()?;
        let (table, checking_specs) = match &self.runtime.cdi_kind {
            Some(kind) => {
                let (mut specs, first) = (Specs::new(kind, &self.runtime.cdi_spec_dirs), found.borrow().clone());
                let (offered, table) = watch::channel(specs.check(first));
                (table, Some(specs.follow(found, offered)))
            }
            None => (found, None),
        };
        let allocator = Arc::new(Allocator {
            node: self.node_name.clone(),
            kubelet_socket: self.device_plugin_dir.join(KUBELET_SOCKET),
            client: client.clone(),
            kubelet,
            policies: policies.clone(),
            table: table.clone(),
            runtime: self.runtime.clone(),
            limiter: limiter.clone(),
            one_at_a_time: Default::default(),
            releases: Default::default(),
        });
        limiter.iter().try_for_each(|limiter| limiter.restore_specs(&pods, &table.borrow().gpus))?;
        let plugin = |resource| Plugin::new(&self.device_plugin_dir, resource, allocator.clone(), &pods);
        let (by_memory, by_percent) = (plugin(GpuResource::Memory)?, plugin(GpuResource::Percent)?);
        let meter = usage_period.map(|period| Meter {
            node: self.node_name.clone(),
            driver,
            period,
            table: table.clone(),
            limiter: limiter.filter(|_| self.memory.reads_limits_back()),
        });
        let plugins = [by_memory.clone(), by_percent.clone()];
        let is_ready = move || plugins.iter().all(|plugin| plugin.is_registered());

        let serve = async {
            // Wait only briefly: an Allocate that finds no plugin fails its pod, and `pod-order` has a fallback.
            if let Some(follower) = &follower {
                let _ = tokio::time::timeout(Duration::from_secs(2), follower.synced()).await;
            }
            together!(by_memory.run(), by_percent.run(), admin::log_swaps(policies))
        };
        let mut tasks = vec![serve.boxed(), publish::run(client, &self.node_name, table, asked_to_retry).boxed()];
        tasks.extend(checking_specs.map(FutureExt::boxed));
        tasks.extend(meter.iter().map(|meter| meter.run(client).boxed()));
        tasks.extend(follower.iter().map(|follower| follower.run(client).boxed()));
        tasks.extend(listener.map(|listener| admin::serve(listener, policies.clone(), is_ready, || None).boxed()));
        stop.run_until_cancelled(all_of(tasks)).await;
        tokio::join!(by_memory.stop(), by_percent.stop());
        Ok(())
    }
}

/// None if the agent may not list Policy objects, as when it runs with gpushare's RBAC role.
async fn follower(client: &Client, policies: &Policies) -> Option<Follower> {
    let listed = client.list::<Meta>(&POLICIES.all().metadata_only(true), |_| false).await;
    if let Err(Error::Api { code: 403, .. }) = listed {
        tracing::warn!("this agent's role may not list Policy objects, so it does not follow them");
        return None;
    }
    Some(Follower::new(policies, false))
}
