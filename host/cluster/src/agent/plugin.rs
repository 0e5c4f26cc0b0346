//! A device plugin's socket, and its registration with each new kubelet. Each resource has a plugin of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::stream::{BoxStream, StreamExt};
use parking_lot::Mutex;
use tokio::net::UnixListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{sleep, timeout};
use tokio_stream::wrappers::{UnixListenerStream, WatchStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::codegen::StdError;
use tonic::transport::{Endpoint, Server};
use tonic::{Request, Response, Status};

use super::allocate::Allocator;
use super::checkpoint;
use super::wire::device_plugin_server::{DevicePlugin, DevicePluginServer};
use super::wire::registration_client::RegistrationClient;
use super::wire::{self, AllocateRequest, AllocateResponse, DeviceList, Empty, RegisterRequest, device_id};
use crate::objects::{GpuResource, Pod, Table};
use crate::{Error, Never, Result, with_causes};

pub(crate) const KUBELET_SOCKET: &str = "kubelet.sock";
const POLL: Duration = Duration::from_millis(100);
const REGISTRATION_DEADLINE: Duration = Duration::from_secs(15);
/// Time for the kubelet to drop a connection. From 1.37 it refuses a socket that it still counts as connected.
const AFTER_A_STREAM: Duration = Duration::from_secs(1);
const AFTER_A_REFUSAL: ExponentialBuilder =
    ExponentialBuilder::new().with_max_delay(Duration::from_secs(30)).without_max_times();

pub(crate) struct Plugin {
    folder: PathBuf,
    socket: Mutex<String>,
    resource: GpuResource,
    allocator: Arc<Allocator>,
    /// See [`reserved_ids_in_use`].
    kept_ids: Arc<HashSet<String>>,
    /// The open ListAndWatch streams. They outlive the gRPC server that accepted them, so `closing` ends them.
    streams: TaskTracker,
    closing: Mutex<CancellationToken>,
    is_registered: AtomicBool,
}

/// The time tells a socket apart from a later socket of the same name.
pub(crate) fn created_at(socket: &Path) -> Option<SystemTime> {
    socket.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Plugin {
    pub fn new(
        folder: &Path,
        resource: GpuResource,
        allocator: Arc<Allocator>,
        pods: &[Arc<Pod>],
    ) -> Result<Arc<Self>> {
        let advice = "mount the kubelet's device-plugins folder there, or pass --device-plugin-dir";
        let folder =
            folder.canonicalize().map_err(|error| Error::Failed(format!("{}: {error}; {advice}", folder.display())))?;
        let kept_ids = reserved_ids_in_use(&folder, &allocator.table.borrow(), pods).into();
        let socket = if resource == GpuResource::Memory { "aliyungpushare.sock" } else { "reeve-gpu-percent.sock" };
        Ok(Self {
            folder,
            socket: Mutex::new(socket.into()),
            resource,
            allocator,
            kept_ids,
            streams: TaskTracker::new(),
            closing: Mutex::default(),
            is_registered: false.into(),
        }
        .into())
    }

    pub fn is_registered(&self) -> bool {
        self.is_registered.load(Relaxed)
    }

    pub async fn run(self: &Arc<Self>) -> Never {
        let mut hangups = signal(SignalKind::hangup()).ok();
        let (mut last_failure, mut pauses) = (None, AFTER_A_REFUSAL.build());
        loop {
            let kubelet = created_at(&self.folder.join(KUBELET_SOCKET));
            let served = tokio::select! {
                served = self.serve(kubelet) => served,
                Some(()) = self.hangup_while_disconnected(hangups.as_mut()) => Ok(()),
            };
            self.is_registered.store(false, Relaxed);
            let mut pause = if self.streams.is_empty() { POLL } else { AFTER_A_STREAM };
            std::mem::take(&mut *self.closing.lock()).cancel();
            match served.as_ref().err().and_then(|error| error.downcast_ref::<Status>()) {
                Some(refusal) => {
                    // This kubelet will never free the socket's name, so take a new name.
                    if refusal.message().contains("already connected") {
                        self.remove_socket();
                        *self.socket.lock() = format!("reeve-{:08x}.sock", fastrand::u32(..));
                    }
                    pause = pauses.next().unwrap_or(pause);
                }
                None => pauses = AFTER_A_REFUSAL.build(),
            }
            let failure = served.err().map(|error| with_causes(&*error));
            if let Some(error) = failure.as_ref().filter(|_| failure != last_failure) {
                tracing::warn!(error, "not registered with the kubelet in {}; trying on", self.folder.display());
            }
            last_failure = failure;
            let _ = timeout(pause, self.while_kubelet_is(kubelet, || true)).await;
        }
    }

    async fn hangup_while_disconnected(&self, hangups: Option<&mut Signal>) -> Option<()> {
        let hangups = hangups?;
        loop {
            hangups.recv().await?;
            if self.streams.is_empty() {
                return Some(());
            }
            tracing::info!("SIGHUP is ignored, since the kubelet is connected");
        }
    }

    async fn while_kubelet_is(&self, kubelet: Option<SystemTime>, also: impl Fn() -> bool) {
        while created_at(&self.folder.join(KUBELET_SOCKET)) == kubelet && also() {
            sleep(POLL).await;
        }
    }

    fn remove_socket(&self) {
        let _ = std::fs::remove_file(self.folder.join(&*self.socket.lock()));
    }

    /// Serves and registers the plugin. Returns when a new kubelet starts, since that deletes the folder's sockets.
    async fn serve(self: &Arc<Self>, kubelet: Option<SystemTime>) -> Result<(), StdError> {
        let name = self.socket.lock().clone();
        let (ours, kubelets) = (self.folder.join(&name), self.folder.join(KUBELET_SOCKET));
        self.remove_socket();
        let connections = UnixListenerStream::new(UnixListener::bind(&ours)?);
        let server = Server::builder().serve_with_incoming(DevicePluginServer::from_arc(self.clone()), connections);
        let register = async {
            let endpoint =
                Endpoint::from_shared(format!("unix://{}", kubelets.display()))?.timeout(REGISTRATION_DEADLINE);
            let (version, resource_name) = ("v1beta1".into(), self.resource.to_string());
            let request = RegisterRequest { version, endpoint: name, resource_name };
            RegistrationClient::new(endpoint.connect().await?).register(request).await?;
            tracing::info!(resource = %self.resource, "registered with the kubelet");
            self.is_registered.store(true, Relaxed);
            self.while_kubelet_is(kubelet, || ours.exists()).await;
            Ok(())
        };
        tokio::select! {
            ended = server => Ok(ended?),
            outdated = register => outdated,
        }
    }

    /// Lets a running Allocate finish, since an interrupted Allocate fails its pod.
    pub async fn stop(&self) {
        self.remove_socket();
        let _ = timeout(Duration::from_secs(5), self.allocator.drain()).await;
    }
}

#[tonic::async_trait]
impl DevicePlugin for Plugin {
    type ListAndWatchStream = BoxStream<'static, Result<DeviceList, Status>>;

    async fn options(&self, _: Request<Empty>) -> Result<Response<Empty>, Status> {
        Ok(Response::new(Empty {}))
    }

    async fn list_and_watch(&self, _: Request<Empty>) -> Result<Response<Self::ListAndWatchStream>, Status> {
        let (open, closing, kept) = (self.streams.token(), self.closing.lock().clone(), self.kept_ids.clone());
        let by_percent = self.resource == GpuResource::Percent;
        let lists = WatchStream::new(self.allocator.table.clone()).map(move |table| {
            let _open = &open;
            let devices = if by_percent {
                wire::percents(&table).collect()
            } else {
                wire::devices(&table, &kept, wire::is_healthy(&table)).collect()
            };
            Ok(DeviceList { devices })
        });
        Ok(Response::new(lists.take_until(closing.cancelled_owned()).boxed()))
    }

    /// Fails with a gRPC error, because the kubelet would reuse a response without a GPU for the pod's whole life.
    async fn allocate(&self, request: Request<AllocateRequest>) -> Result<Response<AllocateResponse>, Status> {
        let mut containers = Vec::new();
        for container in request.into_inner().containers {
            let response = self.allocator.allocate((self.resource, container.device_ids.len() as u64)).await;
            containers.push(response.map_err(|error| Status::failed_precondition(error.to_string()))?);
        }
        Ok(Response::new(AllocateResponse { containers }))
    }
}

/// The device IDs in driver-reserved memory that the node's GPU `pods` hold or may need. gpushare's plugin lists that
/// memory too, and a restarting kubelet fails any pod whose IDs are no longer listed.
fn reserved_ids_in_use(folder: &Path, table: &Table, pods: &[Arc<Pod>]) -> HashSet<String> {
    let reserved = table.gpus.iter().flat_map(|gpu| (gpu.size..gpu.physical_size()).map(|unit| device_id(gpu, unit)));
    let mut reserved = HashSet::from_iter(reserved.filter(|_| !pods.is_empty()));
    if let Some(entries) = checkpoint::read(folder).filter(|_| !pods.iter().any(|pod| pod.awaits_memory())) {
        let live = entries.iter().filter(|entry| pods.iter().any(|pod| *pod.facts.uid == entry.pod));
        let held = HashSet::<&String>::from_iter(live.flat_map(|entry| entry.ids.values().flatten()));
        reserved.retain(|id| held.contains(id));
    }
    reserved
}
