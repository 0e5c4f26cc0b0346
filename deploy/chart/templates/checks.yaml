{{- if and .Values.gpu.scheduler.enabled (not .Values.gpu.enabled) (not .Values.cnr.filter) }}
{{- fail "gpu.scheduler.enabled needs gpu.enabled or cnr.filter" }}
{{- end }}
{{- if and .Values.healthz.eviction.enabled (not .Values.healthz.enabled) }}
{{- fail "healthz.eviction.enabled needs healthz.enabled" }}
{{- end }}
{{- if and (dig "eviction" "enabled" false .Values.gpu) (not (include "reeve.measures" .)) }}
{{- fail "gpu.eviction.enabled needs gpu.enabled and gpu.agent.usage" }}
{{- end }}
{{- if and (dig "operator" "enabled" false .Values.gpu) (not .Values.gpu.enabled) }}
{{- fail "gpu.operator.enabled needs gpu.enabled" }}
{{- end }}
{{- if and (dig "webhook" "enabled" false .Values.gpu) (not .Values.gpu.enabled) }}
{{- fail "gpu.webhook.enabled needs gpu.enabled" }}
{{- end }}
{{- $new := or (dig "operator" "enabled" false .Values.gpu) (dig "eviction" "enabled" false .Values.gpu) .Values.gpu.agent.cdiKind (include "reeve.enforce" .) }}
{{- if and $new (not .Values.gpu.agent.cdiSpecDir) }}
{{- fail "these values lack the chart's defaults; upgrade with --reset-then-reuse-values, not --reuse-values" }}
{{- end }}
{{- if regexMatch ":[^/]*$" .Values.image.repository }}
{{- fail "image.repository takes no tag or digest; put those in image.tag and image.digest" }}
{{- end }}
{{- if and .Values.gpu.extender.existingSecret (dig "certManager" "enabled" false .Values.gpu.extender) }}
{{- fail "set gpu.extender.existingSecret or gpu.extender.certManager.enabled, not both" }}
{{- end }}
{{- range .Values.policyKeys }}
{{- if or (contains "PRIVATE KEY" .) (not (contains "-----BEGIN PUBLIC KEY-----" .)) }}
{{- fail "each of policyKeys is the text of a public key, and never a path or a private key: --set-file 'policyKeys[0]=cosign.pub'" }}
{{- end }}
{{- end }}
{{- range $kind, $spec := ternary .Values.policies dict (not (empty .Values.policyKeys)) }}
{{- $named := (($spec.source).builtin).name }}
{{- $isBuiltin := or (empty $spec.source) (hasKey $spec.source "builtin") }}
{{- if and $isBuiltin (or $named $spec.settings) (not (has ($named | default $kind) ($.Values.policyAllowBuiltins | default list))) }}
{{- fail (printf "with policyKeys, policies.%s needs %s in policyAllowBuiltins" $kind ($named | default $kind)) }}
{{- end }}
{{- end }}
