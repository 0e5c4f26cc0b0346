{{- $policy := .Values.networkPolicy | default dict }}
{{- if $policy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "reeve.metadata" (list . "network" "reeve" "namespaced") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: reeve
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 9316}]
      {{- with $policy.metricsFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- if or .Values.gpu.enabled .Values.cnr.filter }}
    - ports: [{port: 39999}]
      {{- $own := dict "podSelector" (dict "matchLabels" (include "reeve.selector" "scheduler" | fromYaml)) }}
      {{- with concat ($policy.extenderFrom | default list) (ternary (list $own) list .Values.gpu.scheduler.enabled) }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- with include "reeve.webhook" . }}
    # No selector names the API server.
    - ports: [{port: {{ . }}}]
    {{- end }}
  egress:
    {{- required "networkPolicy.egress must lead to the API server at least" ($policy.egress | default nil) | toYaml | nindent 4 }}
    {{- if .Values.gpu.scheduler.enabled }}
    - to: [{podSelector: {matchLabels: {{ include "reeve.selector" "controller" | fromYaml | toJson }}}}]
      ports: [{port: 39999}]
    {{- end }}
    {{- if and .Values.gpu.enabled .Values.gpu.agent.queryKubelet }}
    - ports: [{port: 10250}]
    {{- end }}
{{- end }}
