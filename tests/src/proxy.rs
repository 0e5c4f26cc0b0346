//! A proxy in front of the real API server. It can fail, delay, hold or change a request, and cut or drop its reply.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::api::Api;
use crate::process::{Daemon, Run, reeve};

#[derive(Clone)]
pub struct Call {
    pub method: Method,
    /// With its query.
    pub uri: String,
    pub body: Vec<u8>,
}

impl Call {
    /// `METHOD URI`, where a watch's method is `WATCH`.
    pub fn line(&self) -> String {
        format!("{} {}", if self.uri.contains("watch=true") { "WATCH" } else { self.method.as_str() }, self.uri)
    }

    /// Whether its line has each word of `pattern`.
    pub fn is(&self, pattern: &str) -> bool {
        let line = self.line();
        pattern.split_whitespace().all(|word| line.contains(word))
    }
}

#[derive(Clone)]
pub enum Fault {
    /// Answered here, without reaching the server.
    Status(u16),
    Reply(u16, Value),
    /// A status with this many seconds as its `Retry-After`.
    RetryAfter(u16, u32),
    /// A watch that the server ends with 410 Gone.
    Gone,
    /// Never answered.
    Hang,
    /// A watch that opens and then says nothing.
    Mute,
    /// Carried out, but its reply is lost.
    DropReply,
    Delay(Duration),
    CutAfter(Duration),
    Hold(Gate),
    Edit(fn(&mut Call)),
}

/// Holds requests until it is opened.
#[derive(Clone, Default)]
pub struct Gate {
    arrived: CancellationToken,
    opened: CancellationToken,
}

impl Gate {
    pub async fn arrival(&self) {
        tokio::time::timeout(crate::PATIENCE, self.arrived.cancelled()).await.expect("the request never came");
    }

    pub fn open(&self) {
        self.opened.cancel();
    }
}

type Rule = Box<dyn FnMut(&Call) -> Option<Fault> + Send>;

struct Shared {
    api: Api,
    user: String,
    rules: Mutex<Vec<Rule>>,
    calls: Mutex<Vec<String>>,
    /// Each value is sent to the watches that are open: a pattern, and whether to mute them and not cut them.
    interruptions: watch::Sender<(String, bool)>,
    clock_shift: AtomicI64,
}

#[derive(Clone)]
pub struct Proxy {
    shared: Arc<Shared>,
    pub kubeconfig: std::path::PathBuf,
}

impl Proxy {
    /// What passes through it is in the audit log under the impersonated name `user`.
    pub async fn start(api: &Api, user: &str) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let kubeconfig = api.folder.join(format!("kubeconfig-{}", address.port()));
        std::fs::write(&kubeconfig, kubeconfig_for(json!({"server": format!("http://{address}")}), json!({}))).unwrap();
        let shared = Arc::new(Shared {
            api: api.clone(),
            user: user.into(),
            rules: Mutex::default(),
            calls: Mutex::default(),
            interruptions: watch::Sender::default(),
            clock_shift: AtomicI64::new(0),
        });
        let routes = axum::Router::new().fallback(handle).with_state(shared.clone());
        let listener = axum::serve::ListenerExt::tap_io(listener, |socket| drop(socket.set_nodelay(true)));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { shared, kubeconfig }
    }

    pub fn reeve(&self, arguments: &str) -> Run {
        Run::new(reeve()).env("KUBECONFIG", &self.kubeconfig).words(arguments)
    }

    pub async fn controller(&self, flags: &str) -> Daemon {
        self.reeve("controller --listen 127.0.0.1:0").words(flags).start().ready().await
    }

    /// The first rule that gives a fault decides.
    pub fn rule(&self, rule: impl FnMut(&Call) -> Option<Fault> + Send + 'static) {
        self.shared.rules.lock().push(Box::new(rule));
    }

    pub fn times(&self, mut times: usize, pattern: &str, fault: Fault) {
        let pattern = pattern.to_owned();
        self.rule(move |call| (times > 0 && call.is(&pattern)).then(|| fault.clone()).inspect(|_| times -= 1));
    }

    pub fn always(&self, pattern: &str, fault: Fault) {
        self.times(usize::MAX, pattern, fault);
    }

    /// Holds the next request that matches.
    pub fn hold(&self, pattern: &str) -> Gate {
        let gate = Gate::default();
        self.times(1, pattern, Fault::Hold(gate.clone()));
        gate
    }

    pub fn heal(&self) {
        self.shared.rules.lock().clear();
    }

    pub fn cut_watches(&self, pattern: &str) {
        self.shared.interruptions.send_replace((pattern.into(), false));
    }

    /// Those that are open, and those to come.
    pub fn mute_watches(&self, pattern: &str) {
        self.always(&format!("WATCH {pattern}"), Fault::Mute);
        self.shared.interruptions.send_replace((pattern.into(), true));
    }

    /// Makes the server's clock seem this many seconds ahead of the machine's.
    pub fn shift_clock(&self, seconds: i64) {
        self.shared.clock_shift.store(seconds, Relaxed);
    }

    /// How many requests so far have each word of `pattern` in their line.
    pub fn count(&self, pattern: &str) -> usize {
        self.shared
            .calls
            .lock()
            .iter()
            .filter(|line| pattern.split_whitespace().all(|word| line.contains(word)))
            .count()
    }

    pub fn writes(&self, pattern: &str) -> usize {
        ["POST", "PUT", "PATCH", "DELETE"].iter().map(|method| self.count(&format!("{method} {pattern}"))).sum()
    }

    pub async fn saw(&self, times: usize, pattern: &str) {
        crate::until(&format!("{pattern} was requested {times} times"), async || self.count(pattern) >= times).await;
    }
}

pub fn kubeconfig_for(cluster: Value, user: Value) -> String {
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "it",
        "clusters": [{"name": "it", "cluster": cluster}],
        "users": [{"name": "it", "user": user}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
    });
    config.to_string()
}

fn broken() -> Response {
    Body::from_stream(futures::stream::iter([Err::<Vec<u8>, _>(std::io::Error::other("cut"))])).into_response()
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, usize::MAX).await else { return broken() };
    let mut call = Call { method: parts.method, uri: parts.uri.to_string(), body: body.into() };
    shared.calls.lock().push(call.line());
    let fault = shared.rules.lock().iter_mut().find_map(|rule| rule(&call));
    let status = |code| json!({"kind": "Status", "code": code, "message": "injected"});
    let answer = |code, body: Value| (StatusCode::from_u16(code).unwrap(), format!("{body}\n")).into_response();
    match fault {
        Some(Fault::Status(code)) => return answer(code, status(code)),
        Some(Fault::Reply(code, body)) => return answer(code, body),
        Some(Fault::RetryAfter(code, seconds)) => {
            return ([(header::RETRY_AFTER, seconds)], answer(code, status(code))).into_response();
        }
        Some(Fault::Gone) => return answer(200, json!({"type": "ERROR", "object": status(410)})),
        Some(Fault::Hang) => return std::future::pending().await,
        Some(Fault::Mute) => {
            return Body::from_stream(futures::stream::pending::<std::io::Result<Vec<u8>>>()).into_response();
        }
        Some(Fault::Edit(edit)) => edit(&mut call),
        _ => {}
    }
    // A task of its own, so that a held request still lands after its sender has given up.
    tokio::spawn(forward(shared, call, parts.headers, fault)).await.unwrap_or_else(|_| broken())
}

async fn forward(shared: Arc<Shared>, call: Call, mut headers: HeaderMap, fault: Option<Fault>) -> Response {
    let interruptions = shared.interruptions.subscribe();
    match &fault {
        Some(Fault::Delay(delay)) => tokio::time::sleep(*delay).await,
        Some(Fault::Hold(gate)) => {
            gate.arrived.cancel();
            gate.opened.cancelled().await;
        }
        _ => {}
    }
    headers.remove(header::HOST);
    headers.remove(header::CONTENT_LENGTH);
    let request =
        shared.api.http.request(call.method.clone(), format!("{}{}", shared.api.url, call.uri)).headers(headers);
    let request = request.header("impersonate-user", &shared.user).header("impersonate-group", "system:masters");
    let (Ok(reply), false) = (request.body(call.body.clone()).send().await, matches!(fault, Some(Fault::DropReply)))
    else {
        return broken();
    };
    let date = chrono::Utc::now() + chrono::TimeDelta::seconds(shared.clock_shift.load(Relaxed));
    let (status, date) = (reply.status(), [(header::DATE, date.format("%a, %d %b %Y %H:%M:%S GMT").to_string())]);
    if !call.is("WATCH") {
        return reply.bytes().await.map_or_else(|_| broken(), |body| (status, date, body).into_response());
    }

    let lifetime = if let Some(Fault::CutAfter(lifetime)) = fault { lifetime } else { Duration::from_secs(86_400) };
    let (deadline, events) = (tokio::time::Instant::now() + lifetime, reply.bytes_stream().boxed());
    let body = futures::stream::unfold(
        (events, interruptions, call),
        move |(mut events, mut interruptions, call)| async move {
            let cut = || Err(std::io::Error::other("cut"));
            let event = loop {
                tokio::select! {
                    biased;
                    Ok(()) = interruptions.changed() => {
                        let (pattern, mute) = interruptions.borrow().clone();
                        match (call.is(&pattern), mute) {
                            (true, true) => std::future::pending().await,
                            (true, false) => break cut(),
                            (false, _) => {}
                        }
                    }
                    () = tokio::time::sleep_until(deadline) => break cut(),
                    event = events.next() => break event?.or_else(|_| cut()),
                }
            };
            Some((event, (events, interruptions, call)))
        },
    );
    (status, date, Body::from_stream(body)).into_response()
}
