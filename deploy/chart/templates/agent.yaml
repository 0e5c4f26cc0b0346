{{- if .Values.gpu.enabled }}
{{- $agent := deepCopy .Values.gpu.agent }}
{{- $_ := set $agent "nodeSelector" (include "reeve.agentNodes" . | fromJson) }}
{{- $operator := dig "operator" (dict) .Values.gpu }}
{{- $enforce := include "reeve.enforce" . }}
{{- if $operator.enabled }}
{{- $_ := set $agent "cdiKind" ($agent.cdiKind | default "reeve.dev/gpu") }}
{{- $_ := set $agent "runtimeClassName" ($agent.runtimeClassName | default "nvidia") }}
{{- /* The Operator changes this label while it upgrades the driver, which the agent holds open. */}}
{{- $_ := set $agent "nodeSelector" (merge ($agent.nodeSelector | default dict) (dict "nvidia.com/gpu.deploy.client" "true")) }}
{{- end }}
{{- if eq (toString $agent.runtimeClassName) "none" }}{{ $_ := unset $agent "runtimeClassName" }}{{ end }}
{{- $workload := list . "agent" $agent }}
{{- $specs := or $agent.cdiKind $enforce -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "reeve.metadata" (list . "agent" "reeve-agent" "namespaced" $agent) | nindent 2 }}
spec:
  {{- with $agent.updateStrategy }}
  updateStrategy: {{ toJson . }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "reeve.selector" "agent" | nindent 6 }}
  template:
    metadata:
      {{- include "reeve.podMetadata" $workload | nindent 6 }}
    spec:
      {{- if include "reeve.measures" . }}
      hostPID: true
      {{- end }}
      {{- include "reeve.podSpec" $workload | nindent 6 }}
      {{- if $operator.enabled }}
      initContainers:
        # The Operator writes no spec that names one GPU, once its own device plugin is off.
        - name: cdi-spec
          image: {{ quote $operator.initImage }}
          command:
            - /bin/sh
            - -euc
            - |
              until [ -f /host/run/nvidia/validations/toolkit-ready ]; do echo "Waiting for the GPU Operator's toolkit."; sleep 5; done
              . /host/run/nvidia/validations/driver-ready
              # One dead GPU fails this. The others must still be offered, by the spec from before.
              chroot /host "$TOOLKIT/nvidia-ctk" cdi generate --vendor "${KIND%/*}" --class "${KIND#*/}" \
                --device-name-strategy uuid --driver-root "$NVIDIA_DRIVER_ROOT" --dev-root "$NVIDIA_DEV_ROOT" \
                --nvidia-cdi-hook-path "$TOOLKIT/nvidia-cdi-hook" --output "$SPECS/reeve.dev-gpu.yaml" ||
                chroot /host test -f "$SPECS/reeve.dev-gpu.yaml"
          env:
            - {name: TOOLKIT, value: {{ quote $operator.toolkitDir }}}
            - {name: KIND, value: {{ quote $agent.cdiKind }}}
            - {name: SPECS, value: {{ quote $agent.cdiSpecDir }}}
          securityContext: {runAsUser: 0, privileged: true}
          resources: {{ toJson $agent.resources }}
          volumeMounts:
            - {name: host, mountPath: /host, mountPropagation: HostToContainer}
      {{- end }}
      containers:
        - name: agent
          {{- include "reeve.image" . | nindent 10 }}
          args:
            - agent
            - --listen=:9316
            - --log-level={{ .Values.log.level }}
            - --log-format={{ .Values.log.format }}
            - --memory-unit={{ $agent.memoryUnit }}
            - --health-check={{ $agent.healthCheck }}
            {{- with $agent.ignoreXids }}
            - --ignore-xids={{ join "," . }}
            {{- end }}
            {{- with $agent.cdiKind }}
            - {{ print "--cdi-kind=" . | quote }}
            {{- end }}
            {{- if $specs }}
            - --cdi-spec-dirs=/host/cdi
            {{- end }}
            {{- if kindIs "bool" $agent.passDeviceSpecs }}
            - --pass-device-specs={{ $agent.passDeviceSpecs }}
            {{- end }}
            {{- if $agent.usage }}
            - --usage
            {{- end }}
            {{- with $enforce }}
            - --enforce={{ . }}
            - --cgroup-root=/host/cgroup
            {{- end }}
            {{- if has $agent.enforce (list "off" false) }}
            - --enforce=off
            {{- end }}
            {{- if $agent.queryKubelet }}
            - --query-kubelet
            - --kubelet-address=$(NODE_IP)
            {{- end }}
            {{- with include "reeve.policyArgs" . | trim }}{{ . | nindent 12 }}{{ end }}
            {{- range $agent.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- with $agent.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: metrics, containerPort: 9316}
          {{- include "reeve.probes" . | nindent 10 }}
          {{- include "reeve.securityContext" $workload | nindent 10 }}
          resources: {{ toJson $agent.resources }}
          volumeMounts:
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
            {{- if $specs }}
            - {name: cdi, mountPath: /host/cdi, readOnly: {{ not $enforce }}}
            {{- end }}
            {{- if $enforce }}
            - {name: cgroup, mountPath: /host/cgroup}
            {{- end }}
            {{- with include "reeve.policyMounts" . | trim }}{{ . | nindent 12 }}{{ end }}
            {{- with $agent.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: device-plugins
          hostPath: {path: {{ quote $agent.devicePluginDir }}, type: Directory}
        {{- if $specs }}
        - name: cdi
          hostPath: {path: {{ quote $agent.cdiSpecDir }}, type: DirectoryOrCreate}
        {{- end }}
        {{- if $enforce }}
        - name: cgroup
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        {{- end }}
        {{- if $operator.enabled }}
        - name: host
          hostPath: {path: /, type: Directory}
        {{- end }}
        {{- with include "reeve.policyVolumes" . | trim }}{{ . | nindent 8 }}{{ end }}
        {{- with $agent.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
