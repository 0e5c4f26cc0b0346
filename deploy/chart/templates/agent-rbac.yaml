{{- if .Values.gpu.enabled -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "reeve.metadata" (list . "agent" "reeve-agent" "namespaced") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "reeve.metadata" (list . "agent" "reeve-agent") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, patch]}
  - {apiGroups: [reeve.dev], resources: [policies], verbs: [list, watch]}
  {{- if .Values.gpu.agent.queryKubelet }}
  - {apiGroups: [""], resources: [nodes/pods], verbs: [get]}
  {{- end }}
---
{{ include "reeve.binding" (list . "agent" "ClusterRole" "reeve-agent") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "reeve.metadata" (list . "agent" "reeve-agent" "namespaced") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  {{- with include "reeve.pullSecretRule" . }}
  {{ . }}
  {{- end }}
---
{{ include "reeve.binding" (list . "agent" "Role" "reeve-agent") }}
---
# A pod's token names the node that the pod runs on.
{{- $own := "variables.node in request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([])" }}
{{ include "reeve.admission" (list . "agent" $own "an agent may write only to its own Node and to that node's pods") }}
{{- end }}
