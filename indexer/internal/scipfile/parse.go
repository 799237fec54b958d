package scipfile

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/proto"

	"rolekit/internal/textfile"
)

// maxSize is the most that protobuf allows a message.
const maxSize = 2<<30 - 1

// Parse reads a SCIP file whole.
func Parse(name string) (*scip.Index, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := textfile.ReadAll(file, name, maxSize)
	if err != nil {
		return nil, err
	}
	whole := &scip.Index{}
	if err = proto.Unmarshal(content, whole); err == nil && len(whole.Documents) == 0 {
		err = errors.New("it has no documents")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a SCIP index (%w); give the binary file that an indexer writes, such as index.scip", name, err)
	}
	return whole, nil
}
