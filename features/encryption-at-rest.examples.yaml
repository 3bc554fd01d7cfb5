snapshot:
  config:
    classes: {data: {customer_key: true}}
    terraform: {infra: {class: data}}
  terraform:
    infra:
      resources: {aws_db_instance: {aws_db_instance.main: {values: {storage_encrypted: true, kms_key_id: alias/orders}}}}
examples:
  - name: encrypted with a key of its own
    expect: pass
  - name: RDS does not encrypt by default
    expect: fail
    change: {terraform: {infra: {resources: {aws_db_instance: {aws_db_instance.main: {values: {storage_encrypted: null, kms_key_id: null}}}}}}}
  - name: the settings are not known
    expect: unknown
    change: {terraform: {infra: {resources: {aws_db_instance: {aws_db_instance.main: {values: {storage_encrypted: {$unknown: a variable has no value}, kms_key_id: {$unknown: a variable has no value}}}}}}}}
