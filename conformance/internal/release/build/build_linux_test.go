package build

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/internal/programs"
)

// miniature is a module whose commands are where Assay's are. Like them, they use cgo where Go's settings allow it.
func miniature(t *testing.T) (source string) {
	const program = "package main\n\nimport _ \"os/user\"\n\nfunc main() { print(\"it runs\") }\n"
	files := fstest.MapFS{"go.mod": {Data: []byte("module " + Module + "\n\ngo 1.26\n")}}
	for _, command := range append([]Command{"assay"}, Commands...) {
		files[string(command)+"/main.go"] = &fstest.MapFile{Data: []byte(program)}
	}
	source = t.TempDir()
	NewWithT(t).Expect(os.CopyFS(source, files)).To(Succeed())
	return source
}

// goInstall commits the source as it is, and installs its commands with Go's default settings.
func goInstall(t *testing.T, source, dir string, packages ...string) {
	g := NewWithT(t)
	commit := exec.Command("sh", "-c", "git init && git add . && "+
		"git -c user.name=test -c user.email=test@assay.invalid -c commit.gpgsign=false commit --allow-empty -m change")
	commit.Dir = source
	g.Expect(programs.Output(commit)).Error().To(Succeed())
	install := programs.Go(t.Context(), append([]string{"install", "-C", source, "-buildvcs=true"}, packages...)...)
	install.Env = append(install.Env, "GOBIN="+dir, "CGO_ENABLED=1")
	g.Expect(programs.Output(install)).Error().To(Succeed())
}

// runAlone runs the image of a binary with nothing of this host in sight, and returns what it prints.
func runAlone(t *testing.T, binary string) string {
	g, root := NewWithT(t), t.TempDir()
	image, err := Image{Binary: binary, Path: "/program", Arch: runtime.GOARCH}.Build()
	g.Expect(err).NotTo(HaveOccurred())
	content := mutate.Extract(image)
	defer content.Close()
	archive := tar.NewReader(content)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		g.Expect(err).NotTo(HaveOccurred())
		if header.Typeflag != tar.TypeReg {
			continue
		}
		data, err := io.ReadAll(archive)
		g.Expect(err).NotTo(HaveOccurred())
		file := filepath.Join(root, header.Name)
		g.Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(file, data, header.FileInfo().Mode())).To(Succeed())
	}
	cmd := exec.Command("/program")
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Chroot: root, Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(out))
	return string(out)
}

func TestTheLabsBinariesAreStaticWhateverTheUsersSettings(t *testing.T) {
	for _, settings := range []string{"CGO_ENABLED=0", "CGO_ENABLED=1", "CGO_ENABLED=1 CC=false"} {
		t.Run(settings, func(t *testing.T) {
			for setting := range strings.FieldsSeq(settings) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			g, dir := NewWithT(t), t.TempDir()
			g.Expect(compileForLab(t.Context(), miniature(t), dir, func(string) {})).To(Succeed())
			stub := filepath.Join(dir, Stub.Name())
			g.Expect(needsLoader(stub)).To(BeFalse())
			g.Expect(runAlone(t, stub)).To(Equal("it runs"))
		})
	}
}

func TestWhatGoInstalledServesTheLab(t *testing.T) {
	g, source, dir := NewWithT(t), miniature(t), t.TempDir()
	self, stub := filepath.Join(dir, "assay"), filepath.Join(dir, Stub.Name())
	goInstall(t, source, dir, "./assay")
	g.Expect(holdsCommandsOf(dir, self)).To(MatchError(ContainSubstring(Operator.Name())))

	goInstall(t, source, dir, "./...")
	g.Expect(holdsCommandsOf(dir, self)).To(Succeed())
	g.Expect(needsLoader(stub)).To(BeTrue())
	g.Expect(runAlone(t, stub)).To(Equal("it runs"))

	goInstall(t, source, dir, "./"+string(Gateway))
	g.Expect(holdsCommandsOf(dir, self)).To(MatchError(ContainSubstring(Gateway.Name() + " has the version")))
}
