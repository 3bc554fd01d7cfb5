snapshot:
  config:
    classes: {data: {key_rotation: 1y}}
    terraform: {infra: {class: data}}
  terraform:
    infra:
      resources: {google_kms_crypto_key: {google_kms_crypto_key.main: {values: {rotation_period: 7776000s}}}}
examples:
  - name: a new key every 90 days
    expect: pass
  - name: the key never rotates
    expect: fail
    change: {terraform: {infra: {resources: {google_kms_crypto_key: {google_kms_crypto_key.main: {values: {rotation_period: null}}}}}}}
  - name: the setting is not known
    expect: unknown
    change: {terraform: {infra: {resources: {google_kms_crypto_key: {google_kms_crypto_key.main: {values: {rotation_period: {$unknown: a variable has no value}}}}}}}}
