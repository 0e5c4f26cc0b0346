//! Flags that several commands share.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, Args, ValueEnum, value_parser};
use reeve_cluster::{Access, Client};
use reeve_engine::signature::{PublicKey, Verifier};
use reeve_engine::{Builtin, Engine, Instant, Kind, Limits, Policies, PolicyDir, parse_instant, syntax};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::cache;
use crate::output::{Format, remark};

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The form of the result: table, json or yaml; for `policy test` also junit
    #[arg(short, long, global = true, default_value = "table", value_name = "FORMAT", hide_possible_values = true)]
    pub output: Format,
    /// Without it: $KUBECONFIG, then the pod's credentials, then ~/.kube/config
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, global = true)]
    context: Option<String>,
    /// Where the controller keeps its Lease and ConfigMaps; for `pod`, the pod's. Without it: this pod's, else the
    /// context's
    #[arg(short, long, global = true, value_parser = name)]
    pub namespace: Option<String>,
    /// Requests a second; 0 for no limit
    #[arg(long, global = true, default_value_t = 1000.0, allow_negative_numbers = true, value_name = "RATE")]
    kube_api_qps: f64,
    /// Requests at once, above that rate
    #[arg(long, global = true, default_value_t = 1000, value_name = "COUNT")]
    kube_api_burst: u32,
    /// The deadline of each request
    #[arg(long, global = true, default_value = "10s", value_parser = period, value_name = "DURATION")]
    request_timeout: Duration,
    /// Load only modules that this public key has signed, and built-ins. Repeat it for more keys
    #[arg(long, global = true, value_name = "FILE")]
    policy_key: Vec<PathBuf>,
    /// With --policy-key: a built-in that may be given settings, by its kind or as `cel`. Repeat it for more
    #[arg(long, global = true, value_delimiter = ',', value_name = "NAME")]
    policy_allow_builtin: Vec<Builtin>,
    /// The largest component, in MiB
    #[arg(long, global = true, default_value_t = 64, value_parser = value_parser!(u16).range(1..=2048), value_name = "MIB")]
    policy_max_size: u16,
    /// The most memory of one policy call, in MiB
    #[arg(long, global = true, default_value_t = 64, value_parser = value_parser!(u16).range(1..=2048), value_name = "MIB")]
    policy_max_memory: u16,
    /// The most work of one policy call: about one unit for each Wasm instruction
    #[arg(long, global = true, default_value_t = Limits::default().fuel, value_name = "UNITS")]
    policy_fuel: u64,
    /// The longest policy call, as a backstop for the fuel
    #[arg(long, global = true, default_value = "10s", value_parser = period, value_name = "DURATION")]
    policy_timeout: Duration,
    /// off, error, warn, info, debug or trace
    #[arg(long, global = true, default_value = "info", value_name = "LEVEL")]
    log_level: LevelFilter,
    /// The form of the log, which goes to standard error
    #[arg(long, global = true, default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Global {
    pub fn start_logging(&self) {
        // The libraries' own logs repeat the errors that they return.
        let only_ours = tracing_subscriber::registry().with(Targets::new().with_target("reeve", self.log_level));
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        match self.log_format {
            LogFormat::Text => only_ours.with(lines.with_ansi(std::io::stderr().is_terminal())).init(),
            LogFormat::Json => only_ours.with(lines.json().flatten_event(true)).init(),
        }
    }

    pub fn access(&self) -> Access {
        let mut access = Access::default();
        (access.kubeconfig, access.context) = (self.kubeconfig.clone(), self.context.clone());
        (access.namespace, access.request_timeout) = (self.namespace.clone(), self.request_timeout);
        (access.qps, access.burst) = (self.kube_api_qps, self.kube_api_burst);
        access
    }

    pub async fn client(&self) -> Result<Client> {
        Ok(self.access().connect().await?)
    }

    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        (limits.size, limits.memory) =
            (usize::from(self.policy_max_size) << 20, usize::from(self.policy_max_memory) << 20);
        (limits.fuel, limits.timeout) = (self.policy_fuel, self.policy_timeout);
        limits
    }

    fn verifier(&self) -> Result<Verifier> {
        let mut verifier = verifier(&self.policy_key)?;
        verifier.allowed_builtins = self.policy_allow_builtin.clone();
        Ok(verifier)
    }

    pub fn uncached_engine(&self) -> Result<Engine> {
        Ok(Engine::new(self.limits())?.with_verifier(self.verifier()?))
    }

    /// For a command, which starts anew each time and so keeps what it compiles.
    pub fn engine(&self) -> Result<Engine> {
        let cached = |folder: PathBuf| Ok(Engine::with_cache(self.limits(), &folder)?);
        let engine = cache::folder().and_then(|folder| folder.map(cached).transpose());
        let engine = engine.inspect_err(|error| remark(&format!("warning: compiled code is not cached: {error:#}")));
        Ok(engine.ok().flatten().map_or_else(|| Engine::new(self.limits()), Ok)?.with_verifier(self.verifier()?))
    }

    /// For a command that decides nothing, and so need not wait for a policy to compile.
    pub fn no_policies(&self) -> Result<Policies> {
        Ok(Policies::builtin(self.engine()?, &[])?)
    }
}

pub fn verifier(key_files: &[PathBuf]) -> Result<Verifier> {
    let mut verifier = Verifier::default();
    for file in key_files {
        verifier.keys.extend(PublicKey::read(file)?);
    }
    Ok(verifier)
}

#[derive(Args)]
pub struct Folder {
    /// A folder of KIND.wasm and KIND.yaml files, which win over the cluster's Policy objects
    #[arg(long, global = true, value_name = "DIR")]
    pub policy_dir: Option<PathBuf>,
}

impl Folder {
    /// The built-in of `kind`, or what the folder has for it. Bad files are an error.
    pub fn read(&self, engine: Engine, kind: Kind) -> Result<Policies> {
        let policies = Policies::builtin(engine, &[kind])?;
        self.policy_dir.as_ref().map(|path| PolicyDir::open(path, &policies)).transpose()?;
        if let Some(problem) = policies.in_force(kind).problem {
            bail!(problem);
        }
        Ok(policies)
    }
}

/// A boolean flag as Go has them: `--flag`, `--flag=true` or `--flag=false`.
pub trait Switch {
    fn switch(self, default: &'static str) -> Self;
}

impl Switch for Arg {
    fn switch(self, default: &'static str) -> Self {
        let optional = self.action(ArgAction::Set).num_args(0..=1).require_equals(true).required(false);
        let parsed = optional.value_parser(clap::builder::BoolishValueParser::new()).value_name("BOOL");
        parsed.default_value(default).default_missing_value("true").hide_possible_values(true)
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let within = |duration: &Duration| *duration <= Duration::from_secs(366 * 86_400);
    Some(syntax::duration(text)?).filter(within).ok_or_else(|| "expected at most a year".into())
}

pub fn period(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|period| !period.is_zero()).ok_or_else(|| "expected more than zero".into())
}

pub fn instant(text: &str) -> Result<Instant, String> {
    parse_instant(text).ok_or_else(|| "expected a time such as 2030-01-01T00:00:00Z".into())
}

pub fn name(text: &str) -> Result<String, String> {
    syntax::is_subdomain(text)
        .then(|| text.into())
        .ok_or_else(|| "expected lower-case letters, digits, '-' and '.'".into())
}

/// `HOST:PORT`, or `:PORT` for every interface.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    let address = match text.strip_prefix(':').and_then(|port| port.parse().ok()) {
        Some(port) => Some((Ipv4Addr::UNSPECIFIED, port).into()),
        None => text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next()),
    };
    address.ok_or_else(|| "expected HOST:PORT or :PORT".into())
}
