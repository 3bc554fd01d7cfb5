package snapshot

// Access is who can do what in a database.
type Access struct{}

// Directories holds the exports of identity providers.
type Directories struct{}
