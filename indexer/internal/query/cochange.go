package query

import "rolekit/indexer/internal/git"

const (
	commitsRead = 300
	// largestCommit leaves out the sweeping ones, such as a new formatter's, which tie all files together.
	largestCommit = 50
)

// CoChanges finds the files that commits have changed together with one.
func (s *Source) CoChanges(request Request) (FileLinks, error) {
	file, err := s.fileNamed(request.Subject)
	if err != nil {
		return FileLinks{}, err
	}
	commits, err := git.Repository{Root: s.Root.Name()}.History(s.ctx, file.Path, commitsRead)
	counts := map[string]int{}
	for _, names := range commits {
		for _, name := range names {
			if name != file.Path && len(names) <= largestCommit && s.Catalog.ByPath[name] != nil {
				counts[name]++
			}
		}
	}
	var links []FileLink
	for name, count := range counts {
		links = append(links, FileLink{name, count, 1})
	}
	return s.pageOfLinks("files that change with it", links, request.Cursor), err
}
