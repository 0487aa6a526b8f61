# shellcheck shell=bash
# Sourced by the other scripts.

PROJECT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
TOOLS=$PROJECT/.tools
export PATH=$TOOLS/bin:$PROJECT/e2e/bin:$PATH:/usr/sbin:/sbin

say() { echo "==> $*" >&2; }
die() { echo "$(basename "$0"): $*" >&2 && exit 1; }
maven() { mvn --batch-mode --no-transfer-progress --file "$PROJECT/pom.xml" "$@"; }

run_on_real_parts() { # MAVEN_OPTION...
  local more
  read -ra more <<<"${MAVEN_TEST_OPTIONS:-}"
  maven --projects crds,energy,capture,kube,agent,meter,ledger,e2e -Pe2e test-compile failsafe:integration-test@real-parts failsafe:verify@real-parts \
    -Dfailsafe.failIfNoSpecifiedTests=false "$@" "${more[@]}"
}

await() { # DESCRIPTION COMMAND...
  local deadline=$((SECONDS + ${AWAIT_SECONDS:-120}))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < deadline)) || die "timed out waiting for $1"
    sleep 0.3
  done
}

free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)) && (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# Prints why real nodes cannot start on this machine, or nothing if they can.
why_no_nodes() {
  if ((EUID != 0)); then
    echo "real nodes need root"
  elif [[ ! -w /sys/fs/cgroup/cgroup.procs && ! -w /sys/fs/cgroup/memory/cgroup.procs ]]; then
    echo "real nodes need the right to create cgroups"
  elif ! unshare --mount --net --pid --fork true 2>/dev/null; then
    echo "real nodes need the right to create namespaces"
  fi
}

# A process is recorded with its start time, so that a reused pid is never taken for it.
start_time() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" { print $20 }'; }
is_running() { [[ -f $1 ]] && [[ $(start_time "$(cut -d' ' -f1 "$1")") == "$(cut -d' ' -f2 "$1")" ]]; } # PID_FILE
has_ended() { ! is_running "$1"; }

spawn() { # FOLDER NAME COMMAND...: writes NAME.pid and NAME.log
  setsid "${@:3}" </dev/null >>"$1/$2.log" 2>&1 &
  echo "$! $(start_time $!)" >"$1/$2.pid"
  disown
}

end_process() { # PID_FILE
  if is_running "$1"; then kill -KILL "$(cut -d' ' -f1 "$1")"; fi
  await "a process to end" has_ended "$1"
}

certificate() { # FOLDER NAME SUBJECT [ALT_NAMES]; the one named ca signs the others
  local sign=()
  [[ $2 == ca ]] || sign=(-CA "$1/ca.crt" -CAkey "$1/ca.key" -addext basicConstraints=CA:FALSE)
  openssl genrsa -traditional -out "$1/$2.key" 2048 2>/dev/null
  openssl req -x509 -days 365 -key "$1/$2.key" -out "$1/$2.crt" -subj "$3" "${sign[@]}" ${4:+-addext "subjectAltName=$4"}
}

identity() { # FOLDER NAME SUBJECT SERVER [ALT_NAMES]: a certificate, and NAME.conf, its kubeconfig
  certificate "$1" "$2" "$3" "${5:-}"
  cat >"$1/$2.conf" <<END
apiVersion: v1
kind: Config
clusters: [{name: local, cluster: {server: "$4", certificate-authority: "$1/ca.crt"}}]
users: [{name: $2, user: {client-certificate: "$1/$2.crt", client-key: "$1/$2.key"}}]
contexts: [{name: local, context: {cluster: local, user: $2}}]
current-context: local
END
  chmod 600 "$1/$2.conf"
}

api_server_options() { # FOLDER of the certificates ca, api and sa
  printf '%s\n' --authorization-mode=Node,RBAC --enable-admission-plugins=NodeRestriction --allow-privileged \
    "--client-ca-file=$1/ca.crt" "--tls-cert-file=$1/api.crt" "--tls-private-key-file=$1/api.key" \
    --service-account-issuer=https://kubernetes.default.svc --service-cluster-ip-range=10.99.255.0/24 \
    "--service-account-key-file=$1/sa.key" "--service-account-signing-key-file=$1/sa.key"
}
