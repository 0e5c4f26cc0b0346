//! Programs that tests run: to their end, or in the background.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{assert_has, source, until, wait_for};

/// A file of this build, or for `reeve` the one that `REEVE` names.
pub fn built(name: &str) -> PathBuf {
    let program = std::env::current_exe().unwrap();
    let folder = program.ancestors().skip(1).find(|folder| !folder.ends_with("deps"));
    folder.unwrap().join(name)
}

pub fn reeve() -> PathBuf {
    std::env::var_os("REEVE").map_or_else(|| built("reeve"), PathBuf::from)
}

/// The binary of an earlier release, which the Makefile builds from the history.
pub fn released() -> PathBuf {
    std::env::var_os("REEVE_RELEASED").expect("this runs through `make`").into()
}

/// The component of a policy's folder in the repository, which `make test` has built.
pub fn component(folder: &str) -> String {
    let file = source(folder).join("policy.wasm");
    assert!(file.exists(), "{} is missing; run `make components`", file.display());
    file.display().to_string()
}

pub fn unruly() -> Vec<u8> {
    std::fs::read(component("tests/guests/unruly")).unwrap()
}

/// The arguments that apply the `unruly` policy, with more of them.
pub fn apply_unruly(kind: &str, more: &str) -> String {
    format!("policy apply {} --kind {kind} {more}", component("tests/guests/unruly"))
}

pub fn signal(pid: u32, name: &str) {
    assert!(
        Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &pid.to_string()]).status().unwrap().success()
    );
}

pub struct Run {
    command: Command,
    input: Vec<u8>,
}

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    /// It cannot find the user's own cluster.
    pub fn new(program: impl AsRef<Path>) -> Self {
        let mut command = Command::new(program.as_ref());
        command.env("KUBECONFIG", "/nonexistent").env_remove("KUBERNETES_SERVICE_HOST");
        Self { command, input: Vec::new() }
    }

    pub fn words(mut self, arguments: &str) -> Self {
        self.command.args(arguments.split_whitespace());
        self
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn within(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn input(self, input: impl AsRef<[u8]>) -> Self {
        Self { input: input.as_ref().into(), ..self }
    }

    fn spawn(&mut self) -> Child {
        let spawned = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        spawned.unwrap_or_else(|error| panic!("{:?}: {error}", self.command))
    }

    /// It starts at once, not when the result is awaited.
    pub fn finish(mut self) -> impl Future<Output = Finished> {
        let mut child = self.spawn();
        let waiting = tokio::task::spawn_blocking(move || {
            let _ = child.stdin.take().unwrap().write_all(&self.input);
            child.wait_with_output().unwrap()
        });
        async {
            let output = waiting.await.unwrap();
            let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
            Finished { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
        }
    }

    pub fn start(mut self) -> Daemon {
        let (mut child, log) = (self.spawn(), Arc::new(Mutex::new(String::new())));
        let (lines, sink) = (BufReader::new(child.stderr.take().unwrap()).lines(), log.clone());
        std::thread::spawn(move || lines.map_while(Result::ok).for_each(|line| sink.lock().extend([&line, "\n"])));
        Daemon { child, log, http: crate::api::http_client().build().unwrap() }
    }
}

impl Finished {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}\n{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Returns what went to standard output.
    #[track_caller]
    pub fn fails(self, code: i32, message: &str) -> String {
        assert_has(&self.err, message);
        assert_eq!(self.code, code, "{}", self.err);
        self.out
    }
}

/// Killed when dropped. If the test is failing, its log is shown.
pub struct Daemon {
    child: Child,
    log: Arc<Mutex<String>>,
    http: reqwest::Client,
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("--- log of {}\n{}", self.pid(), &log[log.ceil_char_boundary(log.len().saturating_sub(6000))..]);
        }
    }
}

impl Daemon {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        self.log.lock().clone()
    }

    pub fn cpu_seconds(&self) -> f64 {
        let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(self.pid() as i32));
        std::time::Duration::from(clock.unwrap().now().unwrap()).as_secs_f64()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub async fn logs(&self, text: &str) {
        until(&format!("the log says {text:?}"), async || self.log.lock().contains(text)).await;
    }

    /// Sends SIGTERM, and expects a clean end.
    pub async fn stop(mut self) {
        signal(self.pid(), "TERM");
        assert!(wait_for("it stops", async || self.child.try_wait().unwrap()).await.success());
    }

    /// A line of `/proc/PID/status`, such as `VmRSS`, in MiB.
    pub fn memory(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }

    /// Where it says that it serves something.
    pub async fn address(&self, what: &str) -> String {
        let marker = format!("serving {what} address=");
        wait_for(&marker, async || Some(self.log.lock().split_once(&marker)?.1.lines().next()?.to_owned())).await
    }

    pub async fn admin(&self, route: &str) -> reqwest::Response {
        self.http.get(format!("http://{}{route}", self.address("metrics and health").await)).send().await.unwrap()
    }

    pub async fn ready(self) -> Self {
        until("it is ready", async || self.admin("/readyz").await.status() == 200).await;
        self
    }

    pub async fn metrics(&self) -> String {
        self.admin("/metrics").await.text().await.unwrap()
    }

    /// The values of the series that start with `reeve_` and `series`, which is a whole name and perhaps some labels.
    pub async fn series(&self, series: &str) -> Vec<f64> {
        let (metrics, prefix) = (self.metrics().await, format!("reeve_{series}"));
        let rests = metrics.lines().filter_map(|line| line.strip_prefix(&prefix));
        let rests = rests.filter(|rest| !rest.starts_with(|letter: char| letter == '_' || letter.is_alphanumeric()));
        rests.map(|rest| rest.rsplit(' ').next().unwrap().parse().unwrap()).collect()
    }

    /// Their sum. There must be one, so that a misspelt or removed metric does not read as zero.
    pub async fn metric(&self, series: &str) -> f64 {
        let values = self.series(series).await;
        assert!(!values.is_empty(), "there is no reeve_{series} in:\n{}", self.metrics().await);
        values.iter().sum()
    }

    pub async fn decisions(&self, kind: &str) -> f64 {
        self.metric(&format!("decisions_total{{kind=\"{kind}\"")).await
    }

    /// Waits until it has made this many decisions of a kind in all, and has written what follows from them.
    pub async fn settled(&self, kind: &str, decisions: f64) {
        let made = async || self.series(&format!("decisions_total{{kind=\"{kind}\"")).await.iter().sum::<f64>();
        let is_settled = async || made().await >= decisions && self.metric("queue_depth").await == 0.0;
        until(&format!("it has made {decisions} decisions of {kind}"), is_settled).await;
    }

    pub async fn extender(&self) -> Extender {
        let url = format!("http://{}/gpushare-scheduler", self.address("the scheduler extender").await);
        Extender { http: self.http.clone(), url }
    }
}

/// The extender, called as the scheduler calls it.
#[derive(Clone)]
pub struct Extender {
    pub http: reqwest::Client,
    pub url: String,
}

impl Extender {
    pub async fn call(&self, verb: &str, body: Value) -> Value {
        let reply = self.http.post(format!("{}/{verb}", self.url)).json(&body).send().await.unwrap();
        reply.error_for_status().unwrap().json().await.unwrap()
    }

    pub async fn filter(&self, pod: &Value, nodes: &[&str]) -> Value {
        self.call("filter", json!({"Pod": pod, "Nodes": null, "NodeNames": nodes})).await
    }

    /// The same port's filter for CNR taints.
    pub fn for_cnrs(self) -> Self {
        Self { url: self.url.replace("gpushare-scheduler", "cnr-scheduler"), ..self }
    }

    pub fn binding(pod: &Value, node: &str) -> Value {
        let metadata = &pod["metadata"];
        json!({"PodName": metadata["name"], "PodNamespace": metadata["namespace"], "PodUID": metadata["uid"], "Node": node})
    }

    /// Starts at once. The result is the error, empty on success.
    pub fn bind(&self, pod: &Value, node: &str) -> impl Future<Output = String> + use<> {
        let (extender, binding) = (self.clone(), Self::binding(pod, node));
        let call = tokio::spawn(async move { extender.call("bind", binding).await });
        async { call.await.unwrap()["Error"].as_str().unwrap().to_owned() }
    }
}

/// The files of a certificate for this machine and of its key, as `openssl req -x509` makes them.
pub async fn self_signed(folder: &Path, name: &str) -> (PathBuf, PathBuf) {
    let openssl = Run::new("openssl").words("req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost").within(folder);
    let files = format!("-addext subjectAltName=DNS:localhost,IP:127.0.0.1 -out {name}.crt -keyout {name}.key");
    openssl.words(&files).finish().await.ok();
    (folder.join(format!("{name}.crt")), folder.join(format!("{name}.key")))
}
