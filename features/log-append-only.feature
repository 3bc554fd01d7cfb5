Feature: The application cannot rewrite its audit logs
  The catalog is searched for any path from an application role to a changed or removed row. Nothing is attempted.

  Scenario: No path leads from the application to a logged row
    Then no application role can change or remove a row of an append-only table
