//! `reeve agent`, which also takes the command line of gpushare's device plugin.

use std::ffi::OsString;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};
use reeve_cluster::{Agent, Enforce, KubeletQuery, Probe, Unit};
use reeve_engine::{Kind, Policies};

use crate::exit::usage;
use crate::flags::{Global, Switch, address, period};
use crate::output::{remark, table};
use crate::service::Service;

const DISABLE: &str = "DP_DISABLE_HEALTHCHECKS";
const STOCK_NAME: &str = "gpushare-device-plugin-v2";

#[derive(Args)]
pub struct Flags {
    /// Print the GPUs that NVML shows, and exit. It needs no cluster
    #[arg(long)]
    probe: bool,
    /// This node's name
    #[arg(long, env = "NODE_NAME", hide_env_values = true, value_name = "NAME")]
    node_name: Option<String>,
    /// What one aliyun.com/gpu-mem stands for: GiB or MiB. Drain the node before you change it
    #[arg(long, default_value = "GiB", value_parser = unit, value_name = "UNIT")]
    memory_unit: Unit,
    /// Mark a GPU unhealthy after a critical XID, until `reeve gpus uncordon` or a restart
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
    service: Service,
    #[command(flatten)]
    runtime: RuntimeFlags,
    #[command(flatten)]
    memory: MemoryFlags,
    #[command(flatten)]
    kubelet: KubeletFlags,
    #[command(flatten)]
    _without_effect: WithoutEffect,
}

#[derive(Args)]
#[command(next_help_heading = "Giving a container its GPU")]
struct RuntimeFlags {
    /// Name it as the CDI device KIND=UUID, in place of NVIDIA_VISIBLE_DEVICES. A GPU with no such spec is not offered
    #[arg(long, value_parser = cdi_kind, value_name = "VENDOR/CLASS")]
    cdi_kind: Option<String>,
    /// Where the container runtime looks for CDI specs. --enforce writes to the last
    #[arg(long, value_delimiter = ',', default_value = "/etc/cdi,/var/run/cdi", value_name = "DIR,...")]
    cdi_spec_dirs: Vec<PathBuf>,
    /// Name its device nodes too, so that it keeps them when its cgroup is updated
    #[arg(long, switch = "false")]
    pass_device_specs: bool,
    /// The host's folder that has those nodes in its dev/
    #[arg(long, default_value = "/", value_name = "DIR")]
    dev_root: PathBuf,
}

fn cdi_kind(text: &str) -> Result<String, &'static str> {
    (text.contains('/') && reeve_engine::syntax::is_key(text))
        .then(|| text.into())
        .ok_or("expected a kind such as nvidia.com/gpu")
}

#[derive(Args)]
#[command(next_help_heading = "Holding pods to their share")]
struct MemoryFlags {
    /// Measure what each pod uses. It needs hostPID, and the right to write a Lease
    #[arg(long, switch = "false")]
    usage: bool,
    /// The time between readings
    #[arg(long, default_value = "5s", value_parser = period, value_name = "DURATION")]
    usage_period: Duration,
    /// Have the driver limit each container: off, auto (where it can) or required. The last two imply --usage
    #[arg(long, default_value = "off", value_parser = enforce, value_name = "MODE")]
    enforce: Enforce,
    /// The host's cgroups, from which the limits are read back
    #[arg(long, default_value = "/sys/fs/cgroup", value_name = "DIR")]
    cgroup_root: PathBuf,
}

fn enforce(text: &str) -> Result<Enforce, &'static str> {
    let modes = [("off", Enforce::Off), ("auto", Enforce::Auto), ("required", Enforce::Required)];
    modes.iter().find(|(name, _)| *name == text).map(|it| it.1).ok_or("expected off, auto or required")
}

#[derive(Args)]
#[command(next_help_heading = "Asking the kubelet")]
struct KubeletFlags {
    /// Ask the kubelet for its pods before the API server. Its certificate is not checked
    #[arg(long, switch = "false")]
    query_kubelet: bool,
    /// The kubelet's address
    #[arg(long, default_value = "0.0.0.0", value_name = "IP")]
    kubelet_address: IpAddr,
    /// Its port
    #[arg(long, default_value_t = 10250, value_name = "PORT")]
    kubelet_port: u16,
    /// A client certificate for it. With neither this nor a token, the API server's credentials are used
    #[arg(long, requires = "client_key", value_name = "FILE")]
    client_cert: Option<String>,
    /// That certificate's key
    #[arg(long, requires = "client_cert", value_name = "FILE")]
    client_key: Option<String>,
    /// A bearer token for it
    #[arg(long)]
    token: Option<String>,
    /// The deadline of a request to it
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u16).range(1..), value_name = "SECONDS")]
    timeout: u16,
}

#[derive(Args)]
#[command(next_help_heading = "Accepted for gpushare's sake")]
struct WithoutEffect {
    /// Has no effect, as in gpushare
    #[arg(long, switch = "false")]
    mps: bool,
    /// Has no effect: the log always goes to standard error
    #[arg(long, visible_alias = "alsologtostderr", switch = "true")]
    logtostderr: bool,
    /// Has no effect: see --log-level
    #[arg(long, visible_aliases = ["vmodule", "stderrthreshold", "log_dir", "log_backtrace_at"], value_name = "VALUE")]
    v: Vec<String>,
}

fn unit(text: &str) -> Result<Unit, String> {
    let units = [("GiB", Unit::GiB), ("MiB", Unit::MiB)];
    units.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|it| it.1).ok_or("expected GiB or MiB".into())
}

/// Go takes `-flag` for `--flag`. Under gpushare's name the binary is the agent.
pub fn with_go_flags(mut arguments: Vec<OsString>, reeve: &clap::Command) -> Vec<OsString> {
    if arguments.first().is_some_and(|program| Path::new(program).ends_with(STOCK_NAME)) {
        arguments.insert(1, "agent".into());
    }
    let flags = reeve.find_subcommand("agent").into_iter().chain([reeve]).flat_map(clap::Command::get_arguments);
    let names = Vec::from_iter(flags.filter_map(clap::Arg::get_long_and_visible_aliases).flatten());
    for argument in arguments.iter_mut().skip_while(|argument| *argument != "agent") {
        let flag = argument.to_str().and_then(|text| text.strip_prefix('-'));
        if let Some(flag) = flag.filter(|flag| flag.split('=').next().is_some_and(|name| names.contains(&name))) {
            *argument = format!("--{flag}").into();
        }
    }
    arguments
}

impl KubeletFlags {
    fn options(self) -> Option<KubeletQuery> {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let mut query = KubeletQuery::default();
        (query.address, query.token) = ((self.kubelet_address, self.kubelet_port).into(), given(self.token));
        query.client_certificate = given(self.client_cert).map(Into::into).zip(given(self.client_key).map(Into::into));
        query.timeout = Duration::from_secs(self.timeout.into());
        self.query_kubelet.then_some(query)
    }
}

/// Reads the variable as NVIDIA's device plugin does, which passes over what it does not understand.
fn disable_health_checks(agent: &mut Agent, list: &str) {
    for item in list.to_lowercase().split(',').map(str::trim).filter(|item| !item.is_empty()) {
        match item.parse() {
            Ok(xid) => agent.ignored_xids.push(xid),
            Err(_) if item == "all" || item == "xids" => agent.health_check = false,
            Err(_) => remark(&format!("{DISABLE}: {item:?} is no XID, and is passed over")),
        }
    }
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let mut agent = Agent::new(&self.node_name.unwrap_or_default());
        (agent.unit, agent.health_check, agent.listen) = (self.memory_unit, self.health_check, self.listen);
        (agent.nvml_library, agent.device_plugin_dir) = (self.nvml_library, self.device_plugin_dir);
        agent.ignored_xids = self.ignore_xids;
        disable_health_checks(&mut agent, &std::env::var(DISABLE).unwrap_or_default());
        (agent.cdi_kind, agent.cdi_spec_dirs) = (self.runtime.cdi_kind, self.runtime.cdi_spec_dirs);
        agent.dev_root = self.runtime.pass_device_specs.then_some(self.runtime.dev_root);
        (agent.enforce, agent.cgroup_root) = (self.memory.enforce, self.memory.cgroup_root);
        agent.usage_period = (self.memory.usage || agent.enforce != Enforce::Off).then_some(self.memory.usage_period);
        agent.query_kubelet = self.kubelet.options();
        if self.probe {
            return global.output.show(&agent.probe()?, describe);
        }
        if agent.node.is_empty() {
            return Err(usage("the agent needs its node's name; set NODE_NAME or pass --node-name"));
        }
        let mut access = self.service.access(global);
        access.skip_missing_kubeconfig = true;
        self.service
            .run(
                global,
                |engine| Policies::builtin(engine, &[Kind::PodOrder]),
                async |policies, stop| agent.run(&access, policies, stop).await,
            )
            .await
    }
}

fn describe(probe: &Probe) -> String {
    let row = |gpu: &reeve_cluster::ProbedGpu| {
        let [memory, reserved] = [gpu.memory_bytes, gpu.reserved_bytes].map(|bytes| format!("{} MiB", bytes >> 20));
        [gpu.index.to_string(), gpu.uuid.clone(), memory, gpu.size.to_string(), reserved, gpu.model.clone()]
    };
    let gpus = table(
        ["INDEX", "UUID", "MEMORY", &format!("SHARED ({:?})", probe.unit), "RESERVED", "MODEL"],
        probe.gpus.iter().map(row),
    );
    let gpus = if probe.gpus.is_empty() { "NVML shows no GPU that can be shared.".into() } else { gpus };
    probe.skipped.iter().fold(gpus, |text, gpu| format!("{text}\nGPU {} is skipped: {}", gpu.position, gpu.reason))
}
