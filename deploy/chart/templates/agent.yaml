{{- if .Values.gpu.enabled }}
{{- $agent := .Values.gpu.agent -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "reeve.metadata" (list . "agent" "reeve-agent" "namespaced") | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "reeve.selector" "agent" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "reeve.selector" "agent" | nindent 8 }}
    spec:
      serviceAccountName: reeve-agent
      {{- include "reeve.placement" (list . $agent) | nindent 6 }}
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
            {{- if $agent.queryKubelet }}
            - --query-kubelet
            - --kubelet-address=$(NODE_IP)
            {{- end }}
            {{- if .Values.controller.policyConfigMap }}
            - --policy-dir=/etc/reeve/policies
            {{- end }}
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
          # Root, without any capability, because the kubelet's folder belongs to root.
          {{- include "reeve.securityContext" 0 | nindent 10 }}
          resources: {{ toJson $agent.resources }}
          volumeMounts:
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
            {{- if .Values.controller.policyConfigMap }}
            - {name: policies, mountPath: /etc/reeve/policies, readOnly: true}
            {{- end }}
            {{- with $agent.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: device-plugins
          hostPath: {path: {{ quote $agent.devicePluginDir }}, type: Directory}
        {{- with .Values.controller.policyConfigMap }}
        - name: policies
          configMap: {name: {{ quote . }}, optional: true}
        {{- end }}
        {{- with $agent.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
