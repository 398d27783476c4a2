package reports

import "os"

// Seal signs r as it is, as a signer with a faulty or dishonest Finish would.
func Seal(dir string, r *Report, key *SigningKey) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return seal(root, r, key)
}

// SignStatementOf signs the given report.json under the statement of another report.
func SignStatementOf(r *Report, reportJSON []byte, key *SigningKey) ([]byte, error) {
	statement, err := newStatement(r, reportJSON)
	if err != nil {
		return nil, err
	}
	return signBundle(statement, key)
}

const (
	PredicateType = predicateType
	MaxReportSize = maxReportSize
)

var (
	Statuses     = statuses
	CheckVersion = checkVersion
	ParseReport  = parseReport
	OpenBundle   = openBundle
	WriteHTML    = writeHTML
	WriteJUnit   = writeJUnit
)
