apiVersion: v1
kind: Service
metadata:
  {{- include "reeve.metadata" (list . "metrics" "reeve-metrics" "namespaced") | nindent 2 }}
spec:
  clusterIP: None
  # The controllers and the agents, which both have a port of this name.
  selector:
    app.kubernetes.io/name: reeve
  ports:
    - {name: metrics, port: 9316, targetPort: metrics}
{{- if .Values.metrics.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "reeve.metadata" (list . "metrics" "reeve" "namespaced") | nindent 2 }}
    {{- with .Values.metrics.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "reeve.selector" "metrics" | nindent 6 }}
  endpoints:
    - port: metrics
{{- end }}
{{- if .Values.metrics.alertRules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "reeve.metadata" (list . "metrics" "reeve" "namespaced") | nindent 2 }}
    {{- with .Values.metrics.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- end }}
