snapshot:
  config:
    classes: {data: {}}
    terraform: {infra: {class: data, state: terraform.tfstate}}
  terraform:
    infra:
      resources: {google_storage_bucket: {google_storage_bucket.main: {values: {location: EU}}}}
      state: {google_storage_bucket: {google_storage_bucket.main: {values: {location: EU}}}}
examples:
  - name: the bucket is where the code says
    expect: pass
  - name: the bucket is elsewhere
    expect: fail
    change: {terraform: {infra: {state: {google_storage_bucket: {google_storage_bucket.main: {values: {location: US}}}}}}}
  - name: the setting is not known
    expect: unknown
    change: {terraform: {infra: {state: {google_storage_bucket: {google_storage_bucket.main: {values: {location: {$unknown: a variable has no value}}}}}}}}
