package bundle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zip"
)

// A zip describes each member twice, in a header before it and in the directory, and programs differ in how they
// find that directory. So that all of them unpack what assay verified, the descriptions must agree, and the file
// must be the members, the directory and its end record, with nothing before, between or behind.

const (
	headerSize     = 30
	entrySize      = 46
	endSize        = 22
	end64Size      = 56 + 20 // the record for large archives, and its locator
	maxExtra       = 40      // room for a time and a 64-bit offset, but not for another end record
	descriptorFlag = 0x8     // the checksum and sizes follow the data
)

func checkLayout(r io.ReaderAt, size int64, files []*zip.File) error {
	var start, length int64 // of the directory
	for _, file := range files {
		var ok bool
		if start, ok = endOfMember(r, start, file); !ok || len(file.Extra) > maxExtra || file.Comment != "" {
			return fmt.Errorf("the zip's description of %q was changed", file.Name)
		}
		length += int64(entrySize + len(file.Name) + len(file.Extra))
	}
	if !endsWithDirectory(r, size, start, length) {
		return errors.New("the zip holds bytes that belong to no member")
	}
	return nil
}

// endOfMember checks that a member starts at the offset just as the directory describes it, and returns where it ends.
func endOfMember(r io.ReaderAt, offset int64, file *zip.File) (int64, bool) {
	data, err := file.DataOffset()
	extra := data - offset - headerSize - int64(len(file.Name))
	if err != nil || extra < 0 || extra > maxExtra || max(file.CompressedSize64, file.UncompressedSize64) >= math.MaxUint32 {
		return 0, false
	}
	sums := littleEndian([]uint32{file.CRC32, uint32(file.CompressedSize64), uint32(file.UncompressedSize64)})
	var descriptor []byte
	if file.Flags&descriptorFlag != 0 {
		descriptor, sums = littleEndian([]byte("PK\x07\x08"), sums), make([]byte, len(sums))
	}
	header := littleEndian(
		[]uint16{file.Flags, file.Method, file.ModifiedTime, file.ModifiedDate}, //nolint:staticcheck // a header has no other time
		sums, []uint16{uint16(len(file.Name)), uint16(extra)}, []byte(file.Name))
	end := data + int64(file.CompressedSize64)
	// The two bytes after the signature are a version, which writers need not repeat in the directory.
	return end + int64(len(descriptor)), holds(r, offset, []byte("PK\x03\x04")) && holds(r, offset+6, header) && holds(r, end, descriptor)
}

func endsWithDirectory(r io.ReaderAt, size, start, length int64) bool {
	switch end := start + length; size - end {
	case endSize:
		return holds(r, end, []byte("PK\x05\x06")) && holds(r, end+12, littleEndian(uint32(length), uint32(start), uint16(0)))
	case end64Size + endSize:
		return holds(r, end, []byte("PK\x06\x06")) && holds(r, end+40, littleEndian(length, start, []byte("PK\x06\x07"), uint32(0), end)) &&
			holds(r, size-10, littleEndian(uint32(math.MaxUint32), uint32(math.MaxUint32), uint16(0)))
	}
	return false
}

func littleEndian(fields ...any) []byte {
	data := make([]byte, 0, 128)
	for _, field := range fields {
		data, _ = binary.Append(data, binary.LittleEndian, field) // all are of fixed size
	}
	return data
}

func holds(r io.ReaderAt, offset int64, want []byte) bool {
	got := make([]byte, len(want))
	n, _ := r.ReadAt(got, offset)
	return bytes.Equal(got[:n], want)
}
