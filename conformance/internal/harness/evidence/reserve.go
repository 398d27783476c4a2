package evidence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// reserveSize is several times what the report and its pages take.
const reserveSize = 8 << 20

// reserveRoom shows that dir has room for a report, and holds that room until the returned file is closed.
// The file has no name, so that no kill can leave it behind.
func reserveRoom(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".reserve-*")
	if err != nil {
		return nil, noRoom(dir, err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	// Random bytes, because a file system may store zeros in no room at all.
	if _, err := io.CopyN(file, rand.Reader, reserveSize); err != nil {
		_ = file.Close()
		return nil, noRoom(dir, err)
	}
	return file, nil
}

// noRoom leaves the temporary file's name out of err.
func noRoom(dir string, err error) error {
	if inFile, ok := errors.AsType[*fs.PathError](err); ok {
		err = inFile.Err
	}
	return fmt.Errorf("the folder %s cannot take %d MiB for the report: %w; free some space, or choose another -out",
		dir, reserveSize>>20, err)
}
