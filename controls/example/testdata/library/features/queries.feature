Feature: The steps about queries

  Scenario: Rows and numbers
    Then in "main" this query returns no rows:
      """
      SELECT 1
      """
    And in "main" this query returns a number from 1 to 2.5:
      """
      SELECT 2
      """
    And in "main" this query returns at most 3:
      """
      SELECT 3
      """
    And in "main" this query returns at least -4:
      """
      SELECT 4
      """
    And in "main" these queries return the same number:
      | source | query    |
      | main   | SELECT 5 |
      | other  | SELECT 6 |

  Scenario: Times
    Then in "main" this query returns a time within the last 1 month:
      """
      SELECT 7
      """
    And in "main" the measure approved on 2025-01-15 for 12 months was last used in time:
      """
      SELECT 8
      """
    And in "main" the measure approved on 2025-01-15 for 1y, extended by 3mo of at most 3mo in "extension.md", was last used in time:
      """
      SELECT 9
      """
