package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/notes"
	"rolekit/internal/command"
	"rolekit/internal/textfile"
)

func memoryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "memory", Short: "Save, search and forget notes about the project", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return command.Usagef("choose save, search or forget")
	}}
	add := func(use, short string, args cobra.PositionalArgs, work func(*cobra.Command, notes.Book, string) (fmt.Stringer, error)) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(sub *cobra.Command, args []string) error {
			book, err := saverOf(sub).Notes()
			if err != nil {
				return err
			}
			result, err := work(sub, book, strings.Join(args, " "))
			return show(sub, result, err)
		}}
		cmd.AddCommand(sub)
		return sub
	}
	add("save TEXT...", "Keep a note; - reads it from standard input", cobra.MinimumNArgs(1), saveNote)
	add("forget ID", "Remove a note", cobra.ExactArgs(1), func(sub *cobra.Command, book notes.Book, written string) (fmt.Stringer, error) {
		id, err := strconv.Atoi(strings.TrimPrefix(written, "#"))
		if err != nil {
			return nil, command.Usagef("%q is not a note's id; a search shows them", written)
		}
		return book.Forget(sub.Context(), id)
	})
	var limit uint
	add("search [WORDS...]", "Find notes, or list the newest", cobra.ArbitraryArgs, func(_ *cobra.Command, book notes.Book, query string) (fmt.Stringer, error) {
		return book.Search(query, int(min(limit, 1<<30)))
	}).Flags().UintVar(&limit, "limit", 50, "the most notes")
	return cmd
}

func saveNote(cmd *cobra.Command, book notes.Book, text string) (fmt.Stringer, error) {
	const mostRead = 1 << 20 // what is private does not count towards a note's limit
	if text == "-" {
		content, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), mostRead+1))
		if err != nil {
			return nil, err
		} else if len(content) > mostRead {
			return nil, fmt.Errorf("the note is over the limit of %d KiB; split it", notes.LongestNote>>10)
		}
		if text = strings.TrimPrefix(string(content), textfile.BOM); textfile.IsUTF16(content) {
			text = string(textfile.Clean(content))
		}
	}
	return book.Save(cmd.Context(), text)
}
