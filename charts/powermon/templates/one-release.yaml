{{- with lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "powermon-operator" }}
{{- $annotations := .metadata.annotations | default dict }}
{{- $owner := printf "%s/%s" (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") }}
{{- if ne $owner (printf "%s/%s" $.Release.Namespace $.Release.Name) }}
{{- $how := eq $owner "/" | ternary "without Helm" (print "as release " $owner) }}
{{- fail (printf "powermon is already installed %s, and a cluster can have only one; upgrade or remove that one" $how) }}
{{- end }}
{{- end }}
