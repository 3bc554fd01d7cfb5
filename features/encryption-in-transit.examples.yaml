snapshot:
  config:
    classes: {data: {encrypt_in_transit: true}}
    terraform: {infra: {class: data}}
  terraform:
    infra:
      resources: {google_redis_instance: {google_redis_instance.main: {values: {transit_encryption_mode: SERVER_AUTHENTICATION}}}}
examples:
  - name: the cache insists on TLS
    expect: pass
  - name: TLS is off by default
    expect: fail
    change: {terraform: {infra: {resources: {google_redis_instance: {google_redis_instance.main: {values: {transit_encryption_mode: null}}}}}}}
  - name: the setting is not known
    expect: unknown
    change: {terraform: {infra: {resources: {google_redis_instance: {google_redis_instance.main: {values: {transit_encryption_mode: {$unknown: a variable has no value}}}}}}}}
