{{- if ne (toString .Values.flowSchema) "false" -}}
# Otherwise a renewal waits behind reeve's own writes when the API server is busy, and the leader stops.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  {{- include "reeve.metadata" (list . "controller" "reeve-leader-election") | nindent 2 }}
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 200
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        {{- range list "controller" "scheduler" }}
        - {kind: ServiceAccount, serviceAccount: {name: reeve-{{ . }}, namespace: {{ quote $.Release.Namespace }}}}
        {{- end }}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: [get, create, update]
          namespaces: [{{ quote .Release.Namespace }}]
{{- end }}
