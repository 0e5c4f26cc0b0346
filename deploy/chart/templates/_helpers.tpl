{{/* Names are fixed: Policy objects are cluster-wide, so a cluster has one reeve. */}}

{{- define "reeve.selector" -}}
app.kubernetes.io/name: reeve
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Takes the root, a component and perhaps more labels. The selector's own cannot be replaced. */}}
{{- define "reeve.labels" -}}
{{- $more := ternary (last .) dict (eq (len .) 3) | default dict -}}
labels:
  {{- include "reeve.selector" (index . 1) | nindent 2 }}
  {{- with omit (merge dict $more ((first .).Values.commonLabels | default dict)) "app.kubernetes.io/name" "app.kubernetes.io/component" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/*
Takes the root, a component and a name; for a namespaced object, also "namespaced", and perhaps values that have
`labels` or `annotations`.
*/}}
{{- define "reeve.metadata" -}}
{{- $values := ternary (last .) dict (eq (len .) 5) | default dict -}}
name: {{ index . 2 }}
{{- if ge (len .) 4 }}
namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}
{{ include "reeve.labels" (list (first .) (index . 1) $values.labels) }}
{{- with $values.annotations }}
annotations: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "reeve.image" -}}
{{- $image := .Values.image }}
{{- $repository := required "set image.repository to the image that you pushed; `make image` builds one" $image.repository }}
{{- /* A number in a values file is a float, which would be printed as 2.0261225e+07. */}}
{{- $tag := ternary (int64 $image.tag) $image.tag (kindIs "float64" $image.tag) | default .Chart.AppVersion -}}
image: {{ printf "%s:%v%s" $repository $tag (empty $image.digest | ternary "" (print "@" $image.digest)) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
{{- end }}

{{- define "reeve.probes" -}}
startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 150}
livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5}
readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 2, timeoutSeconds: 5}
{{- end }}

{{/* The Secret with the certificate of the "server" or the "client". Takes the root and that word. */}}
{{- define "reeve.tlsVolume" -}}
{{- $extender := (first .).Values.gpu.extender }}
{{- $file := ternary "tls" "client" (eq (last .) "server") }}
{{- $managed := dig "certManager" "enabled" false $extender }}
{{- $key := ternary "tls" $file $managed -}}
- name: tls
  secret:
    secretName: {{ ternary (print "reeve-extender-" (last .)) ($extender.existingSecret | default "reeve-extender-tls") $managed | quote }}
    items: [{key: ca.crt, path: ca.crt}, {key: {{ $key }}.crt, path: {{ $file }}.crt}, {key: {{ $key }}.key, path: {{ $file }}.key}]
{{- end }}

{{- define "reeve.pullSecretRule" -}}
{{- $names := .Values.policyPullSecrets }}
{{- range .Values.policies }}
{{- $names = append $names (dig "source" "oci" "pullSecret" "" .) }}
{{- end }}
{{- with $names | compact | uniq -}}
- {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: {{ toJson . }}}
{{- end }}
{{- end }}

{{/* Takes the root, a component, Role or ClusterRole, and the role's name. */}}
{{- define "reeve.binding" -}}
{{- $component := index . 1 }}
{{- $kind := index . 2 }}
{{- $role := index . 3 }}
{{- $name := ternary $role (printf "reeve-%s-%s" $component (trimPrefix "system:" $role)) (hasPrefix "reeve-" $role) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $role | quote }}}
subjects: [{kind: ServiceAccount, name: reeve-{{ $component }}, namespace: {{ (first .).Release.Namespace | quote }}}]
metadata:
  {{- include "reeve.metadata" (concat (list (first .) $component $name) (ternary (list "namespaced") list (eq $kind "Role"))) | nindent 2 }}
{{- end }}

{{/* Empty when it is off, which YAML reads as false unless it is quoted. */}}
{{- define "reeve.enforce" -}}
{{- if has .Values.gpu.agent.enforce (list "auto" "required") }}{{ .Values.gpu.agent.enforce }}{{ end }}
{{- end }}

{{/* Not empty if the agents measure. */}}
{{- define "reeve.measures" -}}
{{- if and .Values.gpu.enabled (or .Values.gpu.agent.usage (include "reeve.enforce" .)) }}true{{ end }}
{{- end }}

{{/* The webhook's port. Empty when the webhook is off. */}}
{{- define "reeve.webhook" -}}
{{- if and .Values.gpu.enabled (dig "webhook" "enabled" false .Values.gpu) }}{{ .Values.gpu.webhook.port | default 10250 }}{{ end }}
{{- end }}

{{/*
Takes a part of the values, the name of a map in it, and the map's default. Gives JSON without the entries that are null. The default
is not in values.yaml, since Helm would keep its entries beside the user's. Helm removes a map that the user has set to null.
*/}}
{{- define "reeve.mapOr" -}}
{{- $map := dict }}
{{- $given := index (first .) (index . 1) }}
{{- range $key, $value := kindIs "map" $given | ternary ($given | default (last .)) dict }}
{{- if not (kindIs "invalid" $value) }}{{ $_ := set $map $key $value }}{{ end }}
{{- end }}
{{- toJson $map }}
{{- end }}

{{- define "reeve.agentNodes" -}}
{{ include "reeve.mapOr" (list .Values.gpu.agent "nodeSelector" (dict "gpushare" "true")) }}
{{- end }}
