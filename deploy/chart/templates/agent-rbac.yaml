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
# RBAC cannot say "its own". A pod's token names the node that the pod runs on.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "reeve.metadata" (list . "agent" "reeve-agent") | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status, pods]}
  matchConditions:
    - name: is-the-agent
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:reeve-agent'
  variables:
    - name: own
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([])
    - name: isPod
      expression: request.resource.resource == 'pods'
    - name: node
      expression: "variables.isPod ? dyn(oldObject).spec.?nodeName.orValue('') : oldObject.metadata.name"
  validations:
    - expression: variables.node in variables.own
      message: an agent may write only to its own Node and to that node's pods
      reason: Forbidden
    - expression: >-
        object.spec == oldObject.spec && object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      message: an agent may change only annotations, and its Node's status
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "reeve.metadata" (list . "agent" "reeve-agent") | nindent 2 }}
spec:
  policyName: reeve-agent
  validationActions: [Deny]
{{- end }}
