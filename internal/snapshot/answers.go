package snapshot

// Answers holds the results of the SQL that steps asked for.
type Answers struct{}

// File is what was found of one file.
type File struct{}
