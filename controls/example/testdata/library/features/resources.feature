Feature: The steps about Terraform resources

  Scenario: One service
    Then there is at least one "budget"
    And every "service" has "tls.enabled" set to "true"
    And the resource "service.api" has "tls.enabled" set to "true"
    And every "service" has "replicas" from 2 to 5
    And every "service" has "key" set
    And with $value as "env[CALLER]" of "service.api", in "main" this query returns no rows:
      """
      SELECT 1 FROM public.log WHERE caller <> $value
      """
    And once "env[CALLER]" of "service.api" is "it's new", the file "app.ts" lacks "write"
