#!/usr/bin/env bash
# Runs CMD in a cluster that has this checkout's Remit installed: the running one in $CLUSTER if that
# is set, else a throwaway one. There may be no route out, so fetch and compile beforehand.
#
#   with-cluster.sh CMD...
source "$(dirname "$0")/env.sh"

(($#)) || die "usage: $0 CMD..."
dir=${CLUSTER:-$(mktemp -d -t remit-XXXXXX)}
in_cluster() { "$hack/cluster.sh" in "$dir" "$@"; }

report() {
  in_cluster kubectl get pods --all-namespaces --request-timeout 10s || return 0
  say "The manager's log"
  in_cluster kubectl logs --namespace remit-system deployment/remit-manager --all-pods --tail 500 \
    --request-timeout 10s --pod-running-timeout 1s || true
}

finish() {
  local status=$?
  # A second Ctrl-C, or a closed pipe, must not leave half a cluster behind.
  trap '' INT TERM HUP PIPE
  set +e
  if ((status > 0 && status < 128)) && [[ -f $dir/kubeconfig ]]; then report >&2; fi
  if [[ -z ${CLUSTER:-} ]]; then
    "$hack/cluster.sh" down "$dir" || status=1
    [[ ! -d $dir ]] || rmdir "$dir"
  fi
  exit "$status"
}
trap finish EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

"$hack/tools.sh" test
[[ -n ${CLUSTER:-} ]] || "$hack/cluster.sh" up "$dir"
"$hack/deploy.sh" "$dir"
in_cluster "$@"
