{{- range $kind, $spec := .Values.policies }}
---
apiVersion: reeve.dev/v1alpha1
kind: Policy
metadata:
  {{- include "reeve.metadata" (list $ "policy" $kind) | nindent 2 }}
spec: {{ toJson $spec }}
{{- end }}
