#!/usr/bin/env bash
# What `make demo` runs, inside a cluster that has Remit installed.
source "$(dirname "$0")/env.sh"
cd "$repo"

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

say "Serving a sample repository in the namespace demo"
kubectl delete namespace demo --ignore-not-found
kubectl create namespace demo
kubectl label namespace demo pod-security.kubernetes.io/enforce=restricted
kubectl wait --namespace demo --for create serviceaccount/default
kubectl apply --namespace demo --filename hack/git-host.yaml
kubectl wait --namespace demo --for condition=Ready pod/git-host --timeout 2m
# The Service takes a moment longer than its pod.
for _ in $(seq 60); do
  kubectl exec --namespace demo git-host -- timeout 2 git ls-remote git://git-host/shop.git &>/dev/null && break
  sleep 0.5
done

say "Running the example"
show kubectl apply -n demo -f examples/release-readiness
show kubectl wait -n demo agenttask/release-check --for condition=Finished --timeout 2m
show bin/remit record -n demo release-check
show kubectl get -n demo remit
[[ $(kubectl get -n demo agenttask/release-check -o 'jsonpath={.status.phase}') == Succeeded ]]
