groups:
  - name: reeve
    rules:
      - alert: ReeveHasNoLeader
        expr: absent(reeve_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No controller leads, so CNRs, taints and locks are not looked after.
      - alert: ReeveDisruptionGuardTripped
        expr: max by (action) (reeve_disruption_guard_tripped) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Too many nodes are in trouble for reeve to {{ $labels.action }}. Look for a fault that they share.
      - alert: ReevePolicyNotInForce
        expr: max by (kind) (reeve_policy_problem) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The last {{ $labels.kind }} policy does not run. `reeve policy list` says why.
      - alert: ReeveRolloutUndone
        expr: sum by (kind) (increase(reeve_rollouts_undone_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A new {{ $labels.kind }} policy failed on its first nodes, and is undone. `reeve policy list` says why.
      - alert: ReeveDecisionsFail
        expr: sum by (kind) (rate(reeve_decisions_total{outcome!="ok"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Calls of the {{ $labels.kind }} policy fail, so nothing is written for those objects.
      - alert: ReeveWritesFail
        expr: sum by (resource) (rate(reeve_api_writes_total{result="error"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The API server keeps refusing writes to {{ $labels.resource }}.
      - alert: ReeveWatchIsStale
        expr: max by (watch) (reeve_watch_age_seconds) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The watch of {{ $labels.watch }} is stale, so no taint is added.
      - alert: ReeveAllocationsFail
        expr: increase(reeve_allocations_total{result="error"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The agent {{ $labels.instance }} refused an Allocate, which fails a pod. Its log says why.
      - alert: ReeveGpuNodeIsStuck
        expr: max(reeve_gpu_nodes_stuck) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A GPU node takes no pods, because one there never starts or its lock stays. `reeve gpus` names it.
      - alert: ReeveGpuIsUnhealthy
        expr: reeve_gpus{health="unhealthy"} > 0
        labels: {severity: warning}
        annotations:
          summary: The agent {{ $labels.instance }} has a GPU that gets no new pods. `reeve gpus` says why.
      - alert: ReeveGpuPodIsOverItsShare
        expr: reeve_gpu_memory_used_bytes > reeve_gpu_memory_share_bytes
        for: 10m
        labels: {severity: info}
        annotations:
          summary: Pod {{ $labels.pod_namespace }}/{{ $labels.pod_name }} uses more GPU memory than it asked for.
      - alert: ReeveCertificateExpires
        expr: min by (certificate) (reeve_extender_certificate_expiry_timestamp_seconds{certificate!="client"}) - time() < 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The extender's {{ $labels.certificate }} certificate has under a week left. See why it was not renewed.
      - alert: ReeveSchedulerCertificateExpires
        # A replica that no scheduler calls any more still shows the last certificate that it saw.
        expr: >-
          min(min_over_time(reeve_extender_certificate_expiry_timestamp_seconds{certificate="client"}[1h])
          and on (instance) (increase(reeve_extender_requests_total[30d]) > 0)) - time() < 7 * 86400
        labels: {severity: critical}
        annotations:
          summary: A scheduler's certificate has under a week left, and then no GPU pod is placed. Copy the renewed one to it.
