package programs

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"
)

const maxProgramBytes = 1 << 30

// downloads fetches from makers' release sites.
var downloads = &http.Client{Transport: http.DefaultTransport}

// release is a set of programs as their makers publish them.
type release []releaseFile

// releaseFile is one download of a release.
type releaseFile interface {
	// locate asks the maker's site for the address and the checksum on this platform. That is little data.
	locate(ctx context.Context) (located, error)
}

// located is a file whose checksum is known, and the programs to take from it.
type located struct {
	client      *http.Client
	url, sha256 string
	// members selects files of a gzipped tar archive, as for [path.Match]. It is empty for a bare program.
	members string
	// to is the place in the package: a program's path, or the folder for members that keep their names.
	to        string
	keepNames bool
}

func (f located) pathIn(work string) string { return filepath.Join(work, path.Base(f.url)) }

func (r release) install(ctx context.Context, to destination) error {
	files, err := r.locate(ctx)
	if err != nil {
		return err
	}
	return installFiles(ctx, to, files)
}

func (r release) locate(ctx context.Context) ([]located, error) {
	files := make([]located, len(r))
	requests, ctx := errgroup.WithContext(ctx)
	for i, file := range r {
		requests.Go(func() (err error) {
			files[i], err = file.locate(ctx)
			return err
		})
	}
	return files, requests.Wait()
}

// installFiles writes nothing to the package's folder unless every download has its checksum.
func installFiles(ctx context.Context, to destination, files []located) error {
	var transfers []Transfer
	for _, file := range files {
		transfers = append(transfers, Transfer{
			Client: file.client, URL: file.url, SHA256: file.sha256, MaxBytes: maxProgramBytes, Path: file.pathIn(to.work),
		})
	}
	if err := to.step.Download(ctx, transfers...); err != nil {
		return err
	}
	for _, file := range files {
		if err := file.unpack(to); err != nil {
			return fmt.Errorf("unpack %s: %w", file.url, err)
		}
	}
	return nil
}

// asset is one file on a maker's release site. {os} and {arch} stand for Go's names of the platform, and {conda} for
// conda's.
type asset struct {
	url string
	// sums is the maker's file of SHA-256 checksums. {url} stands for url.
	sums string
	// members selects files of a gzipped tar archive, as for [path.Match]. It is empty for a bare program.
	members string
	// to is the place in the package: a bare program's path, or the folder for an archive's members.
	to string
}

func (a asset) locate(ctx context.Context) (located, error) {
	conda := condaPlatforms[runtime.GOOS+"/"+runtime.GOARCH]
	fill := strings.NewReplacer("{os}", runtime.GOOS, "{arch}", runtime.GOARCH, "{conda}", conda).Replace
	url, sumsURL := fill(a.url), fill(strings.ReplaceAll(a.sums, "{url}", a.url))
	sums, err := readSums(ctx, sumsURL)
	if err != nil {
		return located{}, err
	}
	sum := checksumOf(path.Base(url), sums)
	if sum == "" {
		return located{}, fmt.Errorf("%s has no checksum for %s", sumsURL, path.Base(url))
	}
	return located{client: downloads, url: url, sha256: sum, members: fill(a.members), to: a.to, keepNames: true}, nil
}

// imageProgram is a static program in the last layer of a maker's image.
type imageProgram struct {
	// image is best a reference by digest, which fixes every layer's checksum. With a tag, the registry gives them.
	image string
	// member is the program's path in the image, and to its path in the package.
	member, to string
}

func (p imageProgram) locate(ctx context.Context) (located, error) {
	reference, err := name.ParseReference(p.image)
	if err != nil {
		return located{}, err
	}
	repository := reference.Context()
	scopes := []string{repository.Scope(transport.PullScope)}
	withToken, err := transport.NewWithContext(ctx, repository.Registry, authn.Anonymous, downloads.Transport, scopes)
	if err != nil {
		return located{}, err
	}
	image, err := remote.Image(reference, remote.WithContext(ctx), remote.WithTransport(withToken),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if err != nil {
		return located{}, err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return located{}, err
	}
	if len(manifest.Layers) == 0 {
		return located{}, fmt.Errorf("%s has no layer", p.image)
	}
	layer := manifest.Layers[len(manifest.Layers)-1].Digest
	return located{
		client: &http.Client{Transport: withToken},
		url:    fmt.Sprintf("https://%s/v2/%s/blobs/%s", repository.RegistryStr(), repository.RepositoryStr(), layer),
		sha256: layer.Hex, members: p.member, to: p.to,
	}, nil
}
