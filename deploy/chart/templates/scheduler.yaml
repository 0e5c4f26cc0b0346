{{- define "reeve.schedulerConfig" -}}
{{- $service := printf "reeve-extender.%s.svc" .Release.Namespace }}
{{- $host := .Values.gpu.extender.clusterIP | default $service }}
{{- $url := printf "https://%s:39999" (contains ":" $host | ternary (printf "[%s]" $host) $host) }}
{{- $tls := printf "{serverName: %s, caFile: /tls/ca.crt, certFile: /tls/client.crt, keyFile: /tls/client.key}" $service -}}
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {resourceName: reeve-scheduler, resourceNamespace: {{ .Release.Namespace | quote }}}
profiles:
  - schedulerName: {{ quote .Values.gpu.scheduler.name }}
    {{- if .Values.gpu.enabled }}
    {{- .Files.Get "files/scheduler-profile.yaml" | trim | nindent 4 }}
    {{- end }}
# The scheduler's own filters see only a node's total, so a sample of the nodes may hold none that fits.
percentageOfNodesToScore: 100
extenders:
  {{- if .Values.cnr.filter }}
  - urlPrefix: {{ $url }}/cnr-scheduler
    filterVerb: filter
    preemptVerb: preempt
    nodeCacheCapable: true
    ignorable: true
    httpTimeout: 1s
    enableHTTPS: true
    tlsConfig: {{ $tls }}
  {{- end }}
  {{- if .Values.gpu.enabled }}
  - urlPrefix: {{ $url }}/gpushare-scheduler
    filterVerb: filter
    prioritizeVerb: prioritize
    preemptVerb: preempt
    bindVerb: bind
    weight: 40
    nodeCacheCapable: true
    httpTimeout: 30s
    managedResources: [{name: aliyun.com/gpu-mem}, {name: reeve.dev/gpu-percent}]
    enableHTTPS: true
    tlsConfig: {{ $tls }}
  - urlPrefix: {{ $url }}/gpushare-scheduler
    prioritizeVerb: prioritize-others
    weight: 40
    nodeCacheCapable: true
    ignorable: true
    httpTimeout: 1s
    enableHTTPS: true
    tlsConfig: {{ $tls }}
  {{- end }}
{{- end }}

{{- if .Values.gpu.scheduler.enabled }}
{{- $scheduler := deepCopy .Values.gpu.scheduler }}
{{- /* kube-scheduler reads its configuration only when it starts. */}}
{{- $checksum := dict "checksum/config" (include "reeve.schedulerConfig" . | sha256sum) }}
{{- $_ := set $scheduler "podAnnotations" (merge $checksum ($scheduler.podAnnotations | default dict)) }}
{{- $workload := list . "scheduler" $scheduler -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "reeve.metadata" (list . "scheduler" "reeve-scheduler" "namespaced") | nindent 2 }}
data:
  config.yaml: |
    {{- include "reeve.schedulerConfig" . | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "reeve.metadata" (list . "scheduler" "reeve-scheduler" "namespaced" $scheduler) | nindent 2 }}
spec:
  replicas: {{ $scheduler.replicas }}
  {{- with $scheduler.strategy }}
  strategy: {{ toJson . }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "reeve.selector" "scheduler" | nindent 6 }}
  template:
    metadata:
      {{- include "reeve.podMetadata" $workload | nindent 6 }}
    spec:
      {{- include "reeve.podSpec" $workload | nindent 6 }}
      containers:
        - name: scheduler
          image: {{ required "set gpu.scheduler.image to the kube-scheduler image of the cluster's version" $scheduler.image | quote }}
          command: [kube-scheduler, --config=/config/config.yaml, --authentication-skip-lookup]
          {{- with $scheduler.extraEnv }}
          env: {{ toJson . }}
          {{- end }}
          livenessProbe: {httpGet: {path: /healthz, port: 10259, scheme: HTTPS}, initialDelaySeconds: 15, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /healthz, port: 10259, scheme: HTTPS}, periodSeconds: 2, timeoutSeconds: 5}
          {{- include "reeve.securityContext" $workload | nindent 10 }}
          resources: {{ toJson $scheduler.resources }}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- with $scheduler.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: {name: reeve-scheduler}
        {{- include "reeve.tlsVolume" (list . "client") | nindent 8 }}
        {{- with $scheduler.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
---
{{ include "reeve.serviceAccount" $workload }}
---
{{ include "reeve.binding" (list . "scheduler" "ClusterRole" "system:kube-scheduler") }}
---
{{ include "reeve.binding" (list . "scheduler" "ClusterRole" "system:volume-scheduler") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "reeve.metadata" (list . "scheduler" "reeve-scheduler" "namespaced") | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], resourceNames: [reeve-scheduler]}
---
{{ include "reeve.binding" (list . "scheduler" "Role" "reeve-scheduler") }}
{{- end }}
