// Package harness runs one program on synctest's clock, with a real client-go whose transport only records.
package harness

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

var (
	job struct {
		Program, Seconds, Failures int
		Arguments                  []string
		Failing                    []int
	}
	began time.Time
	lock  sync.Mutex
	sent  = map[int][]float64{}
)

// Flags stands in for the flag package, as programs in one binary cannot share its flags.
type Flags struct{ flag.FlagSet }

func (f *Flags) Parse() {
	if err := f.FlagSet.Parse(job.Arguments); err != nil {
		panic(err)
	}
}

// Rest stands in for the rest package.
type Rest struct{}

// InClusterConfig turns the client's own rate limit off: the question is how often the program asks.
func (Rest) InClusterConfig() (*rest.Config, error) {
	return &rest.Config{Host: "http://127.0.0.1:1", Transport: recorder{}, QPS: -1}, nil
}

type recorder struct{}

func (recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	line, status := callingLine(), http.StatusOK
	lock.Lock()
	defer lock.Unlock()
	sent[line] = append(sent[line], time.Since(began).Seconds())
	if slices.Contains(job.Failing, line) && len(sent[line]) <= job.Failures {
		status = http.StatusInternalServerError
	}
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader("{}")), Request: request}, nil
}

func callingLine() int {
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(3, stack[:])])
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "lab/programs/") {
			return frame.Line
		}
		if !more {
			panic("a request came from no program")
		}
	}
}

// Run reads a job from standard input, and prints the times at which each line sent a request.
func Run(t *testing.T, programs []func()) {
	if err := json.NewDecoder(os.Stdin).Decode(&job); err != nil {
		t.Fatal(err)
	}
	log.SetOutput(io.Discard)
	synctest.Test(t, func(t *testing.T) {
		wait.NeverStop = make(chan struct{}) // waiting on a channel from outside the bubble would stop its clock
		began = time.Now()
		go func() {
			programs[job.Program]()
			panic("it ended, and a Deployment would start it again")
		}()
		time.Sleep(time.Duration(job.Seconds) * time.Second)
		synctest.Wait()
		if err := json.NewEncoder(os.Stdout).Encode(sent); err != nil {
			t.Fatal(err)
		}
		os.Exit(0) // the program's loops never end, and a bubble waits for them
	})
}
