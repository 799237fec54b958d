package rust

import "strings"

// maskNightly blanks out the nightly keywords that the grammar lacks. One of them can cost a whole impl block.
func maskNightly(source string) string {
	for _, rule := range [][2]string{
		{"const impl", "      impl"}, {"const unsafe impl", "      unsafe impl"}, {"const trait ", "      trait "}, {"const unsafe trait ", "      unsafe trait "},
		{"impl const ", "impl       "}, {"> const ", ">       "}, {"[const] ", "        "}, {"~const ", "       "},
		{"auto trait ", "     trait "}, {" safe fn ", "      fn "}, {" safe static ", "      static "},
	} {
		source = strings.ReplaceAll(source, rule[0], rule[1])
	}
	return source
}
