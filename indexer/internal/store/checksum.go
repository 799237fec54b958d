package store

import "rolekit/indexer/internal/graph"

// SQLite notices damage to its pages' structure, but not to the values in them. So rows carry checksums, as blobs do.

func checksum(texts []string, numbers ...int64) uint32 {
	var sum graph.Key
	for _, text := range texts {
		sum = sum.With(text)
	}
	for _, number := range numbers {
		sum = sum.Mix(graph.Key(number))
	}
	return uint32(sum) ^ uint32(sum>>32)
}

// headingSum covers what Headings reads.
func (n *Node) headingSum() uint32 {
	return checksum([]string{n.Name, n.Kind, n.Local, n.Signature}, n.File, int64(n.Class), int64(n.Line), int64(n.EndLine), int64(n.Depth))
}

// sum has the headingSum in its lower half.
func (n *Node) sum() int64 {
	return int64(checksum([]string{n.Doc}, int64(n.Key), int64(n.Parent), int64(n.Flags)))<<32 | int64(n.headingSum())
}

// sum leaves out the stamp, where damage only causes the file to be read again.
func (f *File) sum() int64 {
	isText := int64(0)
	if f.IsText {
		isText = 1
	}
	return int64(checksum([]string{f.Path, f.Language, f.Skipped, f.Trouble, f.Prefix, f.Project},
		f.Hash, isText, int64(f.Lines), int64(f.Symbols), int64(f.Edges), int64(f.Calls), int64(f.Unresolved))) ^ f.Epoch<<32
}

func (s *Store) verify(isSound bool) {
	if !isSound {
		s.Fail(ErrUnusable)
	}
}
