Feature: Rows and their objects are deleted together
  Every row and every current object is compared. What was written or deleted while the bucket was being listed,
  and what is younger than the settling time, is no orphan.

  Scenario: There is no orphan on either side
    Then every row that points at an object has it, and every object has its row
