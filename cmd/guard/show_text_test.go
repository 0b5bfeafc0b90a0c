package main

import (
	"testing"

	"guard/interceptors"
	"guard/recorder"
)

func TestAFileWhoseLinesWereNotCountedShowsNoCount(t *testing.T) {
	if got := describeFile(recorder.File{Path: ".env", Op: interceptors.Modify}); got != "modify .env" {
		t.Errorf("got %q", got)
	}
}
