//! The `reeve` binary: flags in, calls to the two libraries, tables or JSON out.

mod flags;
mod from;
mod gpus;
mod input;
mod lock;
mod output;
mod pod;
mod policy;
mod service;
mod status;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;

use crate::flags::Global;

/// A Kubernetes host whose decisions are WebAssembly components.
///
/// Exit codes: 0 done, 1 failed, 2 bad usage, 3 refused (a lock that is held or not yours, a failed case, a refused
/// policy, differences found).
#[derive(Parser)]
#[command(name = "reeve", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    /// Keep CNRs, taints and locks right, and serve the scheduler extender
    Controller(Box<service::ControllerFlags>),
    /// Publish this node's GPUs, and hand them out to the kubelet
    Agent(Box<service::AgentFlags>),
    /// Show the policies in force, the leader, taints, locks and the disruption guard
    Status(status::Flags),
    /// Show GPU memory in use, by node, GPU and pod
    Gpus(gpus::Flags),
    /// Take, release and list node locks
    Lock(lock::Flags),
    /// Create, get, bind and delete pods, and update their status
    #[command(subcommand)]
    Pod(pod::Command),
    /// Write, test, preview and apply policies
    #[command(subcommand)]
    Policy(policy::Command),
    /// Print all that `policy plan`, `explain` and `simulate` read of the cluster, for their --from
    Snapshot,
    /// Print the Policy CRD
    Crds {
        /// Print a minimal CNR CRD too, for a cluster without Katalyst
        #[arg(long)]
        cnr: bool,
    },
    /// Make the certificates of the extender and the scheduler in a Secret, unless that exists; or renew them
    Certificates(reeve_cluster::Certificates),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print docs/commands.md
    #[command(hide = true)]
    Reference,
}

fn main() -> ExitCode {
    let cli = Cli::parse_from(service::with_go_flags(std::env::args_os().collect(), &Cli::command()));
    cli.global.start_logging();
    // One thread is enough for the I/O: all but quick policy calls run on the blocking threads, at most four for each kind.
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(12).enable_all().build();
    output::exit_code(runtime.map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(cli.command, &cli.global));
        runtime.shutdown_background();
        outcome
    }))
}

async fn run(command: Command, global: &Global) -> Result<()> {
    if global.output == output::Format::Junit && !matches!(command, Command::Policy(policy::Command::Test(_))) {
        return Err(output::usage("only `reeve policy test` has -o junit"));
    }
    if global.output != output::Format::Table && matches!(command, Command::Completions { .. } | Command::Reference) {
        return Err(output::usage("a completion script has only one form; leave -o out"));
    }
    match command {
        Command::Controller(flags) => flags.run(global).await,
        Command::Agent(flags) => flags.run(global).await,
        Command::Status(flags) => flags.run(global).await,
        Command::Gpus(flags) => flags.run(global).await,
        Command::Lock(flags) => flags.run(global).await,
        Command::Pod(command) => command.run(global).await,
        Command::Policy(command) => command.run(global).await,
        Command::Snapshot => {
            let snapshot = reeve_cluster::commands::snapshot(&global.client().await?, &global.engine()?).await?;
            let format = if global.output == output::Format::Json { global.output } else { output::Format::Yaml };
            format.show(&snapshot, |_| String::new())
        }
        Command::Crds { cnr } => {
            let of_cnrs = cnr.then(|| reeve_engine::yaml::read(reeve_cluster::CNR_CRD.as_bytes()));
            let of_cnrs = of_cnrs.transpose().map_err(anyhow::Error::msg)?;
            global.output.show_objects(&Vec::from_iter([reeve_cluster::policy::crd()].into_iter().chain(of_cnrs)))
        }
        Command::Certificates(flags) => {
            let (has_changed, outcome) = flags.run(&global.client().await?).await?;
            let result = json!({"secret": flags.secret, "created": has_changed && !flags.renew, "renewed": has_changed && flags.renew});
            global.output.show(&result, |_| format!("Secret {} {outcome}", flags.secret))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reeve", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
        Command::Reference => {
            let options = clap_markdown::MarkdownOptions::new().title("Commands".into()).show_footer(false);
            let page = clap_markdown::help_markdown_custom::<Cli>(&options.show_table_of_contents(false));
            output::print(&page.replace(" <BOOL>", "[=BOOL]"))
        }
    }
}
