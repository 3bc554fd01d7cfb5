# The Terraform resources that schedule a job: the attribute that names it, the one that must give its schedule,
# and the values that switch it off.
google_cloud_scheduler_job: {name: name, schedule: schedule, stopped: {paused: "true"}}
aws_scheduler_schedule: {name: name, schedule: schedule_expression, stopped: {state: disabled}}
aws_cloudwatch_event_rule: {name: name, schedule: schedule_expression, stopped: {state: disabled, is_enabled: "false"}}
azurerm_automation_schedule: {name: name, schedule: frequency, stopped: {frequency: onetime}}
azurerm_container_app_job: {name: name, schedule: schedule_trigger_config.cron_expression, stopped: {}}
kubernetes_cron_job_v1: {name: metadata.name, schedule: spec.schedule, stopped: {spec.suspend: "true"}}
