image:
  # Required. There is no public image: build one with `make image` and push it.
  repository: ""
  # Empty for the chart's appVersion.
  tag: ""
  # sha256:…, which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
# For every object and pod.
commonLabels: {}
# Leave the user ID to OpenShift, and let the agent use the privileged security context constraint.
openshift: false
# The ResourceQuota without which GKE admits no pod of a system-*-critical priority class, such as the agent.
criticalPodsQuota: true
# A FlowSchema that has the API server serve the leaders' Leases ahead of other requests.
flowSchema: true

log:
  level: info
  # text or json
  format: text

controller:
  replicas: 2
  # Log each write instead of sending it.
  dryRun: false
  # Look after only the Nodes with these labels.
  labelSelector: ""
  # Print each decision on standard output. The lines hold the annotations of Nodes and pods.
  decisionLog: false
  # A ConfigMap of KIND.wasm and KIND.yaml files, mounted as --policy-dir, in the agents too. It need not exist yet.
  policyConfigMap: ""
  extraArgs: []
  # A Python policy needs about 450Mi more while it compiles.
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  # Empty: a new pod is ready before an old one stops.
  strategy: {}

  # gpu.agent, gpu.scheduler and gpu.extender.certificates take each of the following too. The scheduler and the
  # certificates' jobs have the controller's priorityClassName, nodeSelector and tolerations unless given their own.
  labels: {}
  annotations: {}
  podLabels: {}
  podAnnotations: {}
  serviceAccount:
    annotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Empty: the controller's replicas prefer different nodes.
  topologySpreadConstraints: []
  podSecurityContext: {}
  # Each field replaces the chart's default, and null drops it. The chart sets runAsUser, runAsNonRoot, capabilities,
  # allowPrivilegeEscalation, readOnlyRootFilesystem and seccompProfile.
  securityContext: {}
  # Such as HTTPS_PROXY, through which registries are reached.
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

cnr:
  # Keep one CNR (Katalyst's CustomNodeResource) for each Node. The chart never installs or removes the CNR CRD.
  lifecycle: true
  # Serve the filter that keeps pods off nodes whose CNR is tainted. A scheduler must call it: see gpu.extender and
  # gpu.scheduler, which work without gpu.enabled too.
  filter: false

# Node annotations that are locks, to be removed once they expire, such as gpu or hamivgpu.
reapLocks: []

healthz:
  # Watch Katalyst's agents, and taint CNRs as the taints policy says.
  enabled: false
  # Each agent's name, and the labels of its pods. Empty for katalyst-agent: app=katalyst-agent.
  agents: {}
  nodeSelector: ""
  unhealthyPeriod: 10m
  taintQps: 0.2
  taintThreshold: 0.2
  eviction:
    # Grants the right to evict. Pods are evicted only if the taints policy asks for that too.
    enabled: false
    qps: 0.1
    threshold: 0.2

# The spec of a Policy object for each kind, such as:
#   lock-expiry:
#     settings: {ttl: 2m}
#     rollout: {steps: [{percent: 10, wait: 10m}]}
#   taints:
#     source: {oci: {reference: registry.example/taints:1, pullSecret: login}}
#     rollout: {maxChanged: 5%}
policies: {}
# Secrets that reeve may read to pull policies, beside those named above.
policyPullSecrets: []
# Public keys in PEM: --set-file 'policyKeys[0]=cosign.pub'. With a key, only signed modules and built-ins are loaded.
policyKeys: []
# With policyKeys: the built-ins that may be given settings, each by its kind or as cel.
policyAllowBuiltins: []

gpu:
  # The agent on each GPU node, and the scheduler extender.
  enabled: false
  operator:
    # The nodes are set up by NVIDIA's GPU Operator, with CDI. A privileged init container then writes the CDI spec
    # that the agent needs.
    enabled: false
    # The Operator's toolkit.installDir, followed by /toolkit.
    toolkitDir: /usr/local/nvidia/toolkit
    # Any image with sh, sleep and chroot.
    initImage: busybox:1.37
  eviction:
    # Lets the controller evict pods that are over their share, if the gpu-usage policy asks for that too.
    enabled: false
    qps: 0.1
  webhook:
    # Rewrite new pods that ask for a GPU as NVIDIA's plugin, HAMi or KAI spell it, in each namespace that has the label
    # reeve.dev/gpu-requests=translate. The webhook has the extender's certificate.
    enabled: false
    # GKE's private clusters let the API server reach only the ports 443 and 10250 of a pod.
    port: 10250
    # The scheduler that GPU pods get. Empty: the chart's own if that is enabled, or else default-scheduler.
    schedulerName: ""
    # Labels, annotations or limits by which your own gpu-request policy knows a GPU pod. Such pods reach the webhook too.
    extraKeys: []
  preemption:
    # For how many urgent pods a second reeve may evict pods of lower priority, where the scheduler will not. With 0, none.
    qps: 1
  extender:
    # A fixed address, for a scheduler that has no cluster DNS.
    clusterIP: ""
    # A Secret with ca.crt, tls.crt, tls.key, client.crt and client.key. If empty, a Job makes one.
    existingSecret: ""
    # The Job that makes the certificates, and the CronJob that renews them once a third of their lifetime is left.
    certificates:
      # At most 87600h. A third of the lifetime must span several runs of the CronJob, and more than a week: an alert
      # fires a week before a certificate expires.
      lifetime: 8760h
      schedule: "@daily"
    # Have cert-manager issue and renew the certificates instead, with certificates.lifetime.
    certManager:
      enabled: false
      # Empty for a CA that issues only these certificates. Whoever gets a client certificate from the issuer's CA
      # can bind GPU pods.
      issuerRef: {}
  agent:
    # GiB or MiB. With MiB a pod may ask for at most 20 GiB. The unit changes only on a node with no GPU pods.
    memoryUnit: GiB
    healthCheck: true
    # More XIDs, the driver's error codes, that leave a GPU healthy.
    ignoreXids: []
    # Measure what each pod uses. The agent then has hostPID.
    usage: false
    # Have the driver limit each container to its share where it can: basic, auto, required or "off". With auto or
    # required the agent also measures, reads the limits back, and may write CDI specs.
    enforce: basic
    # Name each GPU as a CDI device of this kind, such as nvidia.com/gpu. gpu.operator sets it.
    cdiKind: ""
    # Where the node has its CDI specs.
    cdiSpecDir: /var/run/cdi
    # Name each GPU's device nodes too, which NVIDIA's legacy runtime hook needs: true, false, or auto for where there
    # is no cdiKind.
    passDeviceSpecs: auto
    # Ask the kubelet for the node's pods before the API server. This uses the kubelet's nodes/pods permission, which is
    # on from Kubernetes 1.33.
    queryKubelet: false
    devicePluginDir: /var/lib/kubelet/device-plugins
    # Needed where NVIDIA's runtime is not the default. With gpu.operator, empty means nvidia. "none" sets no class.
    runtimeClassName: ""
    updateStrategy: {}
    podAnnotations: {}
    extraArgs: []
    extraEnv: []
    extraVolumes: []
    extraVolumeMounts: []
    resources:
      requests: {cpu: 20m, memory: 64Mi}
      limits: {memory: 1Gi}
    priorityClassName: system-node-critical
    # Empty for gpushare: "true". Null for all nodes.
    nodeSelector: {}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      - {key: sku, value: gpu, effect: NoSchedule}
  scheduler:
    # A second kube-scheduler, for a cluster whose own cannot be configured. Pods choose it by schedulerName.
    enabled: false
    name: reeve
    # Required when enabled: the kube-scheduler image of the cluster's own version.
    image: ""
    replicas: 1
    strategy: {}
    resources:
      requests: {cpu: 100m, memory: 128Mi}

metrics:
  # Both need the Prometheus Operator's CRDs.
  serviceMonitor: false
  alertRules: false
  # Labels by which Prometheus selects the ServiceMonitor and the rules.
  labels: {}
  # A ConfigMap with a Grafana dashboard.
  dashboard: false
  # Empty for grafana_dashboard: "1", by which Grafana's sidecar finds the dashboard.
  dashboardLabels: {}

networkPolicy:
  # A NetworkPolicy for all of reeve's pods.
  enabled: false
  # Peers that may read /metrics. Empty: all.
  metricsFrom: []
  # Peers that may call the extender, beside the chart's own scheduler. With no peers and no such scheduler: all.
  extenderFrom: []
  # DNS, which is 5353 on OpenShift; the API server and registries. Add the port of a proxy.
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 5353, protocol: UDP}, {port: 5353}]
    - ports: [{port: 443}, {port: 6443}]
