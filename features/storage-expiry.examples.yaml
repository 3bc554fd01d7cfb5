snapshot:
  config:
    classes: {data: {max_age: 90d}}
    terraform: {infra: {class: data}}
  terraform:
    infra:
      resources: {aws_cloudwatch_log_group: {aws_cloudwatch_log_group.main: {values: {retention_in_days: 90}}}}
examples:
  - name: logs end with their class
    expect: pass
  - name: zero keeps logs for ever
    expect: fail
    change: {terraform: {infra: {resources: {aws_cloudwatch_log_group: {aws_cloudwatch_log_group.main: {values: {retention_in_days: 0}}}}}}}
  - name: the setting is not known
    expect: unknown
    change: {terraform: {infra: {resources: {aws_cloudwatch_log_group: {aws_cloudwatch_log_group.main: {values: {retention_in_days: {$unknown: a variable has no value}}}}}}}}
