{{/*
RBAC cannot say which Nodes and pods, or which of their fields. Takes the root, a component, a rule for the objects
that it may write, and that rule's message.
*/}}
{{- define "reeve.admission" -}}
{{- $component := index . 1 }}
{{- $metadata := include "reeve.metadata" (list (first .) $component (print "reeve-" $component)) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- $metadata | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status, pods]}
  matchConditions:
    - name: is-reeve
      expression: request.userInfo.username == 'system:serviceaccount:{{ (first .).Release.Namespace }}:reeve-{{ $component }}'
  variables:
    - name: isPod
      expression: request.resource.resource == 'pods'
    - name: node
      expression: "variables.isPod ? dyn(oldObject).spec.?nodeName.orValue('') : oldObject.metadata.name"
  validations:
    - expression: {{ index . 2 | quote }}
      message: {{ index . 3 | quote }}
      reason: Forbidden
    - expression: >-
        object.spec == oldObject.spec && object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      message: reeve may change only annotations and status
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- $metadata | nindent 2 }}
spec:
  policyName: reeve-{{ $component }}
  validationActions: [Deny]
{{- end }}
