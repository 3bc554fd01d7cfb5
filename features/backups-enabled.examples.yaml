snapshot:
  config:
    classes: {data: {backups: point_in_time}}
    terraform: {infra: {class: data}}
  terraform:
    infra:
      resources: {aws_db_instance: {aws_db_instance.main: {values: {backup_retention_period: 7}}}}
examples:
  - name: a week of backups
    expect: pass
  - name: zero turns backups off
    expect: fail
    change: {terraform: {infra: {resources: {aws_db_instance: {aws_db_instance.main: {values: {backup_retention_period: 0}}}}}}}
  - name: the setting is not known
    expect: unknown
    change: {terraform: {infra: {resources: {aws_db_instance: {aws_db_instance.main: {values: {backup_retention_period: {$unknown: a variable has no value}}}}}}}}
