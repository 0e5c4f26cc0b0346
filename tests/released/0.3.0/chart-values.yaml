# Every feature that runs on the one-node cluster of scripts/real-node.
image: {repository: local/reeve, tag: test}
commonLabels: {team: platform}
controller:
  policyConfigMap: mounted-policies
  # Nothing listens there, and the API server is not reached through it.
  extraEnv: [{name: HTTPS_PROXY, value: "http://127.0.0.1:1"}]
policyAllowBuiltins: [lock-expiry, taints, gpu-usage]
networkPolicy: {enabled: true}
metrics: {dashboard: true}
cnr: {filter: true}
reapLocks: [gpu]
healthz:
  enabled: true
  agents: {katalyst-agent: "app=katalyst-agent,tier in (a,b)"}
  unhealthyPeriod: 1s
  eviction: {enabled: true, qps: 10}
policies:
  lock-expiry: {settings: {ttl: 2m}, rollout: {steps: [{percent: 10, wait: 0s}]}}
  taints: {settings: {evict: true}}
  gpu-usage: {settings: {evict: true, grace: 0s}}
gpu:
  enabled: true
  operator: {enabled: true, toolkitDir: /run/nvidia/toolkit, initImage: local/busybox:1}
  eviction: {enabled: true}
  webhook: {enabled: true, extraKeys: [size]}
  extender: {clusterIP: 10.96.0.50, certificates: {lifetime: 100h, schedule: "0 0 29 2 *"}}
  scheduler: {enabled: true, image: local/kube-scheduler:test}
  agent:
    queryKubelet: true
    usage: true
    enforce: auto
    ignoreXids: [200, 201]
    # In place of NVIDIA's runtime, which would mount NVML.
    extraArgs: [--nvml-library=/nvml/libnvidia-ml.so.1, --usage-period=500ms]
    extraEnv: [{name: NVML_SCRIPT, value: /nvml/script}]
    extraVolumes: [{name: nvml, hostPath: {path: /run/nvml}}]
    extraVolumeMounts: [{name: nvml, mountPath: /nvml}]
