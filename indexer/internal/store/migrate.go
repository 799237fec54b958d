package store

import (
	"fmt"

	"rolekit/indexer/internal/workspace"
)

// formerVersion lacks what compilers add, and has older extractors.
const formerVersion = 2

// readAsCurrent makes an index of the formerVersion look like a current one, without writing to it.
func (s *Store) readAsCurrent() {
	s.isFormer = true
	s.script(fmt.Sprintf(compilerTables, "TEMP") + "CREATE TEMP VIEW files AS SELECT *, 0 AS epoch FROM main.files")
}

// Migrate brings an index of the formerVersion up to this one, and has each source read again.
// Building it anew would lose the journal, and the ids of the symbols that have moved.
func (s *Store) Migrate() error {
	if !s.isFormer {
		return nil
	}
	s.Begin()
	catalog := s.Catalog()
	s.script("DROP VIEW temp.files; DROP TABLE temp.projects; DROP TABLE temp.compilations; ALTER TABLE files ADD COLUMN epoch INTEGER DEFAULT 0")
	s.finishSchema()
	for _, file := range catalog.ByID {
		if file.Language != "" {
			file.Hash, file.Stamp = 0, workspace.Stamp{}
			s.PutFile(catalog, file)
		}
	}
	s.NextGeneration(catalog)
	err := s.End(nil)
	s.isFormer = err != nil
	return err
}

func (s *Store) finishSchema() {
	s.script(fmt.Sprintf(compilerTables, "") + fmt.Sprint("PRAGMA user_version = ", version))
}
