# Checks Terraform and egress files. It needs no secret, and does not enter the chain.
name: assay
on: pull_request
permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: assay
        uses: YOUR-ORG/assay/.github/actions/assay@main
        with:
          command: check
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/assay-reports/assay.sarif
