# shellcheck shell=bash
# Sourced by the scripts that build images, in the project's root.
# shellcheck disable=SC2034 # they use it
VERSION=$(sed -n 's/^appVersion: //p' charts/powermon/Chart.yaml)
: "${PLATFORM:=linux/amd64,linux/arm64}"
: "${BASE_IMAGE:=$(awk '$1 == "FROM" && $4 == "base" { print $2 }' src/main/docker/Dockerfile.bases)}"
: "${JDK_IMAGE:=$(awk '$1 == "FROM" && $4 == "jdk" { print $2 }' src/main/docker/Dockerfile.bases)}"
