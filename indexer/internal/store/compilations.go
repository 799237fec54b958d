package store

// Project is the files of one language below one manifest. Its Path is "" for those below none.
type Project struct{ Language, Path string }

// OwnProject returns the project that a file is compiled with.
func (f *File) OwnProject() Project { return Project{f.Language, f.Project} }

// Compilation is the last run of a language's compiler.
type Compilation struct {
	Compiler string
	// Stamp stands for the program and the mode that it ran in. It is empty until a run has given answers.
	Stamp string
	// Trouble says why it gave none, or fewer.
	Trouble string
}

// Epoch returns a number that grows with each edit of a project.
func (c *Catalog) Epoch(project Project) int64 { return c.edits[project] + 1 }

// IsCompiled reports whether a compiler has seen a file, and its project has not changed since.
func (c *Catalog) IsCompiled(file *File) bool { return file.Epoch == c.Epoch(file.OwnProject()) }

func (s *Store) readCompilations(c *Catalog) {
	c.edits, c.Compilations = map[Project]int64{}, map[string]Compilation{}
	var project Project
	var edits int64
	s.each("SELECT * FROM projects", nil, []any{&project.Language, &project.Path, &edits}, func() { c.edits[project] = edits })
	var language string
	var run Compilation
	s.each("SELECT * FROM compilations", nil, []any{&language, &run.Compiler, &run.Stamp, &run.Trouble}, func() { c.Compilations[language] = run })
}

// NextEpoch marks an edit of a project.
func (s *Store) NextEpoch(c *Catalog, project Project) {
	c.edits[project]++
	s.exec("REPLACE INTO projects VALUES (?, ?, ?)", project.Language, project.Path, c.edits[project])
}

// PutCompilation records a run.
func (s *Store) PutCompilation(c *Catalog, language string, run Compilation) {
	c.Compilations[language] = run
	s.exec("REPLACE INTO compilations VALUES (?, ?, ?, ?)", language, run.Compiler, run.Stamp, run.Trouble)
}
