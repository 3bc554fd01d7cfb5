snapshot:
  config:
    classes: {data: {write_once: true, min_age: 30d}}
    terraform: {infra: {class: data}}
  terraform:
    infra:
      resources: {google_storage_bucket: {google_storage_bucket.main: {values: {retention_policy: [{retention_period: 2592000, is_locked: true}]}}}}
examples:
  - name: a locked policy as long as the floor
    expect: pass
  - name: the policy is not locked
    expect: fail
    change: {terraform: {infra: {resources: {google_storage_bucket: {google_storage_bucket.main: {values: {retention_policy: [{retention_period: 2592000}]}}}}}}}
  - name: the setting is not known
    expect: unknown
    change: {terraform: {infra: {resources: {google_storage_bucket: {google_storage_bucket.main: {values: {retention_policy: {$unknown: a variable has no value}}}}}}}}
