package workspace

import (
	"time"

	"golang.org/x/sys/unix"
)

// Stamp tells, without reading a file, that it may have changed. The time of its last
// status change is part of it, because tools such as `cp -p` and `tar` set the other.
type Stamp struct{ Size, Modified, Changed int64 }

// unsettled stands for a time so recent that a second write could get the same one.
const unsettled = -1

func stampOf(stat *unix.Stat_t, now time.Time) Stamp {
	resolution := 50 * time.Millisecond
	if stat.Ctim.Nsec == 0 {
		resolution = 2 * time.Second
	}
	stamp := Stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}
	if now.Sub(time.Unix(0, stamp.Changed)).Abs() < resolution {
		stamp.Changed = unsettled
	}
	return stamp
}

// Proves reports whether a file that had the stamp s, and has another now, is the same.
func (s Stamp) Proves(now Stamp) bool { return s == now && s.Changed != unsettled }
