{{- if and .Values.gpu.scheduler.enabled (not .Values.gpu.enabled) }}
{{- fail "gpu.scheduler.enabled needs gpu.enabled" }}
{{- end }}
{{- if and .Values.healthz.eviction.enabled (not .Values.healthz.enabled) }}
{{- fail "healthz.eviction.enabled needs healthz.enabled" }}
{{- end }}
{{- if regexMatch ":[^/]*$" .Values.image.repository }}
{{- fail "image.repository takes no tag; put that in image.tag" }}
{{- end }}
