package decompress

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/mikelolasagasti/xz"
)

// openXZ uses the machine's xz where there is one. Decoding Debian's packages is
// most of a first build, and the Go decoder takes half as long again.
func openXZ(stream io.Reader) (io.ReadCloser, error) {
	program := &xzProgram{cmd: exec.Command("xz", "--decompress", "--stdout", "--threads=1", fmt.Sprint("--memlimit=", maxWindow))} //nolint:noctx // Close ends it
	program.cmd.Stdin, program.cmd.Stderr, program.cmd.Env = stream, &program.stderr, []string{}
	var err error
	if program.output, err = program.cmd.StdoutPipe(); err == nil && program.cmd.Start() == nil {
		return program, nil
	}
	decoder, err := xz.NewReader(stream, maxWindow)
	return io.NopCloser(decoder), err
}

type xzProgram struct {
	cmd    *exec.Cmd
	output io.Reader
	stderr bytes.Buffer
	end    error // set once the program has exited
}

func (p *xzProgram) Read(data []byte) (int, error) {
	if p.end != nil {
		return 0, p.end
	}
	n, err := p.output.Read(data)
	if errors.Is(err, io.EOF) {
		if failure := p.cmd.Wait(); failure != nil {
			err = fmt.Errorf("%w: %s", failure, bytes.TrimSpace(p.stderr.Bytes()))
		}
		p.end = err
	}
	return n, err
}

func (p *xzProgram) Close() error {
	if p.end == nil {
		p.end = io.ErrClosedPipe
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
	}
	return nil
}
