{{- if or .Values.gpu.enabled .Values.cnr.filter -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "reeve.metadata" (list . "extender" "reeve-extender" "namespaced") | nindent 2 }}
spec:
  {{- with .Values.gpu.extender.clusterIP }}
  clusterIP: {{ quote . }}
  {{- end }}
  # A replica counts only its own binds that are under way, so one scheduler should call one replica.
  sessionAffinity: ClientIP
  selector:
    {{- include "reeve.selector" "controller" | nindent 4 }}
  ports:
    - {name: extender, port: 39999, targetPort: extender}
    {{- if include "reeve.webhook" . }}
    - {name: webhook, port: 443, targetPort: webhook}
    {{- end }}
{{- end }}
