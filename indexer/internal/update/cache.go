package update

import (
	"maps"
	"sync"

	"rolekit/indexer/internal/resolve"
	"rolekit/indexer/internal/store"
)

// mostCachedSymbols bounds a Cache to about 15 MB.
const mostCachedSymbols = 25_000

// Cache keeps the declarations that the last update looked at. The next edit is usually near the last, and needs the same.
type Cache struct {
	mutex sync.Mutex
	files map[string]*cached
}

type cached struct {
	*resolve.File
	hash   int64
	isUsed bool
}

func (c *Cache) load(file *store.File, read func() *resolve.File) *resolve.File {
	c.mutex.Lock()
	known := c.files[file.Path]
	c.mutex.Unlock()
	if known == nil || known.hash != file.Hash || known.File == nil {
		known = &cached{File: read(), hash: file.Hash}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.files == nil {
		c.files = map[string]*cached{}
	}
	known.isUsed, c.files[file.Path] = true, known
	return known.File
}

// trim drops what has not been used since the last trim, and then whatever is over the bound.
func (c *Cache) trim() {
	symbols := 0
	maps.DeleteFunc(c.files, func(_ string, known *cached) bool {
		if !known.isUsed || known.File == nil {
			return true
		}
		known.isUsed, symbols = false, symbols+len(known.Symbols)
		return symbols > mostCachedSymbols
	})
}
