snapshot:
  config: {terraform: {infra: {}}}
  terraform:
    infra:
      resources:
        budget: {budget.all: {}}
        service:
          service.api:
            values:
              tls: [{enabled: true}]
              replicas: "5"
              key: {$unknown: known after apply, $ref: key.main}
              env: [{name: CALLER, value: it's new}]
  files: {app.ts: {matches: {write: {count: 0}}}}
examples:
  - {name: as wanted, expect: pass, answers: [0]}
  - name: all wrong
    expect: fail
    answers: [3]
    change:
      files: {app.ts: {matches: {write: {count: 1}}}}
      terraform:
        infra:
          resources:
            budget: null
            service: {service.api: {values: {tls: [{enabled: {$unknown: var.tls}}, {enabled: false}], replicas: 6, key: ""}}}
  - name: one block of two leaves the attribute out
    expect: fail
    answers: [0]
    change: {terraform: {infra: {resources: {service: {service.api: {values: {tls: [{enabled: true}, {}]}}}}}}}
  - name: an empty map is not set
    expect: fail
    answers: [0]
    change: {terraform: {infra: {resources: {service: {service.api: {values: {key: [{}]}}}}}}}
  - name: nothing known
    expect: unknown
    change:
      terraform:
        infra:
          resources:
            budget: {budget.all: {uncertain: count is unknown}}
            service:
              service.api:
                values:
                  tls: [{$unknown: dynamic}]
                  replicas: {$unknown: var.replicas}
                  key: {$ref: null}
                  env: [{name: CALLER, value: it's new}, {name: {$unknown: var.name}, value: old}]
