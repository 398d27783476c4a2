package reports

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	testresult "github.com/in-toto/attestation/go/predicates/test_result/v0"
	intoto "github.com/in-toto/attestation/go/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
)

// predicateType is the type of the in-toto statement in a report's attestation.
const predicateType = "https://in-toto.io/attestation/test-result/v0.1"

// statementV1 is released. Verify builds it again and compares, so its output for a released version must
// never change.
func statementV1(v rules, r *Report, reportJSON []byte) (*intoto.Statement, error) {
	subjects := []*intoto.ResourceDescriptor{describeReport(reportJSON)}
	listed := map[[2]string]bool{}
	for _, image := range r.Images {
		algorithm, sum, ran := strings.Cut(image.Digest, ":")
		if key := [2]string{image.Reference, image.Digest}; ran && !listed[key] {
			listed[key] = true
			subjects = append(subjects, &intoto.ResourceDescriptor{
				Name: image.Reference, Digest: map[string]string{algorithm: sum},
			})
		}
	}

	configuration := describeReport(reportJSON)
	configuration.Annotations = &structpb.Struct{Fields: map[string]*structpb.Value{
		"device":         structpb.NewStringValue(r.Device),
		"requestedLevel": structpb.NewStringValue(string(r.RequestedLevel)),
		"level":          structpb.NewStringValue(string(r.Claim.Level)),
		"hardware":       structpb.NewBoolValue(r.Claim.Hardware),
		"simulated":      structpb.NewBoolValue(r.Observations.Simulated),
	}}
	// Only a report of version 3 or later has this field.
	if stack := r.Run.Stack; stack != nil {
		configuration.Annotations.Fields["stack"] = structpb.NewStringValue(stack.Name)
		configuration.Annotations.Fields["stackDigest"] = structpb.NewStringValue(stack.Digest)
	}
	result := &testresult.TestResult{Configuration: []*intoto.ResourceDescriptor{configuration}}
	for _, check := range r.Checks {
		switch {
		case check.Status == StatusPassed:
			result.PassedTests = append(result.PassedTests, string(check.ID))
		case v.everyCheckCounts && check.WentWrong():
			result.FailedTests = append(result.FailedTests, string(check.ID))
		case !v.isCore(check.ID):
			result.WarnedTests = append(result.WarnedTests, string(check.ID))
		case !satisfiedV1(v, r, check.ID):
			result.FailedTests = append(result.FailedTests, string(check.ID))
		}
	}
	switch {
	case !v.passed(r):
		result.Result = "FAILED"
	case len(result.WarnedTests) > 0:
		result.Result = "WARNED"
	default:
		result.Result = "PASSED"
	}

	encoded, err := protojson.Marshal(result)
	if err != nil {
		return nil, err
	}
	statement := &intoto.Statement{
		Type: intoto.StatementTypeUri, Subject: subjects, PredicateType: predicateType, Predicate: &structpb.Struct{},
	}
	if err := protojson.Unmarshal(encoded, statement.Predicate); err != nil {
		return nil, err
	}
	return statement, statement.Validate()
}

func describeReport(reportJSON []byte) *intoto.ResourceDescriptor {
	sum := sha256.Sum256(reportJSON)
	return &intoto.ResourceDescriptor{Name: ReportFile, Digest: map[string]string{"sha256": hex.EncodeToString(sum[:])}}
}
