name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
      id-token: write # for keyless signing
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - name: Prepare the runner
        run: |
          sudo apt-get update -qq && sudo apt-get install -qq qemu-user-static
          docker buildx create --use
          e2e/bin/setup release
      - name: Log in # helm, cosign, syft and skopeo read docker's login
        env:
          REGISTRY: ${{ vars.REGISTRY || format('ghcr.io/{0}', github.repository) }}
          USERNAME: ${{ vars.REGISTRY && secrets.REGISTRY_USERNAME || github.actor }}
          # The workflow's own token must never go to another registry.
          PASSWORD: ${{ !vars.REGISTRY && github.token || secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          echo "REGISTRY=${REGISTRY,,}" >>"$GITHUB_ENV"
      - run: make release TAG="$GITHUB_REF_NAME"
