{{- if include "reeve.webhook" . }}
{{- $extender := .Values.gpu.extender }}
{{- $managed := dig "certManager" "enabled" false $extender }}
{{- $extra := .Values.gpu.webhook.extraKeys | default list -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "reeve.metadata" (list . "webhook" "reeve") | nindent 2 }}
  {{- if $managed }}
  annotations: {cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/reeve-extender-server"}
  {{- end }}
webhooks:
  - name: gpu-request.reeve.dev
    clientConfig:
      service: {name: reeve-extender, namespace: {{ .Release.Namespace | quote }}, port: 443, path: /mutate}
    admissionReviewVersions: [v1]
    sideEffects: None
    # A GPU pod that got past the webhook would escape its quota, or wait for ever.
    failurePolicy: Fail
    # A later webhook may add a container that asks for a GPU.
    reinvocationPolicy: IfNeeded
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
    namespaceSelector:
      matchExpressions:
        - {key: reeve.dev/gpu-requests, operator: In, values: [translate]}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
    matchConditions:
      - name: is-not-reeves-own
        expression: >-
          request.namespace != '{{ .Release.Namespace }}' ||
          object.metadata.?labels[?'app.kubernetes.io/name'].orValue('') != 'reeve'
      - name: names-a-gpu
        expression: >-
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
            c.?resources.?limits.orValue({}).exists(name, c.resources.limits[name] != '0' &&
              (name.matches('^(nvidia.com/(gpu|mig)|aliyun.com/gpu-|reeve.dev/gpu-)') || name in {{ toJson $extra }}))) ||
          {{ toJson (concat (list "gpu-fraction" "gpu-memory") $extra) }}.exists(key, key in object.metadata.?annotations.orValue({})) ||
          {{ toJson $extra }}.exists(key, key in object.metadata.?labels.orValue({}))
{{- if not $managed }}
{{- $values := $extender.certificates | default dict }}
{{- $hook := dict "annotations" (dict "helm.sh/hook" "post-install,post-upgrade,post-rollback" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") }}
{{- $once := merge (deepCopy $hook) (dict "serviceAccount" (deepCopy $hook)) (deepCopy $values) }}
---
# A Job copies the CA into the configuration. The right to change a webhook lasts only as long as that Job.
{{ include "reeve.serviceAccount" (list . "webhook" $once) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "reeve.metadata" (list . "webhook" "reeve-webhook" "namespaced" $hook) | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [{{ $extender.existingSecret | default "reeve-extender-tls" | quote }}]}
---
{{ include "reeve.binding" (list . "webhook" "Role" "reeve-webhook") }}
  annotations: {{ toJson $hook.annotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "reeve.metadata" (list . "webhook" "reeve-webhook") | nindent 2 }}
  annotations: {{ toJson $hook.annotations }}
rules:
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [get, patch], resourceNames: [reeve]}
---
{{ include "reeve.binding" (list . "webhook" "ClusterRole" "reeve-webhook") }}
  annotations: {{ toJson $hook.annotations }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "reeve.metadata" (list . "webhook" "reeve-webhook" "namespaced" $once) | nindent 2 }}
spec:
  {{- include "reeve.certificatesJob" (list . "webhook" $values (list "--webhook=reeve")) | nindent 2 }}
{{- end }}
{{- end }}
