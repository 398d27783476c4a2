package cause

import (
	"regexp"
	"testing"
)

func TestNoCauseOnAStackOfFilesNamesAPartOfAnother(t *testing.T) {
	foreign := regexp.MustCompile(`(?i)gateway|operator|LLMService|KEDA|ScaledObject|preStopDrain`)
	messages := []string{""}
	for _, s := range symptoms {
		messages = append(messages, s.words...)
	}
	for check := range usualCauses {
		for _, message := range messages {
			for _, unobserved := range []bool{false, true} {
				text := Trouble{Check: check, Message: message, Unobserved: unobserved, OnFiles: true}.Cause()
				if text == "" || foreign.MatchString(text) {
					t.Errorf("%s with %q has the cause %q", check, message, text)
				}
			}
		}
	}
}
