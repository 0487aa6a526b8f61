{{/* Object names are fixed, not derived from the release: a cluster has room for one powermon. */}}

{{- define "powermon.labels" -}}
{{- $own := dict "app.kubernetes.io/part-of" "powermon" "app.kubernetes.io/instance" .Release.Name }}
{{- toYaml (merge $own (.Values.commonLabels | default dict)) }}
{{- end }}

{{/* The rest of an object's metadata. Takes the root, and optionally labels and annotations of its own. */}}
{{- define "powermon.metadata" -}}
labels:
  {{- merge (dict) (.labels | default dict) (include "powermon.labels" .root | fromYaml) | toYaml | nindent 2 }}
{{- with merge (dict) (.annotations | default dict) (.root.Values.commonAnnotations | default dict) }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* Takes the root and one component's image values. */}}
{{- define "powermon.image" -}}
{{- $name := list (.root.Values.image.registry | default "" | trimSuffix "/") .image.repository | compact | join "/" }}
{{- $tag := .image.tag | default .root.Values.image.tag }}
{{- if .image.digest }}
{{- printf "%s@%s" $name .image.digest }}
{{- else if $tag }}
{{- printf "%s:%s" $name $tag }}
{{- else }}
{{- printf "%s:%s%s" $name .root.Chart.AppVersion (include "powermon.releasedDigest" .) }}
{{- end }}
{{- end }}

{{/* @DIGEST, if `make release` packaged the chart and the repository is one of that release's. */}}
{{- define "powermon.releasedDigest" -}}
{{- range index .root.Chart.Annotations "artifacthub.io/images" | default "[]" | fromYamlArray }}
{{- if eq .name (base $.image.repository) }}{{ regexFind "@.*" .image }}{{ end }}
{{- end }}
{{- end }}

{{- define "powermon.pullSecrets" -}}
{{- $secrets := list }}
{{- range .Values.image.pullSecrets }}{{ $secrets = append $secrets (dict "name" .) }}{{ end }}
{{- toJson $secrets }}
{{- end }}

{{/* Not empty if Helm itself installs the chart. `helm template` cannot look anything up, and what applies its output
may run a hook at once. */}}
{{- define "powermon.installedByHelm" -}}
{{- if lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "cluster-admin" }}true{{ end }}
{{- end }}

{{/* `helm upgrade --reuse-values` from a chart that had no meter leaves its values out. */}}
{{- define "powermon.meter" -}}
{{- if (.Values.meter).enabled }}true{{ end }}
{{- end }}

{{/* The scheme of the page's Service, or nothing if that is off. */}}
{{- define "powermon.pageService" -}}
{{- if (.Values.page.service).enabled }}{{ .Values.page.service.tlsSecretName | empty | ternary "http" "https" }}{{ end }}
{{- end }}

{{- define "powermon.onOpenShift" -}}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{/* The annotations of an object that exists only while a hook runs. */}}
{{- define "powermon.hook" -}}
helm.sh/hook: {{ . }}
helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{/* A volume's source. Takes a Secret's name and the keys that are read, since a Secret can hold more, such as a CA's
private key. Optional, so that the pod starts without the Secret or a key, and says what is missing. */}}
{{- define "powermon.secretKeys" -}}
{{- $items := list }}
{{- range .keys }}{{ $items = append $items (dict "key" . "path" .) }}{{ end -}}
{secretName: {{ quote .name }}, optional: true, items: {{ toJson $items }}}
{{- end }}
