#!/usr/bin/env bash
# Builds the images, loads them into the cluster in DIR, and leaves this checkout's manager running there.
#
#   deploy.sh DIR
source "$(dirname "$0")/env.sh"

dir=${1:?usage: $0 DIR}
in_cluster() { "$hack/cluster.sh" in "$dir" "$@"; }
manager=(--namespace remit-system deployment/remit-manager)

installed=$(in_cluster kubectl get "${manager[@]}" --ignore-not-found --output name)
built=$("$hack/images.sh")
mapfile -t archives <<<"$built"

say "Installing Remit in $dir"
"$hack/cluster.sh" load "$dir" "${archives[@]}"
in_cluster kubectl apply --kustomize "$repo/config/default"
# The image's tag never changes, so nothing else would replace a running manager.
[[ -z $installed ]] || in_cluster kubectl rollout restart "${manager[@]}"
in_cluster kubectl rollout status "${manager[@]}" --timeout 3m
in_cluster kubectl wait --for condition=Established --all customresourcedefinitions >/dev/null
# kubectl has cached what the cluster served before, and would not find the category "remit".
in_cluster kubectl api-resources >/dev/null
