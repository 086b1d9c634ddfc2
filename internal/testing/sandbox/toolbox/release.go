package toolbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// release locates a maker's download, and the SHA-256 sums published beside it.
type release struct{ base, file, checksums string }

func (r release) download(ctx context.Context, t Tool, dir string) error {
	expand := strings.NewReplacer(
		"{name}", t.Name, "{version}", t.Version, "{os}", runtime.GOOS, "{arch}", runtime.GOARCH,
		"{Os}", strings.ToUpper(runtime.GOOS[:1])+runtime.GOOS[1:],
		"{machine}", strings.Replace(runtime.GOARCH, "amd64", "x86_64", 1),
	).Replace
	file := expand(r.file)
	sums, err := get(ctx, expand(r.base+r.checksums))
	if err != nil {
		return err
	}
	content, err := get(ctx, expand(r.base)+file)
	if err != nil {
		return err
	}
	if sum := sha256.Sum256(content); hex.EncodeToString(sum[:]) != publishedSum(string(sums), file) {
		return fmt.Errorf("%s does not match its checksum in %s", file, expand(r.checksums))
	}

	switch {
	case strings.HasSuffix(file, ".zip"):
		content, err = fromZip(content, t.isProgram)
	case strings.HasSuffix(file, ".tar.gz"):
		content, err = fromTarball(content, t.isProgram)
	}
	if err != nil {
		return fmt.Errorf("unpacking %s: %w", file, err)
	}
	return errors.Join(os.MkdirAll(dir, 0o750), os.WriteFile(filepath.Join(dir, t.Name), content, 0o750))
}

// publishedSum reads sha256sum's format, or a sum that stands alone.
func publishedSum(sums, file string) string {
	for line := range strings.Lines(sums) {
		fields := strings.Fields(line)
		if len(fields) == 1 || len(fields) == 2 && strings.TrimPrefix(fields[1], "*") == file {
			return fields[0]
		}
	}
	return ""
}

func get(ctx context.Context, url string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, resp.Status)
	}
	return io.ReadAll(resp.Body)
}

var errNoProgram = errors.New("the program is not in it")

func fromZip(archive []byte, wanted func(name string) bool) ([]byte, error) {
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	for _, file := range reader.File {
		if file.Mode().IsRegular() && wanted(path.Base(file.Name)) {
			content, err := file.Open()
			if err != nil {
				return nil, err
			}
			defer content.Close()
			return io.ReadAll(content)
		}
	}
	return nil, errNoProgram
}

func fromTarball(archive []byte, wanted func(name string) bool) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	for reader := tar.NewReader(unzipped); ; {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errNoProgram
		case err != nil:
			return nil, err
		case header.Typeflag == tar.TypeReg && wanted(path.Base(header.Name)):
			return io.ReadAll(reader)
		}
	}
}
