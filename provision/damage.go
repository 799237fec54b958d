package provision

import (
	"errors"
	"fmt"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/cache"
)

// ExplainDamage drops the cache entry that err found damaged, if any, and says so.
func ExplainDamage(err error) error {
	var damaged filetree.DamagedError
	if errors.As(err, &damaged) && cache.Forget(damaged.Store) {
		return fmt.Errorf("%w; it is now out of the cache, so run the command again", err)
	}
	return err
}
