package parsers

import (
	"regexp"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// tsc says each message once, after all the places that have it.
func tsc(in []string, out *lines.Text) bool {
	heading := regexp.MustCompile(`^(\S.*?(?:\(\d+,\d+\)|:\d+:\d+))(?::| -) (error TS\d+: .*)$`)
	excerpt, count := regexp.MustCompile(`^ *\d+ |^ *~+$|^ *\.\.\. *$`), regexp.MustCompile(`^Errors +Files$|^ +\d+  \S+:\d+$`)
	places, rest := map[string][]string{}, &lines.Text{}
	var messages []string
	for i := 0; i < len(in); i++ {
		parts := heading.FindStringSubmatch(in[i])
		isUnderlined := strings.Trim(at(in, i+1), " ~") == "" && strings.Contains(at(in, i+1), "~")
		switch {
		case parts != nil:
			message := parts[2]
			for strings.HasPrefix(at(in, i+1), "  ") {
				i++
				message += "\n " + strings.TrimSpace(in[i])
			}
			if places[message] == nil {
				messages = append(messages, message)
			}
			places[message] = append(places[message], parts[1])
		case len(messages) == 0:
			out.Pass(in[i])
		case isUnderlined && excerpt.MatchString(in[i]):
			rest.Skip(2)
			i++
		case count.MatchString(in[i]):
			rest.Skip(1)
		default:
			rest.Pass(in[i])
		}
	}
	for _, message := range messages {
		for line := range strings.SplitSeq(strings.Join(places[message], " ")+": "+message, "\n") {
			out.Pin(line)
		}
	}
	out.Append(rest)
	return len(messages) > 0
}
