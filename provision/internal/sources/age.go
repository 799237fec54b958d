package sources

import (
	"fmt"
	"slices"
	"time"

	"rolekit/roles"
)

// MinAge keeps a release out of the lock until others have had time to find what is wrong with it.
// The zero value admits everything.
type MinAge struct {
	// Before is when the youngest release may have been published.
	Before time.Time
	// Pinned are admitted whatever their age, so that an update never goes back.
	Pinned []roles.Pin
}

func (a MinAge) isSet() bool { return !a.Before.IsZero() }

// admits takes a release whose registry gives no date for a new one.
func (a MinAge) admits(name, version string, published time.Time) bool {
	return !a.isSet() || !published.IsZero() && published.Before(a.Before) ||
		slices.ContainsFunc(a.Pinned, func(pin roles.Pin) bool { return pin.Name == name && pin.Version == version })
}

func (a MinAge) explain(err error) error {
	if err == nil || !a.isSet() {
		return err
	}
	return fmt.Errorf("%w; only releases dated before %s count, so wait, name an exact version or lower the minimum age", err, a.Before.Format(time.DateOnly))
}
