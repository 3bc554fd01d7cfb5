snapshot:
  config:
    classes: {data: {backups: periodic, max_age: 30d}}
    terraform: {infra: {class: data}}
  terraform:
    infra:
      resources: {aws_rds_cluster: {aws_rds_cluster.main: {values: {backup_retention_period: 7}}}}
examples:
  - name: a week of backups
    expect: pass
  - name: backups outlast the longest ceiling
    expect: fail
    change: {terraform: {infra: {resources: {aws_rds_cluster: {aws_rds_cluster.main: {values: {backup_retention_period: 35}}}}}}}
  - name: the setting is not known
    expect: unknown
    change: {terraform: {infra: {resources: {aws_rds_cluster: {aws_rds_cluster.main: {values: {backup_retention_period: {$unknown: a variable has no value}}}}}}}}
