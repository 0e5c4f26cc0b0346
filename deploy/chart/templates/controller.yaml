{{- $controller := .Values.controller }}
{{- $workload := list . "controller" $controller }}
{{- $extender := or .Values.gpu.enabled .Values.cnr.filter -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "reeve.metadata" (list . "controller" "reeve-controller" "namespaced" $controller) | nindent 2 }}
spec:
  replicas: {{ $controller.replicas }}
  strategy: {{ $controller.strategy | default (dict "type" "RollingUpdate" "rollingUpdate" (dict "maxUnavailable" 0 "maxSurge" 1)) | toJson }}
  selector:
    matchLabels:
      {{- include "reeve.selector" "controller" | nindent 6 }}
  template:
    metadata:
      {{- include "reeve.podMetadata" $workload | nindent 6 }}
    spec:
      {{- include "reeve.podSpec" $workload | nindent 6 }}
      {{- if not $controller.topologySpreadConstraints }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "reeve.selector" "controller" | nindent 14 }}
      {{- end }}
      containers:
        - name: controller
          {{- include "reeve.image" . | nindent 10 }}
          args:
            - controller
            - --log-level={{ .Values.log.level }}
            - --log-format={{ .Values.log.format }}
            - --cnr-lifecycle-enabled={{ .Values.cnr.lifecycle }}
            {{- if $controller.dryRun }}
            - --dry-run
            {{- end }}
            {{- with $controller.labelSelector }}
            - {{ print "--label-selector=" . | quote }}
            {{- end }}
            {{- if $controller.decisionLog }}
            - --decision-log=-
            {{- end }}
            {{- with include "reeve.policyArgs" . | trim }}{{ . | nindent 12 }}{{ end }}
            {{- range .Values.reapLocks }}
            - {{ print "--reap-locks=" . | quote }}
            {{- end }}
            {{- with .Values.healthz }}
            {{- if .enabled }}
            - --healthz-enabled
            {{- range $name, $selector := include "reeve.mapOr" (list . "agents" (dict "katalyst-agent" "app=katalyst-agent")) | fromJson }}
            - {{ printf "--healthz-agent-selector=\"%s=%s\"" $name $selector | quote }}
            {{- else }}
            - --healthz-agent-selector=
            {{- end }}
            - {{ print "--healthz-node-selector=" .nodeSelector | quote }}
            - --healthz-unhealthy-period={{ .unhealthyPeriod }}
            - --healthz-taint-qps={{ .taintQps }}
            - --healthz-taint-threshold={{ .taintThreshold }}
            - --healthz-evict-qps={{ ternary .eviction.qps 0 .eviction.enabled }}
            - --healthz-evict-threshold={{ .eviction.threshold }}
            {{- end }}
            {{- end }}
            {{- if $extender }}
            - --extender-listen=:39999
            {{- if not .Values.gpu.enabled }}
            - --extender-gpu-sharing=false
            {{- end }}
            - --extender-tls-cert=/etc/reeve/tls/tls.crt
            - --extender-tls-key=/etc/reeve/tls/tls.key
            - --extender-client-ca=/etc/reeve/tls/ca.crt
            {{- if .Values.gpu.enabled }}
            - --gpu-preempt-qps={{ dig "preemption" "qps" 1 .Values.gpu }}
            {{- end }}
            {{- if dig "eviction" "enabled" false .Values.gpu }}
            - --gpu-evict-qps={{ .Values.gpu.eviction.qps }}
            {{- end }}
            {{- end }}
            {{- with include "reeve.webhook" . }}
            {{- $gpu := $.Values.gpu }}
            - --webhook-listen=:{{ . }}
            - --webhook-tls-cert=/etc/reeve/tls/tls.crt
            - --webhook-tls-key=/etc/reeve/tls/tls.key
            - --webhook-memory-unit={{ $gpu.agent.memoryUnit }}
            - {{ $gpu.webhook.schedulerName | default (ternary $gpu.scheduler.name "default-scheduler" $gpu.scheduler.enabled) | print "--webhook-scheduler-name=" | quote }}
            {{- end }}
            {{- range $controller.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if or $extender $controller.extraEnv }}
          env:
            {{- if $extender }}
            - {name: REEVE_CNR_FILTER, value: {{ .Values.cnr.filter | default false | quote }}}
            {{- end }}
            {{- with $controller.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 9316}
            {{- if $extender }}
            - {name: extender, containerPort: 39999}
            {{- end }}
            {{- with include "reeve.webhook" . }}
            - {name: webhook, containerPort: {{ . }}}
            {{- end }}
          {{- include "reeve.probes" . | nindent 10 }}
          {{- include "reeve.securityContext" $workload | nindent 10 }}
          resources: {{ toJson $controller.resources }}
      {{- if or $extender $controller.extraVolumes (include "reeve.policyVolumes" .) }}
          volumeMounts:
            {{- with include "reeve.policyMounts" . | trim }}{{ . | nindent 12 }}{{ end }}
            {{- if $extender }}
            - {name: tls, mountPath: /etc/reeve/tls, readOnly: true}
            {{- end }}
            {{- with $controller.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        {{- with include "reeve.policyVolumes" . | trim }}{{ . | nindent 8 }}{{ end }}
        {{- if $extender }}
        {{- include "reeve.tlsVolume" (list . "server") | nindent 8 }}
        {{- end }}
        {{- with $controller.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "reeve.metadata" (list . "controller" "reeve-controller" "namespaced") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "reeve.selector" "controller" | nindent 6 }}
