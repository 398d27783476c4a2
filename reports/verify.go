package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/assay-project/assay/internal/reporting/text"
)

// Verified is an authentic report. Whether its run passed is another question: see [Report.Passed].
type Verified struct {
	*Report
	// Dir is the folder as the caller named it.
	Dir    string
	Signer *PublicKey
}

// NotAuthenticError says why a folder cannot be accepted as what a trusted key signed.
type NotAuthenticError struct {
	// Problems are single lines of plain text.
	Problems []string
}

func (e *NotAuthenticError) Error() string { return "not authentic: " + strings.Join(e.Problems, "; ") }

const (
	maxProblems      = 20
	maxProblemLength = 500
)

// Verify checks that one of keys signed the report in dir, that the folder holds exactly the files that the report
// lists, unchanged, and that the claim follows from the recorded results. It uses no network.
//
// A folder that fails any of these gives a [*NotAuthenticError]. Any other error means that dir could not be examined.
func Verify(dir string, keys ...*PublicKey) (*Verified, error) {
	if len(keys) == 0 {
		return nil, errors.New("no public key to verify with")
	}
	root, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	report, signer, err := readSigned(root, keys)
	if err != nil {
		return nil, refusal(err)
	}
	if problems := compareFiles(root, report.Files); len(problems) > 0 {
		return nil, refusal(problems...)
	}
	return &Verified{Report: report, Dir: dir, Signer: signer}, nil
}

// readSigned returns the report only if it is signed and consistent. It builds nothing from unsigned bytes.
func readSigned(root *os.Root, keys []*PublicKey) (*Report, *PublicKey, error) {
	data, err := readReportFile(root)
	if err != nil {
		return nil, nil, err
	}
	bundle, err := readRegular(root, AttestationFile, maxBundleSize)
	if err != nil {
		return nil, nil, problemIn(AttestationFile, err)
	}
	statement, signer, err := openBundle(bundle, keys)
	if err != nil {
		return nil, nil, problemIn(AttestationFile, err)
	}
	if subjects := statement.GetSubject(); len(subjects) == 0 || !proto.Equal(subjects[0], describeReport(data)) {
		return nil, nil, fmt.Errorf("%s is not the file that was signed", ReportFile)
	}

	report, err := parseConsistent(data)
	if err != nil {
		return nil, nil, err
	}
	if expected, err := newStatement(report, data); err != nil || !proto.Equal(expected, statement) {
		return nil, nil, fmt.Errorf("the statement in %s does not say what %s says", AttestationFile, ReportFile)
	}
	return report, signer, nil
}

// compareFiles names every difference between root and the list. It hashes only files of the listed size.
func compareFiles(root *os.Root, listed []File) []error {
	found, err := listFiles(root)
	if err != nil {
		return []error{err}
	}
	signed := make(map[string]File, len(listed))
	for _, file := range listed {
		signed[file.Path] = file
	}
	var problems []error
	var sameSize []File
	present := make(map[string]bool, len(found))
	for _, file := range found {
		present[file.Path] = true
		switch want, ok := signed[file.Path]; {
		case !ok:
			problems = append(problems, fmt.Errorf("%q was added: the report does not list it", file.Path))
		case want.Size != file.Size:
			problems = append(problems, fmt.Errorf("%q was changed: it has %d bytes, not %d", file.Path, file.Size, want.Size))
		default:
			sameSize = append(sameSize, file)
		}
	}
	for _, file := range listed {
		if !present[file.Path] {
			problems = append(problems, fmt.Errorf("%q is missing", file.Path))
		}
	}
	if err := hashFiles(root, sameSize); err != nil {
		return append(problems, err)
	}
	for _, file := range sameSize {
		if file != signed[file.Path] {
			problems = append(problems, fmt.Errorf("%q was changed: its SHA-256 is not the signed one", file.Path))
		}
	}
	return problems
}

func problemIn(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing", name)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// refusal turns problems into Verify's error. A file that we may not read says nothing about authenticity.
func refusal(problems ...error) error {
	if !slices.ContainsFunc(problems, func(err error) bool { return !errors.Is(err, fs.ErrPermission) }) {
		return problems[0]
	}
	refused := &NotAuthenticError{}
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		refused.Problems = append(refused.Problems, brief(problem))
	}
	if more := len(problems) - maxProblems; more > 0 {
		refused.Problems = append(refused.Problems, fmt.Sprintf("and %d more", more))
	}
	return refused
}

// brief is a problem on one short line. The problem may quote a field of any length.
func brief(problem error) string {
	return text.Line(fmt.Sprintf("%.*s", maxProblemLength, problem.Error()))
}
