{{/* Takes the root, a component, the workload's values, and more arguments. */}}
{{- define "reeve.certificatesJob" -}}
{{- $root := first . }}
{{- $values := index . 2 }}
{{- $workload := initial . -}}
template:
  metadata:
    {{- include "reeve.podMetadata" $workload | nindent 4 }}
  spec:
    restartPolicy: OnFailure
    {{- include "reeve.podSpec" $workload | nindent 4 }}
    containers:
      - name: certificates
        {{- include "reeve.image" $root | nindent 8 }}
        args: {{ concat (list "certificates" ($root.Values.gpu.extender.existingSecret | default "reeve-extender-tls") (printf "reeve-extender.%s.svc" $root.Release.Namespace)) (last .) | toJson }}
        env:
          - {name: REEVE_CERTIFICATE_LIFETIME, value: {{ $values.lifetime | default "8760h" | quote }}}
          {{- with $values.extraEnv }}{{ toYaml . | nindent 10 }}{{ end }}
        {{- include "reeve.securityContext" $workload | nindent 8 }}
        resources: {{ $values.resources | default $root.Values.controller.resources | toJson }}
        {{- with $values.extraVolumeMounts }}
        volumeMounts: {{ toJson . }}
        {{- end }}
    {{- with $values.extraVolumes }}
    volumes: {{ toJson . }}
    {{- end }}
{{- end }}

{{- $extender := .Values.gpu.extender }}
{{- if and (or .Values.gpu.enabled .Values.cnr.filter) (not $extender.existingSecret) (not (dig "certManager" "enabled" false $extender)) }}
{{- $values := $extender.certificates | default dict }}
{{- $hook := dict "annotations" (dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") }}
{{- $once := merge (deepCopy $hook) (dict "serviceAccount" (deepCopy $hook)) (deepCopy $values) -}}
# A Job makes the certificates, so that the rendered chart is the same each time and holds no key.
{{ include "reeve.serviceAccount" (list . "certificates" $once) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "reeve.metadata" (list . "certificates" "reeve-certificates" "namespaced" $hook) | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
{{ include "reeve.binding" (list . "certificates" "Role" "reeve-certificates") }}
  annotations: {{ toJson $hook.annotations }}
---
{{- if dig "enabled" false (.Values.networkPolicy | default dict) }}
# The Job runs before the chart's other NetworkPolicy exists.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- $first := merge (dict "annotations" (dict "helm.sh/hook-weight" "-1")) (deepCopy $hook) }}
  {{- include "reeve.metadata" (list . "certificates" "reeve-certificates" "namespaced" $first) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{ include "reeve.selector" "certificates" | fromYaml | toJson }}
  policyTypes: [Egress]
  egress: {{ toJson .Values.networkPolicy.egress }}
---
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "reeve.metadata" (list . "certificates" "reeve-certificates" "namespaced" $once) | nindent 2 }}
spec:
  {{- include "reeve.certificatesJob" (list . "certificates" $values list) | nindent 2 }}
---
{{ include "reeve.serviceAccount" (list . "renewal" $values) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "reeve.metadata" (list . "renewal" "reeve-renewal" "namespaced") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, patch], resourceNames: [reeve-extender-tls]}
---
{{ include "reeve.binding" (list . "renewal" "Role" "reeve-renewal") }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "reeve.metadata" (list . "renewal" "reeve-renewal" "namespaced" $values) | nindent 2 }}
spec:
  schedule: {{ $values.schedule | default "@daily" | quote }}
  concurrencyPolicy: Replace
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      {{- include "reeve.certificatesJob" (list . "renewal" $values (list "--renew")) | nindent 6 }}
{{- end }}
