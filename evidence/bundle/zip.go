package bundle

import (
	"fmt"
	"io"

	"github.com/klauspost/compress/zip" // archive/zip with a faster inflate
)

// index lists a zip's members within the limits. The zip reader holds each to the size that it declares.
func index(r io.ReaderAt, size int64) (map[string]*zip.File, error) {
	rationed := &rationedReader{ReaderAt: r, ration: maxDirectory}
	archive, err := zip.NewReader(rationed, size)
	rationed.ration = 0
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as a zip: %w", err)
	}
	if len(archive.File) > maxMembers {
		return nil, fmt.Errorf("it holds more than the limit of %d files", maxMembers)
	}
	files := make(map[string]*zip.File, len(archive.File))
	room := uint64(size) + maxExpansion
	for _, file := range archive.File {
		switch {
		case files[file.Name] != nil:
			return nil, fmt.Errorf("%q is there twice", file.Name)
		case !validName(file.Name) || !file.Mode().IsRegular():
			return nil, fmt.Errorf("%q is not a plain file inside the archive", file.Name)
		case file.UncompressedSize64 > room:
			return nil, fmt.Errorf("it expands by more than the limit of %d MiB", maxExpansion>>20)
		}
		files[file.Name] = file
		room -= file.UncompressedSize64
	}
	return files, checkLayout(r, size, archive.File)
}

// rationedReader ends the reading of an endless directory, which the zip reader would hold in memory entire.
type rationedReader struct {
	io.ReaderAt
	ration, used int // no limit if the ration is 0
}

func (r *rationedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.ration > 0 {
		if r.used += len(p); r.used > r.ration {
			return 0, fmt.Errorf("its directory is larger than the limit of %d MiB", r.ration>>20)
		}
	}
	return r.ReaderAt.ReadAt(p, offset)
}
