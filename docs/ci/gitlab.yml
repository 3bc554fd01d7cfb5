# Build the image from assay's Dockerfile. Make ASSAY_SIGNING_KEY, SHOP_DSN and the bucket's credentials
# protected variables, so that merge requests never see them.
.assay:
  image:
    name: $CI_REGISTRY_IMAGE/assay
    entrypoint: [""]
  artifacts:
    when: always
    paths: [summary.md]
    reports:
      junit: junit.xml

assay-check:
  extends: .assay
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - assay check --report junit=junit.xml --report markdown=summary.md

assay-evidence:
  extends: .assay
  resource_group: assay-evidence
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - assay run --out "s3://$EVIDENCE_BUCKET/shop" --report junit=junit.xml --report markdown=summary.md
