package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// A zip describes each member twice: in a header before it, and in the directory at the end. Some programs go by
// the one and some by the other, so the two must agree, and nothing may lie between or around the members.

const (
	headerSize     = 30
	endRecordSize  = 22
	descriptorFlag = 0x8 // the checksum and sizes follow the data
)

func checkLayout(r io.ReaderAt, size int64, files []*zip.File) error {
	var offset int64
	for _, file := range files {
		var ok bool
		if offset, ok = endOf(r, offset, file); !ok {
			return fmt.Errorf("the zip's header of %q was changed", file.Name)
		}
	}
	if !holds(r, offset, []byte("PK\x01\x02")) || !holds(r, size-endRecordSize, []byte("PK\x05\x06")) {
		return errors.New("the zip holds bytes that belong to no member")
	}
	return nil
}

// endOf checks that a member starts at the offset just as the directory describes it, and returns where it ends.
func endOf(r io.ReaderAt, offset int64, file *zip.File) (int64, bool) {
	le := binary.LittleEndian
	data, err := file.DataOffset()
	extra := data - offset - headerSize - int64(len(file.Name))
	if err != nil || extra < 0 || extra > math.MaxUint16 || file.CompressedSize64 > math.MaxUint32 || file.UncompressedSize64 > math.MaxUint32 {
		return 0, false
	}
	sums := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, file.CRC32), uint32(file.CompressedSize64)), uint32(file.UncompressedSize64))
	var descriptor []byte
	if file.Flags&descriptorFlag != 0 {
		descriptor, sums = append([]byte("PK\x07\x08"), sums...), make([]byte, len(sums))
	}
	header := append(make([]byte, 0, headerSize+len(file.Name)), "PK\x03\x04"...)
	//nolint:staticcheck // the MS-DOS time is what the header holds
	for _, field := range []uint16{file.Flags, file.Method, file.ModifiedTime, file.ModifiedDate} {
		header = le.AppendUint16(header, field)
	}
	header = append(le.AppendUint16(le.AppendUint16(append(header, sums...), uint16(len(file.Name))), uint16(extra)), file.Name...)
	end := data + int64(file.CompressedSize64)
	// The two bytes after the signature give a version, which differs for members past 4 GiB into a package.
	return end + int64(len(descriptor)), holds(r, offset, header[:4]) && holds(r, offset+6, header[4:]) && holds(r, end, descriptor)
}

func holds(r io.ReaderAt, offset int64, want []byte) bool {
	got := make([]byte, len(want))
	n, _ := r.ReadAt(got, offset)
	return bytes.Equal(got[:n], want)
}
