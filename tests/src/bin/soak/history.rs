//! Every change that etcd stores, in its order. Unlike a watch or the audit log, it has no gap when the server restarts.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use base64::prelude::{BASE64_STANDARD, Engine};
use reeve_tests::api::{Api, CONFIG_MAPS};
use serde_json::{Value, json};

const LAST: &str = "end-of-history";

pub struct Change {
    /// When it was recorded, in seconds since the epoch; a little after it was stored.
    pub time: f64,
    /// etcd's folder for its kind, such as `minions` for Nodes.
    pub kind: String,
    pub name: String,
    /// Null if it was deleted.
    pub object: Value,
}

pub fn now() -> f64 {
    chrono::Utc::now().timestamp_micros() as f64 / 1e6
}

pub struct Recorder {
    api: Api,
    watch: Child,
    file: PathBuf,
    complete: mpsc::Receiver<()>,
}

impl Recorder {
    pub fn start(api: &Api) -> Self {
        let mut watch = Command::new("etcdctl");
        watch.args(["watch", "--prefix", "/registry/", "--rev=1", "--write-out=json", "--endpoints"]);
        let mut watch = watch.arg(std::env::var("ETCD_URL").unwrap()).stdout(Stdio::piped()).spawn().unwrap();
        let (file, (done, complete)) = (api.folder.join("history"), mpsc::channel());
        let (lines, mut sink) =
            (BufReader::new(watch.stdout.take().unwrap()).lines(), BufWriter::new(File::create(&file).unwrap()));
        let last_key = BASE64_STANDARD.encode(format!("/registry/configmaps/default/{LAST}"));
        std::thread::spawn(move || {
            for line in lines.map(Result::unwrap).take_while(|line| !line.contains(&last_key)) {
                writeln!(sink, "{} {line}", now()).unwrap();
            }
            sink.flush().map(|()| done.send(())).unwrap().unwrap();
        });
        Self { api: api.clone(), watch, file, complete }
    }

    pub async fn finish(mut self) -> impl Iterator<Item = Change> {
        assert!(self.watch.try_wait().unwrap().is_none(), "the recording stopped early");
        self.api.create(CONFIG_MAPS, json!({"metadata": {"name": LAST}})).await;
        self.complete.recv_timeout(reeve_tests::PATIENCE).unwrap();
        self.watch.kill().and_then(|()| self.watch.wait()).unwrap();
        BufReader::new(File::open(&self.file).unwrap()).lines().map(Result::unwrap).flat_map(|line| changes(&line))
    }
}

fn changes(line: &str) -> Vec<Change> {
    let (time, response) = line.split_once(' ').unwrap();
    let decode = |text: &Value| BASE64_STANDARD.decode(text.as_str().unwrap_or_default()).unwrap();
    let change = |event: &Value| {
        let key = String::from_utf8(decode(&event["kv"]["key"])).unwrap();
        let (kind, name) = (key.split('/').nth(2)?.into(), key.rsplit('/').next()?.into());
        let is_deletion = event["type"] == 1;
        let object =
            if is_deletion { Value::Null } else { serde_json::from_slice(&decode(&event["kv"]["value"])).ok()? };
        Some(Change { time: time.parse().unwrap(), kind, name, object })
    };
    serde_json::from_str::<Value>(response).unwrap()["Events"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(change)
        .collect()
}
