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
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the tag and the settings
        run: |
          [[ $REGISTRY ]] || { echo "set the repository variable REGISTRY" && exit 1; }
          for key in version appVersion; do
            [[ v$(yq ".$key" charts/powermon/Chart.yaml) == "$GITHUB_REF_NAME" ]] ||
              { echo "$key in Chart.yaml is not that of the tag $GITHUB_REF_NAME" && exit 1; }
          done
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: azure/setup-helm@v4
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - run: make images PUSH=1
      - name: Publish the chart, with those images as its default
        run: |
          RUNBOOK=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/docs/overload.md \
            yq --inplace '.image.registry = strenv(REGISTRY) | .runbookUrl = strenv(RUNBOOK)' charts/powermon/values.yaml
          helm package charts/powermon
          helm push "powermon-${GITHUB_REF_NAME#v}.tgz" "oci://$REGISTRY/charts"
