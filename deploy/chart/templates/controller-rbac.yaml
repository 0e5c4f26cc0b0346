{{- $gpu := .Values.gpu.enabled }}
{{- $taints := .Values.healthz.enabled }}
{{- $cnrs := or .Values.cnr.lifecycle $taints }}
{{- $filter := .Values.cnr.filter }}
{{- $locks := or .Values.reapLocks $gpu }}
{{- $writes := not .Values.controller.dryRun -}}
{{ include "reeve.serviceAccount" (list . "controller" .Values.controller) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "reeve.metadata" (list . "controller" "reeve-controller") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [reeve.dev], resources: [policies], verbs: [get, list, watch]}
  {{- if or $cnrs $filter }}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [get, list, watch]}
  {{- end }}
  {{- if or $taints $gpu }}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  {{- end }}
  {{- if $gpu }}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list, watch]}
  {{- end }}
  {{- if include "reeve.webhook" . }}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  {{- end }}
  {{- if $locks }}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  {{- end }}
  {{- if $taints }}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [customnoderesources.node.katalyst.kubewharf.io]
    verbs: [list, watch]
  {{- end }}
  {{- if $writes }}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [reeve.dev], resources: [policies/status], verbs: [update]}
  # The leader creates a deleted Policy again, to roll the built-in out.
  - {apiGroups: [reeve.dev], resources: [policies], verbs: [create]}
  {{- if $cnrs }}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [patch]}
  {{- end }}
  {{- if .Values.cnr.lifecycle }}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [create, delete]}
  # Some clusters ask for this before a CNR may name its Node as a blocking owner.
  - {apiGroups: [""], resources: [nodes/finalizers], verbs: [update]}
  {{- end }}
  {{- $preempts := and $gpu (dig "preemption" "qps" 1 .Values.gpu | float64) }}
  {{- if or (and $taints .Values.healthz.eviction.enabled) (dig "eviction" "enabled" false .Values.gpu) $preempts }}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  {{- end }}
  {{- if or $locks $filter }}
  - {apiGroups: [""], resources: [nodes], verbs: [patch]}
  {{- end }}
  {{- if $gpu }}
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
  {{- end }}
  {{- end }}
---
{{ include "reeve.binding" (list . "controller" "ClusterRole" "reeve-controller") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "reeve.metadata" (list . "controller" "reeve-controller" "namespaced") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  {{- if and $gpu (not $writes) }}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch], resourceNames: [reeve-gpu-mix]}
  {{- end }}
  {{- if include "reeve.measures" . }}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch]}
  {{- end }}
  {{- if $writes }}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], resourceNames: [reeve]}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, patch, delete]}
  {{- end }}
  {{- with include "reeve.pullSecretRule" . }}
  {{ . }}
  {{- end }}
---
{{ include "reeve.binding" (list . "controller" "Role" "reeve-controller") }}
{{- if or $locks $filter }}
---
{{ include "reeve.admission" (list . "controller" "!variables.isPod || variables.node == ''" "the controller may write only to pods that are not bound") }}
{{- end }}
