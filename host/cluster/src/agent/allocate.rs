//! Answers an Allocate: finds the pod, records the served container in the pod's annotations, and names its GPUs.

use std::collections::HashSet;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, value_parser};
use kube::config::AuthInfo;
use reeve_engine::flags::Switch;
use reeve_engine::{Instant, Kind, Policies};
use serde::Deserialize;
use tokio::sync::{Mutex, watch};
use tokio_util::task::TaskTracker;

use super::choose::{AllocateCall, Choice};
use super::limits::Limiter;
use super::plugin::created_at;
use super::response::RuntimeFlags;
use super::wire::ContainerResponse;
use crate::api::{Access, Client, KUBELET_PODS, NODES, Path, Write};
use crate::job::{Asker, Job};
use crate::jobs::pod_order::PodOrder;
use crate::jobs::{Locks, Proof};
use crate::objects::gpushare::INDEX;
use crate::objects::{BIND_KEY, Cordons, GpuResource, Meta, Object, Pod, Reduced, Table, null_as_default};
use crate::policy::fetch;
use crate::state::{NodeState, read_gpu_pods};
use crate::{Error, METRICS, Result, result_label};

const KUBELET_TRIES: usize = 9;
const PAUSE: Duration = Duration::from_millis(100);
/// How long a pod's status may lag after the kubelet has admitted or refused the pod, or seen it end.
const STATUS_LAG: Duration = Duration::from_secs(2);
/// How long to retry API errors. The kubelet admits no other pod meanwhile, but giving up fails the pod for good.
const OUTAGE: Duration = Duration::from_secs(30);

pub(crate) struct Allocator {
    pub node: String,
    pub kubelet_socket: PathBuf,
    pub client: Client,
    pub kubelet: Option<Client>,
    pub policies: Policies,
    pub table: watch::Receiver<Table>,
    pub runtime: RuntimeFlags,
    pub limiter: Option<Arc<Limiter>>,
    pub one_at_a_time: Mutex<()>,
    pub releases: TaskTracker,
}

/// What the kubelet asks for.
type Amount = (GpuResource, u64);

/// After a patch whose reply was lost: the pod before the patch, and the response to give if the patch was stored.
type Unconfirmed = Option<(Pod, ContainerResponse)>;

impl Allocator {
    pub async fn drain(&self) {
        let _idle = self.one_at_a_time.lock().await;
        self.releases.close();
        self.releases.wait().await;
        // Give the last response time to leave through the socket.
        tokio::time::sleep(PAUSE).await;
    }

    pub async fn allocate(&self, request: Amount) -> Result<ContainerResponse> {
        let _guard = self.one_at_a_time.lock().await;
        let served = self.serve_until_settled(request).await;
        METRICS.allocations.with_label_values(&[result_label(&served)]).inc();
        served.inspect_err(|error| tracing::error!(%error, request = request.1, "an Allocate is refused"))
    }

    async fn serve_until_settled(&self, request: Amount) -> Result<ContainerResponse> {
        let mut unconfirmed = None;
        if let Some(pods) = self.kubelets_pods().await {
            // The kubelet's pod list can lag behind our own patches, so a failure here is not final.
            match self.serve(request, &pods, true, &mut unconfirmed).await {
                Ok(response) => return Ok(response),
                Err(error) => tracing::debug!(%error, "asking the API server instead of the kubelet"),
            }
        }
        let (started, mut first_listed) = (std::time::Instant::now(), None);
        loop {
            let may_lag = started.elapsed() < STATUS_LAG;
            let attempt = async {
                let mut pods = read_gpu_pods(&self.client, &self.node).await?;
                // The kubelet cannot mean a pod that was bound after it asked.
                let uids =
                    first_listed.get_or_insert_with(|| Vec::from_iter(pods.iter().map(|pod| pod.facts.uid.clone())));
                pods.retain(|pod| uids.contains(&pod.facts.uid));
                self.serve(request, &pods, may_lag, &mut unconfirmed).await
            };
            match attempt.await {
                Err(Error::Refused(_)) if may_lag => {}
                Err(error) if error.is_transient() && started.elapsed() < OUTAGE => {}
                settled => return settled,
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// This node's GPU pods as the kubelet lists them. None unless at least one awaits GPU memory.
    async fn kubelets_pods(&self) -> Option<Vec<Arc<Pod>>> {
        #[derive(Deserialize)]
        struct PodList {
            #[serde(deserialize_with = "null_as_default")]
            items: Vec<Object<<Pod as Reduced>::Spec, <Pod as Reduced>::Status>>,
        }
        let (kubelet, path, started) = (self.kubelet.as_ref()?, KUBELET_PODS.all(), std::time::Instant::now());
        let mut failure = "it shows no pod that awaits GPU memory".to_owned();
        for _ in (0..KUBELET_TRIES).take_while(|_| started.elapsed() < STATUS_LAG) {
            match kubelet.read(&path).await.and_then(|reply| reply.decode::<PodList>()) {
                Ok(list) => {
                    let mut seen = HashSet::new();
                    let ours = |pod: &Pod| {
                        pod.uses_gpu() && pod.node.as_deref() == Some(&self.node) && seen.insert(pod.facts.uid.clone())
                    };
                    let pods: Vec<_> = list.items.into_iter().map(Pod::reduce).filter(ours).map(Arc::new).collect();
                    if pods.iter().any(|pod| pod.awaits_memory()) {
                        return Some(pods);
                    }
                }
                Err(error) => failure = error.to_string(),
            }
            tokio::time::sleep(PAUSE).await;
        }
        tracing::warn!(failure, "asking the API server instead of the kubelet");
        None
    }

    async fn serve(
        &self,
        (resource, request): Amount,
        pods: &[Arc<Pod>],
        may_lag: bool,
        unconfirmed: &mut Unconfirmed,
    ) -> Result<ContainerResponse> {
        if let Some((before, response)) = unconfirmed.as_ref()
            && pods.iter().any(|pod| pod.facts.uid == before.facts.uid && pod.served().len() > before.served().len())
        {
            self.release_lock_if_last(before);
            return Ok(response.clone());
        }
        let node: Meta = self.client.read(&NODES.named(&self.node).metadata_only(true)).await?.reduce()?;
        let (table, state) = (self.table.borrow().clone(), NodeState::of_metadata(&node));
        let call = AllocateCall {
            resource,
            request,
            pods,
            gpus: &table.gpus,
            cordons: Cordons::of(&state.node),
            kubelet_started: self.kubelet_started(),
            checkpoint: self.kubelet_socket.parent().and_then(super::checkpoint::read),
            may_lag,
        };
        let ranked = self.rank(&PodOrder::new(resource, request, pods, &table.gpus), &state).await?;
        let Choice { pod, gpus, repeated } = call.choose(ranked.as_deref()).map_err(Error::Refused)?;

        let mut response = self.runtime.respond(&node, pod, &gpus, request);
        if let Some(limiter) = &self.limiter {
            limiter.add(&mut response, pod, request, &gpus)?;
        }
        if !repeated {
            let patch = call.mark_served(pod, &gpus, self.client.now());
            if let Err(error) = self.client.write(Write::Merge, &Path::pod(&pod.id()), &patch).await {
                if error.is_uncertain() {
                    *unconfirmed = Some((pod.clone(), response));
                }
                return Err(error);
            }
            self.release_lock_if_last(pod);
        }
        tracing::info!(%pod, gpu = response.envs[INDEX], request, repeated, "allocated");
        Ok(response)
    }

    /// Asks `pod-order` for the next pod, or else the built-in, since a failed Allocate fails the pod for good.
    async fn rank(&self, allocate: &PodOrder, state: &NodeState) -> Result<Option<Arc<Pod>>> {
        let asker = Asker::live(&self.client, &self.policies, Kind::PodOrder);
        match allocate.evaluate(state, &asker).await {
            Ok(first) => return Ok(first),
            Err(error) => tracing::warn!(%error, "asking the built-in pod-order instead"),
        }
        let builtin = fetch::builtin(&self.policies.engine, Kind::PodOrder).await?;
        allocate.evaluate(state, &asker.with(Some(builtin))).await
    }

    /// Releases the bind lock if the container just served was the pod's last. `pod` is the state before that patch.
    fn release_lock_if_last(&self, pod: &Pod) {
        if pod.served().len() + 1 < pod.gpu_containers.len() {
            return;
        }
        let mut locks = Locks::new(&self.client, &self.policies);
        locks.through_status = true;
        let (node, proof) = (self.node.clone(), Proof::Owner(pod.id()));
        self.releases.spawn(async move {
            match locks.release(&node, BIND_KEY, &proof).await {
                Ok(_) | Err(Error::Refused(_)) => {}
                Err(error) => tracing::warn!(%error, "the bind lock is left for the controller to remove"),
            }
        });
    }

    /// When the kubelet started, by the API server's clock, so that it compares with the times on pods.
    fn kubelet_started(&self) -> Instant {
        let age = created_at(&self.kubelet_socket).and_then(|time| time.elapsed().ok()).unwrap_or_default();
        self.client.now().saturating_sub(age.as_nanos().try_into().unwrap_or(Instant::MAX))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Asking the kubelet")]
pub(crate) struct KubeletQuery {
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

impl KubeletQuery {
    /// None without `--query-kubelet`.
    pub async fn connect(&self, access: &Access) -> Result<Option<Client>> {
        if !self.query_kubelet {
            return Ok(None);
        }
        let address = SocketAddr::new(self.kubelet_address, self.kubelet_port);
        let url =
            format!("https://{address}").parse().map_err(|error| Error::Invalid(format!("{address}: {error}")))?;
        let mut config = kube::Config::new(url);
        // A kubelet's certificate is self-signed unless the cluster was set up otherwise.
        config.accept_invalid_certs = true;
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        config.auth_info = match (given(&self.client_cert).zip(given(&self.client_key)), given(&self.token)) {
            (None, None) => access.config().await?.0.auth_info,
            (files, token) => {
                let (client_certificate, client_key) = files.unzip();
                AuthInfo { client_certificate, client_key, token: token.map(Into::into), ..AuthInfo::default() }
            }
        };
        let request_timeout = Duration::from_secs(self.timeout.into());
        Access { request_timeout, ..access.clone() }.connect_with(config, None).map(Some)
    }
}
