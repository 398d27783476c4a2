# No build flags are set here. With Go's defaults, plain `go test` finds in Go's cache all that make has compiled.

LEVEL ?= scale-to-zero
DEVICE ?= ascend
# What the lab runs behind its simulated devices: stub, llama.cpp or vllm.
ENGINE ?=
# The serving stack to judge: a name that `assay stacks` lists, or a folder.
STACK ?=
# More options for the suite, such as ARGS='-context=my-cluster -extended'.
ARGS ?=
# For `make run`: images that the cluster can pull.
GATEWAY_IMAGE ?= ghcr.io/assay-project/assay-gateway:dev
OPERATOR_IMAGE ?= ghcr.io/assay-project/assay-operator:dev

# The commits whose documented Go names every later one keeps.
RELEASES := 59ec754

# Installs a pinned program into the per-user cache, and prints its path.
SETUP = go run ./internal/programs/cmd/setup
LAB_TEST = go test -tags lab -vet=off -count=1 -timeout=4h ./conformance/internal/lab/labtest
# The lab tests that `make test` runs. `make test-lab` leaves them out.
JOB_TESTS = TestMainJob|TestRealEngineJob|TestCombinedJob|TestServicesShareDevices|TestATypo|TestTheAddOnIsJudged|TestAKilledRun|TestNoHardware
HOST_TESTS = TestRootValidatesAnNVIDIAHost|TestAHostThatCannotBeUsed
CAN_FAIL_TEST = TestEveryCoreCheckCanFail
VLLM_TEST = go test -tags lab,vllm -p 1 -count=1 -timeout=3h
ONCE = -run '^$$' -benchtime=1x -timeout=1h

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help validate test test-unit test-race test-lab test-profiles test-busy test-vllm test-cgroup2 faults bench bench-vllm bench-guidellm fuzz lint lint-api setup setup-lab lab-packages build generate install run \
	docker-build-stub test-scale-e2e

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 20

# Empty if the run needs no lab.
IN_LAB = $(if $(filter -context% -kubeconfig% -endpoint%,$(ARGS))$(if $(filter-out assay,$(STACK)),,$(filter rendering,$(LEVEL))),,yes)

# The run itself installs the rest, once it knows that this host can hold a lab. vet would read every dependency again.
validate: $(if $(IN_LAB),lab-packages) ## Run the main job in the lab, and print the report's path
	$(SETUP) $(if $(IN_LAB),validate,suite)
	go test ./conformance -v -vet=off -timeout=2h -level=$(LEVEL) -device=$(DEVICE) $(if $(ENGINE),-engine=$(ENGINE)) \
		$(if $(STACK),-stack=$(STACK)) $(ARGS)

test: test-unit test-race ## Run the tests, with full lab runs on the stub, on llama.cpp, on three nodes, on keda-http and on a pretend host, and a fault for each core check
	$(LAB_TEST) -run '$(JOB_TESTS)'
	$(LAB_TEST) -run '$(HOST_TESTS)'
	$(LAB_TEST) -run $(CAN_FAIL_TEST) -parallel=5

# The slowest package goes first, so that it does not end alone. `make lint` runs vet.
test-unit: setup ## Run the tests that need no lab
	go test -vet=off -timeout=20m ./operator/test ./...

test-race: setup ## Run the tests of the gateway and of the suite's runner under the race detector
	CGO_ENABLED=1 go test -race -vet=off ./gateway/internal/server ./gateway/internal/transport ./gateway/internal/demand \
		./gateway/internal/auth \
		./conformance/internal/run/runner ./conformance/internal/harness ./conformance/internal/harness/facts \
		./conformance/internal/harness/evidence

test-lab: setup ## Run the lab tests that no other target runs (about two and a half hours)
	.ci/system-packages curl=curl
	$(LAB_TEST) -v -skip '$(JOB_TESTS)|$(HOST_TESTS)|$(CAN_FAIL_TEST)|Faults|OnABusyMachine|TestEveryProfile'

test-profiles: setup-lab ## Run the main job on each built-in profile (about 25 minutes)
	$(LAB_TEST) -v -run TestEveryProfile

test-busy: setup-lab ## Run the main job ten times beside eight busy loops, five of them with a drain that sleeps (about 30 minutes)
	$(LAB_TEST) -v -run OnABusyMachine

test-vllm: setup ## Run the contract, and every check in the lab, on a real vLLM (about an hour, and 25 GB of disk)
	$(VLLM_TEST) -v -run VLLM ./conformance/internal/lab/contract ./conformance/internal/lab/labtest

test-cgroup2: setup-lab ## Run the main job under qemu, on a host that has only cgroup v2 (about 25 minutes, and it needs sudo)
	.ci/system-packages qemu-system-x86_64=qemu-system-x86 mmdebstrap=mmdebstrap mke2fs=e2fsprogs
	rm -rf bin/cgroup2
	go run ./conformance/internal/release/cmd/release -version v0.0.0-dev -platforms linux/amd64 build bin/cgroup2
	kubelet=$$($(SETUP) kubelet) && .ci/cgroup2-host bin/cgroup2/*.tar.gz "$${kubelet%/*/bin/kubelet}"

faults: setup-lab ## Show that each check fails for some injected fault (about 30 minutes)
	$(LAB_TEST) -v -run Faults -parallel=7

# Benchmarks measure what a release ships, which has no cgo.
bench bench-vllm: export CGO_ENABLED := 0

bench: setup ## Measure each target beside its baseline, on an otherwise idle machine (about an hour and a half)
	.ci/system-packages --unpack nginx
	PATH="$$PATH:$(CURDIR)/bin/nginx/usr/sbin" go test -p 1 $(ONCE) -bench . ./gateway/... ./operator/... ./conformance/cmd/...
	$(LAB_TEST) $(ONCE) -timeout=3h -bench .

bench-vllm: setup ## Measure a second wake of a real vLLM beside a plain Deployment (about 20 minutes)
	$(VLLM_TEST) $(ONCE) -bench VLLM ./conformance/internal/lab/labtest

bench-guidellm: setup ## Compare the figures of -measure with GuideLLM's, on llama.cpp (about 5 minutes, and 3 GB of disk)
	go test $(ONCE) -v -bench GuideLLM ./conformance/internal/suites/measure

fuzz: ## Fuzz each parser for FUZZTIME (default 30s)
	@git grep -oE '^func Fuzz\w+' -- '*_test.go' | sed -E 's,/[^/]*:func , ,' | while read -r package name; do \
		go test ./$$package -run '^$$' -fuzz "^$$name\$$" -fuzztime $(or $(FUZZTIME),30s) -fuzzminimizetime 1x || exit; done

lint: lint-workflows lint-api ## Run golangci-lint and go vet on all code, tests too
	linter=$$($(SETUP) golangci-lint) && "$$linter" run ./...
	go vet -tags lab,vllm ./...

lint-api: ## Compare the documented Go names with each release's
	apidiff=$$($(SETUP) apidiff) && .ci/compare-api "$$apidiff" $(RELEASES)

lab-packages:
	@[ "$$(uname)" != Linux ] || .ci/system-packages nft=nftables ip=iproute2 $$([ "$$(id -u)" = 0 ] || echo newuidmap=uidmap)

# The tests never depend on the release sites of containerd and KEDA.
setup-lab setup: export ASSAY_BUILD_FROM_SOURCE ?= true

setup-lab: lab-packages ## Install what the lab needs
	$(SETUP) lab

setup: setup-lab ## Install what the tests need
	.ci/system-packages chromium=chromium gcc=build-essential newuidmap=uidmap
	$(SETUP) all

build: ## Build bin/assay
	go build -o bin/ ./conformance/cmd/assay

generate: ## Regenerate CRDs, deep copies, the plain manifest, the JSON Schemas and the tables of checks
	$(SETUP) helm >/dev/null
	go generate ./...
	go test ./reports ./conformance/internal/stack/template -run Schema -update
	go test ./conformance -run GeneratedTables -update

install: ## Install the CRDs into the cluster of the current kube-context
	kubectl=$$($(SETUP) kubectl) && "$$kubectl" apply --server-side -f operator/chart/assay/crds && \
		{ "$$kubectl" get -f operator/chart/assay/shared-crds 2>/dev/null || "$$kubectl" create -f operator/chart/assay/shared-crds; }

run: ## Run the operator on this host, against the current kube-context
	go run ./operator/cmd/assay-operator --gateway-image=$(GATEWAY_IMAGE) --operator-image=$(OPERATOR_IMAGE)

include .ci/kind.mk
include .ci/release.mk
