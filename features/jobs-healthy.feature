Feature: Scheduled jobs are scheduled, and succeed

  Scenario: Something starts each job
    Then each declared job has a schedule in Terraform that is not paused

  Scenario: Each job does its work
    Then each declared job succeeded within its period
