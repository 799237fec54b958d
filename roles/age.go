package roles

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseAge reads an age such as "3d", "12h" or "2 weeks". No text, or "0", is no age.
func ParseAge(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	written := strings.ToLower(strings.TrimSpace(text))
	if written == "" || written == "0" {
		return 0, nil
	}
	unit := strings.TrimLeft(written, digits)
	number, err := strconv.ParseUint(strings.TrimSuffix(written, unit), 10, 13) // more weeks would overflow
	length := map[string]time.Duration{"h": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day}[strings.TrimSuffix(strings.TrimSpace(unit), "s")]
	if err != nil || length == 0 {
		return 0, fmt.Errorf(`%q is not an age; write hours, days or weeks, such as "3d"`, text)
	}
	return time.Duration(number) * length, nil
}
