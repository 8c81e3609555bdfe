# docs/nightly.md says how to set this up, and how to call it from another repository.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
  workflow_call:
    inputs:
      matrixbuild:
        description: What pip is to install as matrixbuild, such as a git address with a commit.
        type: string
        required: true
      matrix:
        description: The matrix file.
        type: string
        default: matrix.yaml
      archs:
        description: The GPU architectures to compile for. Include the GPU runner's.
        type: string
        default: ""
      gpu-runner:
        description: The label of a runner with a GPU. Without one, nothing gets past `compiled`.
        type: string
        default: ""
      accept:
        description: The weakest level to publish, `verified` or `compiled`.
        type: string
        default: ""
      pages:
        description: Whether to deploy the report. It replaces the repository's Pages site.
        type: boolean
        default: false

permissions: {}

concurrency:
  group: matrixbuild-nightly

env:
  PACKAGE: ${{ inputs.matrixbuild || '.' }}
  MATRIX: ${{ inputs.matrix || 'matrix.yaml' }}
  # 7.5 is the T4 of GitHub's GPU runner. Every toolkit from 11.1 on knows all three.
  ARCHS: ${{ inputs.archs || '7.5,8.0,8.6+PTX' }}
  ACCEPT: ${{ inputs.accept || vars.MATRIXBUILD_ACCEPT || 'compiled' }}
  REGISTRY: ghcr.io/${{ github.repository }}/cuda
  STAGING: ghcr.io/${{ github.repository }}/cuda-staging
  MATRIXBUILD_REGISTRY_USER: ${{ github.actor }}

jobs:
  plan:
    name: Plan
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
      started: ${{ steps.plan.outputs.started }}
    steps:
      - &checkout
        uses: actions/checkout@11d5960a326750d5838078e36cf38b85af677262 # v4
        with:
          persist-credentials: false
      - &install
        name: Install matrixbuild
        run: |
          python3 -m venv "$RUNNER_TEMP/matrixbuild"
          "$RUNNER_TEMP/matrixbuild/bin/pip" install --quiet "$PACKAGE"
          echo "$RUNNER_TEMP/matrixbuild/bin" >>"$GITHUB_PATH"
      - id: plan
        run: |
          shards=$(matrixbuild plan -f "$MATRIX" --arch "$ARCHS" --github)
          echo "shards=$shards" >>"$GITHUB_OUTPUT"
          echo "started=$(date -u +%FT%TZ)" >>"$GITHUB_OUTPUT"

  build:
    name: Build ${{ matrix.name }}
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    permissions:
      contents: read
      packages: write # The candidate goes to the staging repository.
    strategy: &shards
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - name: Make room for a CUDA image
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup /usr/share/swift /opt/hostedtoolcache
      - *checkout
      - *install
      # A failure is a result. The summary decides whether the run is red.
      - id: build
        continue-on-error: true
        env: &shard
          SHARD: ${{ matrix.shard }}
          MATRIXBUILD_REGISTRY_PASSWORD: ${{ github.token }}
        run: matrixbuild run -f "$MATRIX" --shard "$SHARD" --arch "$ARCHS" --base nvidia --upgrade --full --staging "$STAGING"

  probe:
    name: Probe ${{ matrix.name }}
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' && (inputs.gpu-runner || vars.MATRIXBUILD_GPU_RUNNER) }}
    runs-on: ${{ inputs.gpu-runner || vars.MATRIXBUILD_GPU_RUNNER }}
    timeout-minutes: 120
    permissions:
      contents: read
      packages: write # Its records go to the staging repository.
    strategy: *shards
    steps:
      - *checkout
      - *install
      - id: probe
        continue-on-error: true
        env: *shard
        run: matrixbuild run -f "$MATRIX" --shard "$SHARD" --arch "$ARCHS" --base nvidia --probe-only --require-gpu --full --staging "$STAGING"
      - id: clean
        if: ${{ always() }}
        run: matrixbuild clean -f "$MATRIX"

  publish:
    name: Merge, publish and summarise
    needs: [plan, build, probe]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write # It promotes the images that passed.
    outputs:
      reported: ${{ steps.upload.outcome }}
    steps:
      - *checkout
      - *install
      - id: merge
        env: &login
          MATRIXBUILD_REGISTRY_PASSWORD: ${{ github.token }}
        run: matrixbuild merge -f "$MATRIX" --staging "$STAGING"
      - id: publish
        env: *login
        run: matrixbuild publish -f "$MATRIX" --staging "$STAGING" --registry "$REGISTRY" --accept "$ACCEPT" --skip-refused
      - id: report
        if: ${{ !cancelled() && steps.merge.outcome == 'success' }}
        env: *login
        run: |
          matrixbuild report -f "$MATRIX" --registry "$REGISTRY" --out "$RUNNER_TEMP/site"
          matrixbuild wheels -f "$MATRIX" --allow-empty --out "$RUNNER_TEMP/site/wheels"
      - id: upload
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        uses: actions/upload-pages-artifact@7b1f4a764d45c48632c6b24a0339c27f5614fb0b # v4
        with:
          path: ${{ runner.temp }}/site
      - id: diff
        if: ${{ !cancelled() && steps.merge.outcome == 'success' }}
        env:
          STARTED: ${{ needs.plan.outputs.started }}
        run: matrixbuild diff -f "$MATRIX" --since "$STARTED" >>"$GITHUB_STEP_SUMMARY"

  pages:
    name: Deploy the report
    needs: publish
    if: ${{ !cancelled() && needs.publish.outputs.reported == 'success' && (inputs.pages || !inputs.matrixbuild) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write # To deploy.
      id-token: write # Pages asks the job to prove where it comes from.
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@d6db90164ac5ed86f2b6aed7e0febac5b3c0c03e # v4
