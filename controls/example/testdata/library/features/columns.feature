Feature: The steps about columns

  Scenario: One column
    Then in "main" the column "phase" of "public.log" is NOT NULL
    And in "main" the column "phase" of "public.log" has no default
    And in "main" the column "phase" of "public.log" has a CHECK
    And in "main" the column "phase" of "public.log" has a CHECK that allows only "0, 1"
